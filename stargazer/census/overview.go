package census

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// ReadingAges are the upper bounds of the classes that readings are sorted into.
var ReadingAges = []time.Duration{24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour, stargazer.FreshFor}

// Overview is how a census is distributed, beside the totals of its Summary.
type Overview struct {
	MostActive    []stargazer.Server // of those that are counted and featured, the most active first
	Concentration Concentration
	ByAge         []int64 // counted servers in each class of ReadingAges, and then the stale ones
}

// Overview returns the overview, with up to limit of the most active servers.
func (c *Census) Overview(limit int) Overview {
	best := stats.Leaders[match]{Limit: limit, Order: compareMatches}
	o := Overview{ByAge: make([]int64, len(ReadingAges)+1)}
	accounts, active := make([]int64, 0, len(c.servers)), make([]int64, 0, len(c.servers))
	for _, p := range c.servers {
		s := p.unpack()
		exclusion := s.Uncounted(c.At)
		if exclusion == "" || exclusion == stargazer.IsStale {
			class, _ := slices.BinarySearch(ReadingAges, c.At.Sub(s.DescribedAt)+1)
			o.ByAge[class]++
		}
		if exclusion != "" {
			continue
		}
		if s.Accounts.Known {
			accounts = append(accounts, s.Accounts.N)
		}
		if s.MonthlyActive.Known {
			active = append(active, s.MonthlyActive.N)
		}
		if c.Featured(s.Host) {
			best.Add(match{s.Activity(), p})
		}
	}
	for _, b := range best.Sorted() {
		o.MostActive = append(o.MostActive, b.server.unpack())
	}
	o.Concentration = Concentration{spreadOf(accounts), spreadOf(active), c.Summary().Concentration}
	return o
}

// Concentration is how much of the census is on its largest servers.
type Concentration struct {
	Spread  // of all accounts
	Active  Spread
	Indexes stats.Concentration // of active accounts
}

// Spread is how accounts, or active ones, are spread over the servers that report them.
type Spread struct {
	Servers, Accounts int64
	HoldHalf          int64 // the fewest servers that hold half of the accounts
	Largest           []Largest
}

// Largest is the accounts on the largest 1, 10, 100 and so on servers.
type Largest struct{ Servers, Accounts int64 }

func spreadOf(accounts []int64) Spread {
	slices.Sort(accounts)
	slices.Reverse(accounts)
	c := Spread{Servers: int64(len(accounts))}
	for _, n := range accounts {
		c.Accounts += n
	}
	var sum Largest
	next := int64(1)
	for _, n := range accounts {
		sum = Largest{sum.Servers + 1, sum.Accounts + n}
		if 2*sum.Accounts >= c.Accounts {
			c.HoldHalf = cmp.Or(c.HoldHalf, sum.Servers)
		}
		if sum.Servers == next || sum.Servers == c.Servers {
			c.Largest, next = append(c.Largest, sum), next*10
		}
	}
	return c
}
