package stargazer

import "time"

// NewDomain is a registrable domain under which a new name has proved a server. A name is new if
// the crawl learnt of it after its first weeks, and not from a seed or a directory.
type NewDomain struct {
	Vouched bool        // it has a server whose name is not new, or that the admin trusts
	Known   bool        // it has had a server for as long as a crawl's first weeks
	Held    bool        // it was found too large before
	Names   int64       // its servers, and its new names that wait for a visit
	Sums    Description // of the servers whose own counts are believable
}

// With takes in one more of the domain's servers. One that was described by knownBy is known.
func (d NewDomain) With(s Server, knownBy time.Time) NewDomain {
	d.Vouched, d.Known, d.Names = d.Vouched || s.Ruling == Trusted, d.Known || !s.FirstSeen.After(knownBy), d.Names+1
	if s.Status == Up && !s.Suspect() {
		d.Sums = d.Sums.Plus(s.Description)
	}
	return d
}

// StaysOut reports whether the domain's servers are kept out of the totals, which are given.
func (d NewDomain) StaysOut(totals Description) bool {
	return !d.Vouched && (d.Held || !d.Known && (d.TooManyNames() || d.addsMuchTo(totals)))
}

// TooManyNames reports whether it has far more names than any real domain has servers.
func (d NewDomain) TooManyNames() bool { return d.Names > believable.NewDomainNames }

func (d NewDomain) addsMuchTo(totals Description) bool {
	much := func(own, all Count) bool {
		return own.N >= SmallBelow && all.N > 0 && 100*float64(own.N) > believable.NewDomainPercent*float64(all.N)
	}
	return much(d.Sums.Accounts, totals.Accounts) || much(d.Sums.MonthlyActive, totals.MonthlyActive)
}
