// Package traffic holds the rules of exchange: what a day counts, what of it is public,
// and how a partner stands. It does no I/O.
package traffic

import (
	"net/http"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
)

// PrivateDays is how long the private side keeps rows that the public side folds.
const PrivateDays = 30

// Others stands for the hosts that have no row of their own.
const Others stargazer.Host = ""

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

// Traffic is what was exchanged. Its JSON form is stored.
type Traffic struct {
	Received   stargazer.Counts[ActivityType] `json:"received,omitempty"`
	Sent       stargazer.Counts[ActivityType] `json:"sent,omitempty"`
	Failed     stargazer.Counts[Failure]      `json:"failed,omitempty"`
	Timed      int64                          `json:"timed,omitempty"`       // sent deliveries that came with a duration
	DurationMS int64                          `json:"duration_ms,omitempty"` // of those, in all
	// Refused is the inbound deliveries that our own server did not accept. It is never public.
	Refused stargazer.Counts[Failure] `json:"refused,omitempty"`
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
func (t Traffic) MeanDurationMS() stargazer.Count {
	if t.Timed == 0 {
		return stargazer.Count{}
	}
	return stargazer.CountOf((t.DurationMS + t.Timed/2) / t.Timed)
}
