package stargazer

import (
	"context"
	"errors"
	"net/netip"
	"time"
)

// ErrNoSuchName means that DNS answered, and the name has no address that may
// be dialled. Nobody was contacted.
var ErrNoSuchName = errors.New("the name has no public address in DNS")

// Plan is one claimed visit.
type Plan struct {
	Host      Host
	Addresses []netip.Addr // from the look-up before the claim; never stored
	ReadPeers bool
	Memory    Memory
	Wishes    Wishes
	// Arrived, if set, is called once, when the first request has been written.
	Arrived func()
	// Wanted, if set, is asked before every request. False ends the visit, so
	// that a removal takes effect during a long Crawl-delay too.
	Wanted func(context.Context) bool
	// AwaitListTurn, if set, is called at most once, when the peer list proves long.
	// The visit reads on when it returns, so the caller can hold one such list at a time.
	AwaitListTurn func()
}

// Memory is what one visit leaves for the next.
type Memory struct {
	RobotsRefused bool   // robots.txt gave 401 or 403
	BarredPath    string // the NodeInfo path that robots.txt barred, if not the well-known one
}

// Wishes are what a server asked of us at earlier visits. They stand until a
// visit reads a real robots.txt, or finds that there is none.
type Wishes struct {
	OptedOut  bool
	NoHistory bool
}

// Outcome is how a visit ended.
type Outcome string

// The outcomes.
const (
	Described       Outcome = "described"
	KeptOut         Outcome = "kept_out"         // by a rule for all crawlers, noindex, a private server or a long Crawl-delay
	KeptOutByName   Outcome = "kept_out_by_name" // by a Stargazer group: everything is erased
	PointsElsewhere Outcome = "points_elsewhere"
	Ended           Outcome = "gone"              // robots.txt gave 410
	RobotsUnread    Outcome = "robots_unreadable" // 5xx, 429, a first 401 or 403, a timeout, a cut-off body
	NotAServer      Outcome = "not_a_server"      // it answers, but with no description
	Failed          Outcome = "failed"            // refused connection, bad certificate, 5xx, timeout
	Unreachable     Outcome = "unreachable"       // no packet came back, so the fault may be ours
	NoSuchName      Outcome = "no_such_name"
	BeyondReach     Outcome = "beyond_reach" // it has only IPv6 or only IPv4, which our machine lacks; says nothing of the server
	Interrupted     Outcome = "interrupted"  // by us; says nothing of the server
)

// HiddenFolder stands in a step for the folder that a site is installed in,
// whose name may be a person's.
const HiddenFolder = "/…"

// Step is one request of a visit and its answer.
type Step struct {
	Path   string `json:"path"`           // with HiddenFolder in place of an install folder
	Status int    `json:"status"`         // 0 for no answer, or not asked
	Note   string `json:"note,omitempty"` // our own words; never an address, another host or the server's text
}

// Report is what a visit found. It holds no address and no raw document.
type Report struct {
	Host    Host
	Outcome Outcome
	Reason  string // our own words, as for Step.Note
	Steps   []Step
	Memory  Memory
	// BanLifted is set for a host that had opted out, when a real robots.txt, or the lack of one, lets us in.
	BanLifted bool
	// NoHistory is set when a group that names archiver bars NodeInfo.
	NoHistory bool
	// RetryAfter is how long the server asked us to stay away, if it did.
	RetryAfter time.Duration

	// Fault says why a visit failed, where the outcome alone does not.
	Fault DownReason

	PointsTo Host // with PointsElsewhere, if the other name is a Host

	// The rest comes with Described, before the rules of Server.Kept.
	Description Description
	Location    Location
	OwnDomain   Host   // the domain that the instance API gives as the server's own
	Peers       []Host // in the list's order
	// LongList takes the place of Peers for a long list, of which only the names that may get room are kept.
	LongList []Listing
	Unread   Unread
}

// Listings returns the names of the peer list that may get room, last first.
func (r Report) Listings() []Listing {
	if r.LongList != nil {
		return r.LongList
	}
	return ListingsOf(r.Peers)
}

// Visit is a stored visit.
type Visit struct {
	Host      Host
	StartedAt time.Time
	EndedAt   time.Time
	Outcome   Outcome
	Reason    string
	Steps     []Step
}
