// Package queue holds the rules of who is due for a visit: the lanes, the back-off and
// each domain's allowance of failed visits, and whether partners may be queued. It does no I/O. Start with entry.go.
package queue

import (
	"time"

	"example.org/stargazer/stargazer"
)

// Lane is a reason to visit a host. The crawler shares its visits among lanes.
type Lane string

// The lanes. A host waits in one of the first six, and may be a partner or
// requested besides.
const (
	SeedLane  Lane = "seed"
	LeadLane  Lane = "lead" // another name pointed here, or a first visit was cut short
	LargeLane Lane = "large"
	TailLane  Lane = "tail"
	RetryLane Lane = "retry" // a server that is down, gone, opted out or an alias
	DeadLane  Lane = "dead"  // a name that never was a server

	PartnerLane    Lane = "partner"
	NewPartnerLane Lane = "new_partner" // never visited, so perhaps only a claim
	RequestedLane  Lane = "requested"
	SpareLane      Lane = "spare"     // the tail before its turn, when nothing else waits
	DiscoveryLane  Lane = "discovery" // names from peer lists, by rank
	SurveyLane     Lane = "survey"    // names from peer lists, at random
)

const (
	// LargeServers is how many servers are refreshed at every Revisit.
	LargeServers = 1000
	// TailRest is how many Revisits one rotation of the others takes.
	TailRest = 5
	// LongestRest bounds the back-off, so that a server that returns is found.
	LongestRest = 26
)

// Rest is how many Revisits a host waits after that many visits in a row
// which did not find it up.
func Rest(failures int) int {
	return min(1<<min(max(failures-1, 0), 8), LongestRest)
}

// unvouchedFailures starts the back-off of a name that nobody vouches for at a month.
const unvouchedFailures = 2

// AbsentRest is how many Revisits a name from a peer list waits after DNS has
// denied it that many times.
func AbsentRest(absences int) int { return Rest(absences + unvouchedFailures) }

// Weekly reports whether a server that is up is refreshed weekly, given how many
// domains have a more active one. A domain takes only one place, so that made-up
// servers under it cannot push others out. A leap is read weekly until it is confirmed.
func Weekly(r stargazer.Record, largerDomains int) bool {
	return largerDomains < LargeServers || r.Trust.LeapReadings > 0
}

// Place is a host's place in the queue. Its operator may learn all of it.
type Place struct {
	LastVisit time.Time // zero if it was never contacted
	Earliest  time.Time // no visit starts before this
	Due       time.Time // when its own turn comes, with no request
	Requested bool
}

// CrawlState is how the crawl stands.
type CrawlState struct {
	Now          time.Time // by the database's clock
	LastVisit    time.Time // when the latest visit was claimed
	NextSlot     time.Time // the earliest start of the next
	NextTurn     time.Time // the earliest start of the next round of DNS look-ups
	Turns        int64     // rounds of look-ups so far
	Slots        int64     // visits claimed so far
	StalledSince time.Time // zero unless our own DNS or network is failing
	Clock        stargazer.ClockState
	JustStepped  bool // the clock was set forward within the last pace
}

// Paced returns the state with its next slot and its next round of look-ups. They
// follow from when the latest visit is taken to have arrived, when the last round
// began, and until when visits may be unknown to us after a restore.
func (c CrawlState) Paced(s stargazer.Schedule, arrived, lastTurn, unknownUntil time.Time) CrawlState {
	safe := stargazer.Later(c.Now, unknownUntil.Add(s.Revisit))
	if c.Clock.Held() || c.JustStepped {
		safe = stargazer.Later(safe, c.Now.Add(s.Pace))
	}
	c.NextSlot = stargazer.Later(safe, arrived.Add(s.Pace))
	// Look-ups start ahead of the slot, so that their time is not added to the pace.
	c.NextTurn = stargazer.Later(safe, stargazer.Later(lastTurn.Add(s.Pace), c.LastVisit.Add(s.Pace*3/4)))
	return c
}

// Stalled reports whether a fault on our side holds up the crawl.
func (c CrawlState) Stalled() bool { return !c.StalledSince.IsZero() || c.Clock.Held() }
