package stargazer

import "time"

// FreshFor is how long a reading stays in the totals. The tail's rotation
// takes about half of it.
const FreshFor = 90 * 24 * time.Hour

// Fresh reports whether the description is recent enough to trust.
func (s Server) Fresh(now time.Time) bool { return now.Sub(s.DescribedAt) < FreshFor }

// Counted reports whether the server is in the totals.
func (s Server) Counted(now time.Time) bool { return s.Status == Up && !s.Suspect() && s.Fresh(now) }

// The reasons to doubt a server's counts.
const (
	BeyondBelief    Suspicion = "its counts are beyond any known server's"
	TooManyActive   Suspicion = "it reports more than twice as many active accounts as accounts"
	RandomCounts    Suspicion = "its counts look like the random ones that GoToSocial can be set to send"
	TooFewPeers     Suspicion = "it reports a great many accounts but knows few other servers"
	UnconfirmedLeap Suspicion = "its counts leapt, and later visits have yet to confirm them"
)

// Thresholds are the numbers by which counts are doubted and copies found.
type Thresholds struct {
	MostAccounts, MostActive, MostPosts int64
	// Active accounts may exceed all accounts, but not by both of these.
	ActiveFloor, ActiveFactor int64
	MostOnGoToSocial          int64
	// ManyAccounts come with at least FewPeers. A list of under WithheldPeers
	// is an allow-list or a token, and says nothing.
	ManyAccounts, FewPeers, WithheldPeers int64
	// A leap is a rise by both LeapFactor and LeapFloor, or a first reading above a giant's.
	LeapFactor, LeapFloor, GiantAccounts, GiantActive int64
	// LeapConfirmations later visits must each come within LeapPercent of the one before.
	LeapConfirmations, LeapPercent int64
	CopyPercent                    int64
}

// Fitted to a census of November 2025, whose largest server had 3 million
// accounts and 260,000 active ones.
var believable = Thresholds{
	MostAccounts: 20_000_000, MostActive: 2_000_000, MostPosts: 5_000_000_000,
	ActiveFloor: 1000, ActiveFactor: 2, MostOnGoToSocial: 1000,
	ManyAccounts: 100_000, FewPeers: 5000, WithheldPeers: 100,
	LeapFactor: 3, LeapFloor: 2000, GiantAccounts: 6_000_000, GiantActive: 500_000,
	LeapConfirmations: 2, LeapPercent: 33, CopyPercent: 10,
}

// Believable returns the thresholds in force.
func Believable() Thresholds { return believable }

// Trust is what earlier readings let us believe of the next.
type Trust struct {
	Accounts, MonthlyActive Count // the level from which a leap is measured
	LeapReadings            int64 // readings in a row that agree on a leap
}

// Weigh returns the doubt, if any, about a fresh reading, and the trust that
// the next one meets.
func (t Trust) Weigh(previous, fresh Server) (Suspicion, Trust) {
	if doubt := fresh.absurdity(); doubt != "" {
		t.LeapReadings = 0
		return doubt, t
	}
	newGiant := !t.Accounts.Known && fresh.Accounts.N > believable.GiantAccounts || !t.MonthlyActive.Known && fresh.MonthlyActive.N > believable.GiantActive
	if newGiant || leapt(t.Accounts, fresh.Accounts) || leapt(t.MonthlyActive, fresh.MonthlyActive) {
		if !near(previous.Accounts, fresh.Accounts, believable.LeapPercent) || !near(previous.MonthlyActive, fresh.MonthlyActive, believable.LeapPercent) {
			t.LeapReadings = 0
		}
		if t.LeapReadings++; t.LeapReadings <= believable.LeapConfirmations {
			return UnconfirmedLeap, t
		}
	}
	if previous.Suspect() {
		previous.Description = Description{}
	}
	return "", Trust{
		Accounts:      level(t.Accounts, previous.Accounts, fresh.Accounts),
		MonthlyActive: level(t.MonthlyActive, previous.MonthlyActive, fresh.MonthlyActive),
	}
}

// level is the higher of the last two readings, so that the return from one
// odd dip is no leap. A count that is left out keeps its level.
func level(before, previous, fresh Count) Count {
	if !fresh.Known {
		return before
	}
	return CountOf(max(previous.N, fresh.N))
}

func leapt(from, to Count) bool {
	return from.Known && to.N > believable.LeapFactor*from.N && to.N > from.N+believable.LeapFloor
}

func (s Server) absurdity() Suspicion {
	accounts, active := s.Accounts.N, s.MonthlyActive.N
	switch {
	case accounts > believable.MostAccounts || active > believable.MostActive || s.Posts.N > believable.MostPosts:
		return BeyondBelief
	case s.Accounts.Known && active > believable.ActiveFloor && active > believable.ActiveFactor*accounts:
		return TooManyActive
	case cleanSoftware(s.Software) == "gotosocial" && max(accounts, active) > believable.MostOnGoToSocial:
		return RandomCounts
	case accounts >= believable.ManyAccounts && s.PeerCount.N >= believable.WithheldPeers && s.PeerCount.N < believable.FewPeers:
		return TooFewPeers
	}
	return ""
}
