package stargazer

import "time"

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
	DiscoveryLane  Lane = "discovery" // names from peer lists
)

const (
	// LargeServers is how many servers are refreshed at every Revisit.
	LargeServers = 1000
	// TailRest is how many Revisits the others wait while other work is due.
	TailRest = 5
	// LongestRest bounds the back-off, so that a server that returns is found.
	LongestRest = 26
)

// Rest is how many Revisits a host waits after that many visits in a row
// which did not find it up.
func Rest(failures int) int {
	return min(1<<min(max(failures-1, 0), 8), LongestRest)
}

// Queued is what an operator may learn of a host's place in the queue.
type Queued struct {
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
}

// ClockBehind reports whether the clock was set back past the latest visit.
// The crawl waits until it has caught up.
func (c CrawlState) ClockBehind() bool { return c.LastVisit.Sub(c.Now) > time.Second }

// Stalled reports whether a fault on our side holds up the crawl.
func (c CrawlState) Stalled() bool { return !c.StalledSince.IsZero() || c.ClockBehind() }
