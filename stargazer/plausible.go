package stargazer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer/clean"
)

// FreshFor is how long a reading stays in the totals. Revisiting all the smaller
// servers takes under half of it.
const FreshFor = 90 * 24 * time.Hour

// Fresh reports whether the description is recent enough to trust.
func (s Server) Fresh(now time.Time) bool { return now.Sub(s.DescribedAt) < FreshFor }

// Counted reports whether the server is in the totals.
func (s Server) Counted(now time.Time) bool { return s.Uncounted(now) == "" }

// Uncounted returns the first reason why the server is out of the totals: its
// status, "suspect" or "stale". It is empty for a server that is counted.
func (s Server) Uncounted(now time.Time) Exclusion {
	switch {
	case s.Status != Up:
		return Exclusion(cmp.Or(s.Status, Down))
	case s.Suspect():
		return IsSuspect
	case !s.Fresh(now):
		return IsStale
	}
	return ""
}

// Exclusion is why a listed server is out of the totals.
type Exclusion string

// The exclusions.
const (
	IsDown              = Exclusion(Down)
	IsGone              = Exclusion(Gone)
	IsSuspect Exclusion = "suspect"
	IsStale   Exclusion = "stale"
)

// The reasons to doubt a server's counts.
const (
	BeyondBelief       Suspicion = "its counts are beyond any known server's"
	TooManyActive      Suspicion = "it reports more than twice as many active accounts as accounts"
	RandomCounts       Suspicion = "its counts look like the random ones that GoToSocial can be set to send"
	TooFewPeers        Suspicion = "it reports a great many accounts but knows few other servers"
	UnconfirmedLeap    Suspicion = "its counts leapt, and later visits have yet to confirm them"
	NoSignOfLife       Suspicion = "it reports a great many accounts but hardly any activity or posts"
	DomainBeyondBelief Suspicion = "together with the other servers under its domain, its counts are more than we believe of one server"
	Swinging           Suspicion = "its number of accounts swings up and down from visit to visit"
	OnNewDomain        Suspicion = "its domain is new to us, and would add so much to the totals that the admin of this observatory must trust it first"
	DoubtedByAdmin     Suspicion = "the admin of this observatory doubts its counts"
)

// Ruling is the admin's word on a server's counts. It overrides every rule.
type Ruling string

// The rulings. The zero value leaves the counts to the rules.
const (
	Doubted Ruling = "doubted"
	Trusted Ruling = "trusted"
)

// Thresholds are the numbers by which counts are doubted and copies found.
type Thresholds struct {
	// More than these is never believed on a server's own word, however often it is repeated.
	MostAccounts, MostActive, MostPosts int64
	// A domain's servers share those limits. One that is believed already has this much more room.
	HeadroomPercent int64
	// Active accounts may exceed all accounts, but not by both of these.
	ActiveFloor, ActiveFactor int64
	MostOnGoToSocial          int64
	// ManyAccounts come with at least FewPeers. A list of under WithheldPeers
	// is an allow-list or a token, and says nothing.
	ManyAccounts, FewPeers, WithheldPeers int64
	// ManyAccounts also come with a sign of life: one post for each account, or
	// one active account in OneActiveIn. Software that reports neither count is
	// believed up to MostWithoutSigns.
	OneActiveIn, MostWithoutSigns int64
	// From SomeAccounts, a server that has posts needs one for every OnePostIn accounts, or one active account in OneActiveIn.
	SomeAccounts, OnePostIn int64
	// From SwingAccounts, a change of over SwingPercent is a swing. Accounts are
	// steady again after SteadyVisits changes in a row within SteadyPercent.
	SwingAccounts, SwingPercent, SteadyVisits int64
	SteadyPercent                             float64
	// A new domain may add NewDomainPercent to a total of accounts, and NewDomainPosts. With
	// NewDomainServers or more, it may have NewDomainNames.
	NewDomainPercent                                 float64
	NewDomainPosts, NewDomainServers, NewDomainNames int64
	// A leap is a rise by both LeapFactor and LeapFloor.
	LeapFactor, LeapFloor int64
	// LeapConfirmations later visits must each come within LeapPercent of the one before.
	LeapConfirmations int64
	LeapPercent       float64
	// From TwinAccounts, two names with counts within TwinPercent are one server.
	// Since visits are days apart, they stay so within StayTwinsPercent, or within
	// CopyPercent if the copy does not claim its own name.
	TwinAccounts                               int64
	TwinPercent, StayTwinsPercent, CopyPercent float64
}

// Fitted to a census of November 2025, whose largest server had 3 million
// accounts, 260,000 active ones and 150 million posts. No domain had 300 servers.
var believable = Thresholds{
	MostAccounts: 6_000_000, MostActive: 500_000, MostPosts: 1_000_000_000, HeadroomPercent: 25,
	ActiveFloor: 1000, ActiveFactor: 2, MostOnGoToSocial: 1000,
	ManyAccounts: 100_000, FewPeers: 5000, WithheldPeers: 100, OneActiveIn: 1000, MostWithoutSigns: 500_000,
	SomeAccounts: 10_000, OnePostIn: 100, SwingAccounts: 1000, SwingPercent: 33, SteadyVisits: keptReadings - 1, SteadyPercent: 10,
	NewDomainPercent: 0.5, NewDomainPosts: 10_000_000, NewDomainServers: 3, NewDomainNames: 500,
	LeapFactor: 3, LeapFloor: 2000, LeapConfirmations: 2, LeapPercent: 33,
	TwinAccounts: 1000, TwinPercent: 0.2, StayTwinsPercent: 2, CopyPercent: 10,
}

