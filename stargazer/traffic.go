package stargazer

import (
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Day is a day in UTC, as YYYY-MM-DD.
type Day string

// DayOf returns the day that holds t.
func DayOf(t time.Time) Day { return Day(t.UTC().Format(time.DateOnly)) }

// Start is the day's first moment.
func (d Day) Start() time.Time {
	start, _ := time.Parse(time.DateOnly, string(d)) // a Day comes from DayOf
	return start
}

// End is the day's last moment, for which its date stands.
func (d Day) End() time.Time { return d.Plus(1).Start().Add(-time.Millisecond) }

// Plus returns the day that many days later.
func (d Day) Plus(days int) Day { return DayOf(d.Start().AddDate(0, 0, days)) }

// Since returns how many days lie between an earlier day and this one.
func (d Day) Since(earlier Day) int { return int(d.Start().Sub(earlier.Start()) / (24 * time.Hour)) }

// Inbound names are claims, so a day has room for only so many. The whole
// fediverse has about 30,000 servers and a million monthly active accounts.
const (
	HostsPerDay   = 50_000
	DigestsPerDay = 3_000_000
	// RefusedHostsPerTally bounds the names of refused senders that wait in memory.
	RefusedHostsPerTally = 10_000
)

const (
	// PrivateDays is how long the private side keeps rows that the public side folds.
	PrivateDays = 30
	// PartnerFor is how long after its last exchange a server is a partner.
	PartnerFor = 30 * 24 * time.Hour
)

// Others stands for the hosts that have no row of their own.
const Others Host = ""

// ActivityType is one of ActivityTypes, or OtherActivity.
type ActivityType string

// OtherActivity is every other type, and an activity that could not be read.
const OtherActivity ActivityType = "other"

// ActivityTypes are those of ActivityStreams, and a few common extensions.
var ActivityTypes = []ActivityType{
	"Create", "Announce", "Like", "Delete", "Update", "Follow", "Undo", "Accept", "Add", "Arrive", "Block", "Dislike", "Flag",
	"Ignore", "Invite", "Join", "Leave", "Listen", "Move", "Offer", "Question", "Read", "Reject", "Remove",
	"TentativeAccept", "TentativeReject", "Travel", "View",
	"EmojiReact", "Lock", "QuoteRequest",
}

// ActivityTypeOf folds a type as it was sent. Free text is never kept.
func ActivityTypeOf(name string) ActivityType {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "https://www.w3.org/ns/activitystreams#"), "as:")
	if at := slices.IndexFunc(ActivityTypes, func(t ActivityType) bool { return strings.EqualFold(string(t), name) }); at >= 0 {
		return ActivityTypes[at]
	}
	return OtherActivity
}

// Failure is a kind of failed delivery.
type Failure string

// The kinds of failure.
const (
	NoAnswer    Failure = "no_answer"
	Refused     Failure = "refused"      // 401, 403
	InboxGone   Failure = "gone"         // 404, 410
	RateLimited Failure = "rate_limited" // 429
	Rejected    Failure = "rejected"     // any other status below 500
	ServerError Failure = "server_error" // 5xx
)

// Failures are all the kinds.
var Failures = []Failure{NoAnswer, Refused, InboxGone, RateLimited, Rejected, ServerError}

// Accepted reports whether a delivery's HTTP status is a success.
func Accepted(status int) bool { return status/100 == 2 }

// FailureOf sorts a status that is not Accepted. 0 is no answer.
func FailureOf(status int) Failure {
	switch {
	case status == 0:
		return NoAnswer
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return Refused
	case status == http.StatusNotFound, status == http.StatusGone:
		return InboxGone
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status >= http.StatusInternalServerError:
		return ServerError
	}
	return Rejected
}

// Counts are numbers by kind.
type Counts[Kind ~string] map[Kind]int64

// Add raises one count.
func (c *Counts[Kind]) Add(kind Kind, n int64) {
	if *c == nil {
		*c = Counts[Kind]{}
	}
	(*c)[kind] += n
}

// Merge adds all of other.
func (c *Counts[Kind]) Merge(other Counts[Kind]) {
	for kind, n := range other {
		c.Add(kind, n)
	}
}

// Sum is the count of all kinds.
func (c Counts[Kind]) Sum() (sum int64) {
	for _, n := range c {
		sum += n
	}
	return sum
}

// Traffic is what was exchanged. Its JSON form is stored.
type Traffic struct {
	Received   Counts[ActivityType] `json:"received,omitempty"`
	Sent       Counts[ActivityType] `json:"sent,omitempty"`
	Failed     Counts[Failure]      `json:"failed,omitempty"`
	Timed      int64                `json:"timed,omitempty"`       // sent deliveries that came with a duration
	DurationMS int64                `json:"duration_ms,omitempty"` // of those, in all
	// Refused is the inbound deliveries that our own server did not accept. It is never public.
	Refused Counts[Failure] `json:"refused,omitempty"`
}

// Merge adds other.
func (t *Traffic) Merge(other Traffic) {
	t.Received.Merge(other.Received)
	t.Sent.Merge(other.Sent)
	t.Failed.Merge(other.Failed)
	t.Refused.Merge(other.Refused)
	t.Timed += other.Timed
	t.DurationMS += other.DurationMS
}

// OnlyRefused reports whether there are refusals and nothing else. They prove no exchange with the host that they name.
func (t Traffic) OnlyRefused() bool { return len(t.Refused) > 0 && len(t.Received)+len(t.Sent) == 0 }

// MeanDurationMS is how long a sent delivery took.
func (t Traffic) MeanDurationMS() Count {
	if t.Timed == 0 {
		return Count{}
	}
	return CountOf((t.DurationMS + t.Timed/2) / t.Timed)
}

// Digest is the first 64 bits of an account's HMAC-SHA-256 under the day's key.
// Two of a million accounts share one on about one day in 37 million.
type Digest uint64

// Tally is traffic on its way to the store.
type Tally struct {
	Day      Day
	ID       int64 // if not 0, a tally with an ID that was stored already is dropped
	KeyTag   int64 // tells one key's digests from another's
	Traffic  map[Host]*Traffic
	Digests  map[Host][]Digest
	Outcomes map[Host]Outcomes // of the latest deliveries that were sent
	Capped   bool              // a bound was hit
	// MissedAccounts is set if a delivery was accepted whose account we had no room to read.
	MissedAccounts bool
	// Refused is by the sender's claimed name. It is apart from Traffic, whose hosts become partners.
	Refused map[Host]Counts[Failure]
	Minutes Minutes // in which the counter ran
}

// Parts yields the tally with at most that many hosts' traffic at a time, in the order of
// their names. Refusals come last, since they go to the rows that traffic has made.
func (t Tally) Parts(hosts int) iter.Seq[Tally] {
	return func(yield func(Tally) bool) {
		if len(t.Traffic) <= hosts {
			yield(t)
			return
		}
		part := t
		part.Refused = nil
		for names := range slices.Chunk(slices.Sorted(maps.Keys(t.Traffic)), hosts) {
			part.Traffic = make(map[Host]*Traffic, len(names))
			for _, name := range names {
				part.Traffic[name] = t.Traffic[name]
			}
			if !yield(part) {
				return
			}
		}
		part.Traffic, part.Refused = nil, t.Refused
		yield(part)
	}
}
