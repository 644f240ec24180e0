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

// Leeway is how long after its claim a visit is taken to have arrived, unless it
// is known to have been sooner. A slower connection must not hold up the next.
func (s Schedule) Leeway() time.Duration { return min(2*time.Second, s.Pace) }

// Queued is a host's place in the queue. Its operator may learn all of it.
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
	Clock        ClockState
	JustStepped  bool // the clock was set forward within the last pace
}

// Paced returns the state with its next slot and its next round of look-ups. They
// follow from when the latest visit is taken to have arrived, when the last round
// began, and until when visits may be unknown to us after a restore.
func (c CrawlState) Paced(s Schedule, arrived, lastTurn, unknownUntil time.Time) CrawlState {
	safe := Later(c.Now, unknownUntil.Add(s.Revisit))
	if c.Clock.Held() || c.JustStepped {
		safe = Later(safe, c.Now.Add(s.Pace))
	}
	c.NextSlot = Later(safe, arrived.Add(s.Pace))
	// Look-ups start ahead of the slot, so that their time is not added to the pace.
	c.NextTurn = Later(safe, Later(lastTurn.Add(s.Pace), c.LastVisit.Add(s.Pace*3/4)))
	return c
}

// Stalled reports whether a fault on our side holds up the crawl.
func (c CrawlState) Stalled() bool { return !c.StalledSince.IsZero() || c.Clock.Held() }
