package stats

import (
	"math"

	"example.org/stargazer/stargazer"
)

// Concentration measures how unevenly a count is spread over servers. It holds
// only sums, so its size does not depend on how many servers were added.
type Concentration struct{ sum, squares, logs float64 }

// ConcentrationOf returns one server's part. An unknown count or 0 has none.
func ConcentrationOf(count stargazer.Count) Concentration {
	if count.N <= 0 {
		return Concentration{}
	}
	n := float64(count.N)
	return Concentration{n, n * n, n * math.Log(n)}
}

// Plus returns the concentration of two sets of servers together.
func (c Concentration) Plus(other Concentration) Concentration {
	return Concentration{c.sum + other.sum, c.squares + other.squares, c.logs + other.logs}
}

// Known reports whether there is anything to spread. Otherwise the indexes are no numbers.
func (c Concentration) Known() bool { return c.sum > 0 }

// HHI is the Herfindahl–Hirschman index: the sum of the servers' squared shares.
// It is 1 if one server has everything, and 1/n for n equal servers.
func (c Concentration) HHI() float64 { return c.squares / (c.sum * c.sum) }

// Shannon is Shannon's index: the sum of -p ln p over the servers' shares p.
// It is 0 if one server has everything, and ln n for n equal servers.
func (c Concentration) Shannon() float64 { return max(math.Log(c.sum)-c.logs/c.sum, 0) }

// EqualByHHI is the number of equal servers that would have the same HHI.
func (c Concentration) EqualByHHI() int64 { return int64(math.Round(1 / c.HHI())) }

// EqualByShannon is the number of equal servers that would have the same Shannon's index.
func (c Concentration) EqualByShannon() int64 { return int64(math.Round(math.Exp(c.Shannon()))) }