// Believable returns the thresholds in force.
func Believable() Thresholds { return believable }

// Trust is what earlier readings let us believe of the next.
type Trust struct {
	Accounts, MonthlyActive Count // the level from which a leap is measured
	LeapReadings            int64 // readings in a row that agree on a leap
	Swings                  Swings
}

// Weigh returns the doubt, if any, about a fresh reading, and the trust that
// the next one meets.
func (t Trust) Weigh(previous, fresh Server) (Suspicion, Trust) {
	t.Swings = t.Swings.after(previous.Accounts, fresh.Accounts)
	if doubt := fresh.absurdity(); doubt != "" {
		t.LeapReadings = 0
		return doubt, t
	}
	if leapt(t.Accounts, fresh.Accounts) || leapt(t.MonthlyActive, fresh.MonthlyActive) {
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
	return t.Swings.doubt(), Trust{
		Swings:        t.Swings,
		Accounts:      level(t.Accounts, previous.Accounts, fresh.Accounts),
		MonthlyActive: level(t.MonthlyActive, previous.MonthlyActive, fresh.MonthlyActive),
	}
}

// Recall returns the doubt that Weigh found in the reading which it weighed last.
func (t Trust) Recall(latest Server) Suspicion {
	if t.LeapReadings > 0 {
		return UnconfirmedLeap
	}
	return cmp.Or(latest.absurdity(), t.Swings.doubt())
}

// Judged returns the server with its final suspicion. That follows from the
// admin's ruling, from the doubt about its own counts, which is in s, and from
// the sums over the other servers under its domain that the rules believe.
func (s Server) Judged(neighbours Description, believedBefore bool) Server {
	domain, room := neighbours.Plus(s.Description), int64(100)
	if believedBefore { // It may go on growing beside a newcomer that took all the room that was left.
		room += believable.HeadroomPercent
	}
	switch {
	case s.Ruling == Trusted:
		s.Suspicion = ""
	case s.Ruling == Doubted:
		s.Suspicion = DoubtedByAdmin
	case s.Suspect():
	case max(s.Accounts.N, s.MonthlyActive.N) < SmallBelow && s.Posts.N < believable.ManyAccounts:
		// It is too small to matter, and a liar next door must not cost it its place.
	case domain.beyondBelief(room), domain.lifeless():
		s.Suspicion = DomainBeyondBelief
	}
	return s
}

// believed reports whether the rules, and not the admin, put the server's counts into its domain's sums.
func (s Server) believed() bool { return s.Status == Up && !s.Suspect() && s.Ruling == "" }

// Plus returns the sums of accounts, active accounts and posts.
func (d Description) Plus(other Description) Description {
	sum := func(a, b Count) Count { return Count{N: a.N + b.N, Known: a.Known || b.Known} }
	return Description{
		Accounts: sum(d.Accounts, other.Accounts), MonthlyActive: sum(d.MonthlyActive, other.MonthlyActive), Posts: sum(d.Posts, other.Posts),
	}
}

// uncountedComments are the programs that send 0 for comments, which they do not tell from posts.
var uncountedComments = strings.Fields("calckey catodon cherrypick firefish foundkey iceshrimp iceshrimp.net misskey pixelfed sharkey")

// withoutFalseCounts drops the numbers that do not count what their names say: a
// relay's "users", which are the servers that subscribe to it, and a 0 that stands for unknown.
func (d Description) withoutFalseCounts() Description {
	software := strings.ToLower(d.Software)
	if strings.Contains(software, "relay") {
		d.Accounts, d.MonthlyActive, d.HalfYearActive = Count{}, Count{}, Count{}
	}
	if d.Comments.N == 0 && slices.Contains(uncountedComments, software) {
		d.Comments = Count{}
	}
	return d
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
	case s.beyondBelief(100):
		return BeyondBelief
	case s.Accounts.Known && active > believable.ActiveFloor && active > believable.ActiveFactor*accounts:
		return TooManyActive
	case clean.Software(s.Software) == "gotosocial" && max(accounts, active) > believable.MostOnGoToSocial:
		return RandomCounts
	case accounts >= believable.ManyAccounts && s.PeerCount.N >= believable.WithheldPeers && s.PeerCount.N < believable.FewPeers:
		return TooFewPeers
	case s.lifeless():
		return NoSignOfLife
	}
	return ""
}

// beyondBelief reports whether a count is over that percentage of its limit.
func (d Description) beyondBelief(percent int64) bool {
	return max(d.Accounts.N, d.HalfYearActive.N) > believable.MostAccounts/100*percent || d.MonthlyActive.N > believable.MostActive/100*percent ||
		max(d.Posts.N, d.Comments.N) > believable.MostPosts/100*percent
}

// lifeless spares an old giant that has gone quiet, since its posts remain.
func (d Description) lifeless() bool {
	if !d.MonthlyActive.Known && !d.Posts.Known {
		return d.Accounts.N > believable.MostWithoutSigns
	}
	accounts, posts := d.Accounts.N, d.Posts.N
	// Below ManyAccounts, no posts at all mean only that the software does not count them.
	fewPosts := accounts >= believable.ManyAccounts && posts < accounts ||
		accounts >= believable.SomeAccounts && posts > 0 && posts < accounts/believable.OnePostIn
	return fewPosts && d.MonthlyActive.N*believable.OneActiveIn < accounts
}
