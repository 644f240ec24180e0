package stargazer

import (
	"time"

	"example.org/stargazer/stargazer/clean"
)

// Status is how a server stands.
type Status string

// The statuses.
const (
	Up       Status = "up"
	Down     Status = "down" // the last visit failed; the last description stays
	Gone     Status = "gone"
	Alias    Status = "alias"
	OptedOut Status = "opted_out"
)

// Description is what a server says of itself. Empty text is unknown.
type Description struct {
	Software          string
	Version           string
	Title             string
	Languages         string // lower-case tags, separated by spaces
	Accounts          Count
	MonthlyActive     Count
	Posts             Count
	OpenRegistrations Flag
	PeerCount         Count
	HalfYearActive    Count
	Comments          Count
	Registration      Registration
	Protocols         string // lower-case names, separated by spaces
}

// Release is the version without build tags, such as 4.4.3 for 4.4.3+glitch. It is empty if unknown.
func (d Description) Release() string { return clean.ReleaseOf(d.Software, d.Version) }

// Branch is the first two numbers of the release, such as 4.4. It is empty if unknown.
func (d Description) Branch() string { return clean.BranchOf(d.Release()) }

// TakesAccounts reports whether one can sign up, with approval or without.
func (d Description) TakesAccounts() bool {
	return d.OpenRegistrations.Yes || d.Registration == ApprovalRegistration
}

// Registration is how a server takes new accounts.
type Registration string

// The kinds of registration.
const (
	OpenRegistration     Registration = "open"
	ApprovalRegistration Registration = "approval"
	ClosedRegistration   Registration = "closed"
)

// RegistrationOf tells the kind from whether a server takes accounts and whether
// they need approval. The first alone proves only "closed", since Mastodon and
// others call both of the other kinds open.
func RegistrationOf(open, approval Flag) Registration {
	switch {
	case open.Known && !open.Yes:
		return ClosedRegistration
	case !open.Known || !approval.Known:
		return ""
	case approval.Yes:
		return ApprovalRegistration
	}
	return OpenRegistration
}

// Location is where a server is. Empty text and an ASN of 0 are unknown.
type Location struct {
	Country string // ISO 3166-1 alpha-2
	City    string
	ASN     uint32
	Network string
	CDN     string
}

// Server is a server as it stood at some time.
type Server struct {
	Host   Host
	Status Status
	Description
	Location    Location
	AliasOf     Host
	Suspicion   Suspicion  // empty unless the counts are in doubt
	DownSince   time.Time  // the first of the failed visits, while it is down or gone
	DownReason  DownReason // of the latest
	Ruling      Ruling     // of the present only
	FirstSeen   time.Time  // when it was first described
	UpgradedAt  time.Time  // when we first saw it move to a newer release
	DescribedAt time.Time
	LastVisit   time.Time
}

// Snapshot is a server from the moment when something about it changed.
type Snapshot struct {
	Server
	ObservedAt time.Time
}

// Suspicion is the reason, in words for the page, to doubt a server's counts.
type Suspicion string

// Suspect reports whether the counts stay out of totals and rankings.
func (s Server) Suspect() bool { return s.Suspicion != "" }

// Listed reports whether the server belongs in lists and exports.
func (s Server) Listed() bool {
	return !s.FirstSeen.IsZero() && s.Status != Alias && s.Status != OptedOut
}

// HasStatus reports whether the name has a status of its own: it was described at some
// time, is an alias or keeps out.
func (s Server) HasStatus() bool {
	return !s.FirstSeen.IsZero() || s.Status == Alias || s.Status == OptedOut
}

// Activity is the size by which servers are ranked: monthly active accounts,
// or a tenth of all accounts for software that does not report them.
func (s Server) Activity() int64 {
	switch {
	case s.Suspect():
		return 0
	case s.MonthlyActive.Known:
		return s.MonthlyActive.N
	}
	return s.Accounts.N / 10
}
