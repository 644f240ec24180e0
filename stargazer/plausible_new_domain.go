package stargazer

import "time"

// NewDomain is a registrable domain under which a new name has proved a server. A name is new if
// the crawl learnt of it after its first weeks, and not from a seed or a directory.
type NewDomain struct {
	Vouched bool // it has a server whose name is not new, or that the admin trusts
	Held    bool // it was found too large before
	// Its servers that were first described after Since are recent. One that has counted for a crawl's first weeks may surge as any other.
	Since   time.Time
	Waiting int64 // its new names that wait for a visit
	// Servers and Sums are of its recent servers.
	Servers int64
	Sums    Description // where their own counts are believable
}

// With takes in the server that was just read, given the trust that it had before. It is also recent if none of its counts was believed so far.
func (d NewDomain) With(s Server, before Trust) NewDomain {
	d.Vouched = d.Vouched || s.Ruling == Trusted
	if !before.Accounts.Known && !before.MonthlyActive.Known && !s.FirstSeen.After(d.Since) && s.Accounts.N+s.MonthlyActive.N > 0 {
		d.Since = s.FirstSeen.Add(-time.Millisecond)
	}
	if s.FirstSeen.After(d.Since) {
		if d.Servers++; s.Status == Up && !s.Suspect() {
			d.Sums = d.Sums.Plus(s.Description)
		}
	}
	return d
}

// StaysOut reports whether the domain's recent servers are kept out of the totals, which are given.
func (d NewDomain) StaysOut(totals Description) bool {
	return !d.Vouched && (d.Held || d.TooManyNames() || d.addsMuchTo(totals))
}

// TooManyNames reports whether it has far more names than any real domain has servers. Anyone
// can list names under another's domain, so several must have answered.
func (d NewDomain) TooManyNames() bool {
	return d.Servers >= believable.NewDomainServers && d.Servers+d.Waiting > believable.NewDomainNames
}

func (d NewDomain) addsMuchTo(totals Description) bool {
	much := func(own, all Count) bool {
		return own.N >= SmallBelow && all.N > 0 && 100*float64(own.N) > believable.NewDomainPercent*float64(all.N)
	}
	return much(d.Sums.Accounts, totals.Accounts) || much(d.Sums.MonthlyActive, totals.MonthlyActive) || d.Sums.Posts.N > believable.NewDomainPosts
}
