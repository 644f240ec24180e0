package stats

import "example.org/stargazer/stargazer"

// Measure is one of the three totals whose change is followed.
type Measure int

// The measures.
const (
	Servers Measure = iota
	Accounts
	MonthlyActive
)

// Measures lists them all.
var Measures = []Measure{Servers, Accounts, MonthlyActive}

// String is the measure's name in the API and the exports.
func (m Measure) String() string { return [...]string{"servers", "accounts", "monthly_active"}[m] }

// Of returns one of the sums.
func (s Sums) Of(m Measure) stargazer.Count {
	return [...]stargazer.Count{stargazer.CountOf(s.Servers), s.Accounts.Sum(), s.MonthlyActive.Sum()}[m]
}

// Totals has a number for each Measure.
type Totals [3]int64

// After returns the totals after some changes.
func (t Totals) After(c Changes) Totals {
	return Totals{t[Servers] + c.Servers.Sum(), t[Accounts] + c.Accounts.Sum(), t[MonthlyActive] + c.MonthlyActive.Sum()}
}

// moving returns the changes by which the totals come in, with the sign 1, or leave, with -1.
func (t Totals) moving(sign int64) Changes {
	return Changes{Change{Moved: sign * t[Servers]}, Change{Moved: sign * t[Accounts]}, Change{Moved: sign * t[MonthlyActive]}}
}
