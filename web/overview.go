package web

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// overview is what the front page draws from a census, beside its summary.
type overview struct {
	Sky           sky
	Concentration concentration
	Ages          ranking
}

// readingAges are the upper bounds of the classes that readings are sorted into.
var readingAges = []time.Duration{24 * time.Hour, 7 * 24 * time.Hour, 30 * 24 * time.Hour, stargazer.FreshFor}

func overviewOf(c *census) overview {
	brightest := brightestStars{limit: skyStars + skyDust}
	accounts := make([]int64, 0, len(c.entries))
	ages := make([]int64, len(readingAges)+1)
	for s := range c.servers {
		if s.Status != stargazer.Up || s.Suspect() {
			continue
		}
		class, _ := slices.BinarySearch(readingAges, c.at.Sub(s.DescribedAt)+1)
		ages[class]++
		if !s.Counted(c.at) {
			continue
		}
		brightest.offer(&s)
		if s.Accounts.Known {
			accounts = append(accounts, s.Accounts.N)
		}
	}
	return overview{skyOf(brightest.sorted()), concentrationOf(accounts), ageRanking(ages)}
}

func ageRanking(ages []int64) ranking {
	r := ranking{Subject: "Age of the reading", Longest: slices.Max(ages)}
	for i, servers := range ages {
		label := "Older, and left out"
		if i < len(readingAges) {
			label = "Under " + exactly(readingAges[i])
		}
		if i > 0 && i < len(readingAges) {
			label = exactly(readingAges[i-1]) + " to " + exactly(readingAges[i])
		}
		r.Rows, r.Whole = append(r.Rows, rankingRow{Label: label, Servers: servers}), r.Whole+servers
	}
	return r
}

// concentration is how accounts are spread over the servers that report them.
type concentration struct {
	Servers, Accounts int64
	HoldHalf          int64 // the fewest servers that hold half of the accounts
	Largest           []largestServers
}

type largestServers struct{ Servers, Accounts int64 }

func concentrationOf(accounts []int64) concentration {
	slices.Sort(accounts)
	slices.Reverse(accounts)
	c := concentration{Servers: int64(len(accounts))}
	for _, n := range accounts {
		c.Accounts += n
	}
	var sum largestServers
	next := int64(1)
	for _, n := range accounts {
		sum = largestServers{sum.Servers + 1, sum.Accounts + n}
		if 2*sum.Accounts >= c.Accounts {
			c.HoldHalf = cmp.Or(c.HoldHalf, sum.Servers)
		}
		if sum.Servers == next || sum.Servers == c.Servers {
			c.Largest, next = append(c.Largest, sum), next*10
		}
	}
	return c
}
