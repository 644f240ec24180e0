package queue

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// MostSeeds is how many hosts may go before all others. A longer list is a directory.
const MostSeeds = 100

// DirectorySource is the source of the names that came from the admin's directories.
// A name's place in it tells the size that the directory gave.
const DirectorySource Source = 1

// Directory is a long list of servers, each with the activity that the list gives it, if any.
type Directory map[stargazer.Host]stargazer.Count

// placesPerDoubling keeps the largest believable size within stargazer.Places. Place 0 is no size.
const placesPerDoubling = 100

// Listings returns the names that may get room, largest first.
func (d Directory) Listings() []stargazer.Listing {
	place := func(host stargazer.Host) int {
		if !d[host].Known {
			return 0
		}
		return min(1+int(placesPerDoubling*math.Log2(1+float64(d[host].N))), stargazer.Places-1)
	}
	listings := stargazer.ListingsOf(slices.SortedFunc(maps.Keys(d), func(a, b stargazer.Host) int {
		return cmp.Or(cmp.Compare(d[a].N, d[b].N), cmp.Compare(a, b))
	}))
	for i := range listings {
		listings[i].Place = place(listings[i].Host)
	}
	return listings
}

// ListedSize returns the activity that a directory gave the name, roughly.
func (e Evidence) ListedSize() (size float64, given bool) {
	if e.First.Source != DirectorySource || e.First.Place == 0 {
		return 0, false
	}
	return math.Exp2(float64(e.First.Place-1)/placesPerDoubling) - 1, true
}

// DirectoryProgress is how far the crawl has come through the names of its directories.
type DirectoryProgress struct {
	Names, Waiting int64
	Servers        int64 // that are up, whatever their source; their revisits take turns too
	Began          time.Time
}

// Tried is the names that have had a visit, or that DNS denied.
func (p DirectoryProgress) Tried() int64 { return p.Names - p.Waiting }

// Complete allows for the few names that wait long, since their domain has had its failed visits.
func (p DirectoryProgress) Complete() bool { return p.Waiting <= p.Names/100 }

// CompleteAt estimates when the census will be Complete. From its second week, a crawl has ever fewer visits for new names.
func (p DirectoryProgress) CompleteAt(s stargazer.Schedule, now time.Time) time.Time {
	const steps = 28
	weekly, servers := float64(s.Revisit)/float64(s.Pace), float64(p.Servers)
	revisitsFrom := cmp.Or(p.Began, now).Add(s.Revisit)
	for waiting := float64(p.Waiting - p.Names/100); waiting > 0; now = now.Add(s.Revisit / steps) {
		free := weekly
		if now.After(revisitsFrom) {
			large := min(servers, LargeServers)
			free = max(weekly-large-(servers-large)/TailRest, weekly/5) // Discovery has about a fifth of the turns at least.
		}
		waiting, servers = waiting-free/steps, servers+free/steps
	}
	return now
}
