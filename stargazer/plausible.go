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

// LeapConfirmations is how many later visits must agree with a leap.
const LeapConfirmations = 2

// A first reading above either is a leap too. They are about twice the largest
// server's of 2025.
const (
	GiantAccounts = 6_000_000
	GiantActive   = 500_000
)

// Trust is what earlier readings let us believe of the next.
type Trust struct {
	Accounts, MonthlyActive Count // the level from which a leap is measured
	LeapReadings            int   // readings in a row that agree on a leap
}

// Weigh returns the doubt, if any, about a fresh reading, and the trust that
// the next one meets.
func (t Trust) Weigh(previous, fresh Server) (Suspicion, Trust) {
	if doubt := fresh.absurdity(); doubt != "" {
		t.LeapReadings = 0
		return doubt, t
	}
	newGiant := !t.Accounts.Known && fresh.Accounts.N > GiantAccounts || !t.MonthlyActive.Known && fresh.MonthlyActive.N > GiantActive
	if newGiant || leapt(t.Accounts, fresh.Accounts) || leapt(t.MonthlyActive, fresh.MonthlyActive) {
		if !near(previous.Accounts, fresh.Accounts, 33) || !near(previous.MonthlyActive, fresh.MonthlyActive, 33) {
			t.LeapReadings = 0
		}
		if t.LeapReadings++; t.LeapReadings <= LeapConfirmations {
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

func leapt(from, to Count) bool { return from.Known && to.N > 3*from.N && to.N > from.N+2000 }

func (s Server) absurdity() Suspicion {
	accounts, active := s.Accounts.N, s.MonthlyActive.N
	switch {
	case accounts > 20_000_000 || active > 2_000_000 || s.Posts.N > 5_000_000_000:
		return BeyondBelief
	case s.Accounts.Known && active > 1000 && active > 2*accounts:
		return TooManyActive
	case cleanSoftware(s.Software) == "gotosocial" && max(accounts, active) > 1000:
		return RandomCounts
	// A list of under 100 peers is withheld or an allow-list, and says nothing.
	case accounts >= 100_000 && s.PeerCount.N >= 100 && s.PeerCount.N < 5000:
		return TooFewPeers
	}
	return ""
}
