package e2e

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

// A gap may fall short only after a visit that arrived more than the store's
// leeway after its claim, which takes a stalled machine; and that only rarely.
const (
	leeway         = soakPace
	shortGapsOneIn = 50
	latestArrival  = 5 * time.Second
)

type seenVisit struct {
	contact
	claimed time.Time
}

// checkSchedule checks the pace, the week, and that leavingHost has been let go.
func (s *soak) checkSchedule(contacts []contact, left time.Time) {
	visits, byHost := s.claimedVisits(contacts), map[string][]seenVisit{}
	var latest time.Duration
	for _, v := range visits {
		byHost[v.host] = append(byHost[v.host], v)
		latest = max(latest, v.at.Sub(v.claimed))
		if v.host == leavingHost && v.claimed.After(left) {
			s.t.Errorf("%s was visited %s after it was forgotten", v.host, v.at.Sub(left))
		}
	}
	s.t.Logf("%d visits and %d connections to %d servers; from claim to arrival at most %s",
		len(visits), len(contacts), len(byHost), latest.Round(100*time.Microsecond))
	if latest > latestArrival {
		s.t.Errorf("a visit arrived %s after its claim", latest)
	}
	s.checkGaps("pace", soakPace, visits)
	s.checkGaps("week", soakWeek, slices.Collect(maps.Values(byHost))...)
}

// claimedVisits gives each visit the latest unused claim before it.
func (s *soak) claimedVisits(contacts []contact) (visits []seenVisit) {
	claims := s.database.claims()
	for _, c := range contacts {
		if !c.startsVisit() {
			continue
		}
		before, _ := slices.BinarySearchFunc(claims[c.host], c.at, time.Time.Compare)
		if before == 0 {
			s.t.Errorf("the visit to %s at %s has no claim", c.host, c.at)
			continue
		}
		visits = append(visits, seenVisit{c, claims[c.host][before-1]})
		claims[c.host] = slices.Delete(claims[c.host], before-1, before)
	}
	return visits
}

func (s *soak) checkGaps(promise string, least time.Duration, runs ...[]seenVisit) {
	var gaps []time.Duration
	var broken int
	for _, run := range runs {
		byClaim := slices.SortedFunc(slices.Values(run), func(a, b seenVisit) int { return a.claimed.Compare(b.claimed) })
		for i := 1; i < len(run); i++ {
			gaps = append(gaps, run[i].at.Sub(run[i-1].at))
			earlier, from := byClaim[i-1], byClaim[i-1].at
			if from.Sub(earlier.claimed) > leeway {
				from = earlier.claimed.Add(leeway)
			}
			if byClaim[i].at.Sub(from) < least {
				broken++
			}
		}
	}
	slices.Sort(gaps)
	short, _ := slices.BinarySearch(gaps, least)
	s.t.Logf("%s of %s: %d gaps, smallest %s, median %s; %d short, %d of them beyond a late arrival",
		promise, least, len(gaps), gaps[0].Round(100*time.Microsecond), gaps[len(gaps)/2].Round(100*time.Microsecond), short, broken)
	if broken > 0 || short > 1+len(gaps)/shortGapsOneIn {
		s.t.Errorf("the %s is broken", promise)
	}
}

// listedPath is spelt out, so that a wider list in the program fails the soak.
var listedPath = regexp.MustCompile(`^/(robots\.txt|\.well-known/nodeinfo|nodeinfo/2\.[0-5]|api/v[12]/instance|api/v1/instance/peers)$`)

func forbidden(c contact) bool {
	switch _, untrusted := badCertificates[c.host]; {
	case untrusted, c.method != http.MethodGet, !listedPath.MatchString(c.path):
		return true
	case c.host == namedHost, c.host == closedHost, c.host == unreadHost:
		return c.path != stargazer.RobotsPath
	}
	return c.host == shyHost && c.path == stargazer.PeersPath
}

func (s *soak) checkRequests(contacts []contact) {
	expect.Equal(s.t, "connections outside the lab", s.door.strays.Load(), 0)
	type caller struct{ agent, host string }
	visits := map[caller][]contact{} // the latest of each
	for _, c := range contacts {
		if neverDialled(c.host) {
			s.t.Errorf("%q was dialled", c.host)
		}
		if c.path == "" {
			continue
		}
		earlier := visits[caller{c.agent, c.host}]
		switch {
		case forbidden(c):
			s.t.Errorf("%s got %s %s", c.host, c.method, c.path)
		case c.startsVisit():
			earlier = nil
		case len(earlier) == 0, slices.ContainsFunc(earlier, func(e contact) bool { return e.path == c.path }):
			s.t.Errorf("%s was asked for %s with no fresh robots.txt before it", c.host, c.path)
		case c.host == slowHost && c.at.Sub(earlier[len(earlier)-1].at) < crawlDelay:
			s.t.Errorf("%s was asked for %s within its Crawl-delay", c.host, c.path)
		}
		visits[caller{c.agent, c.host}] = append(earlier, c)
	}
}
