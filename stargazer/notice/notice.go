// Package notice decides what the admin is told, and when. It does no I/O. causes.go
// finds what is wrong, and notice.go turns those findings into notices.
package notice

import (
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// Kind is what a notice is about.
type Kind string

// The kinds of notice, most pressing first.
const (
	InboxRefuses     Kind = "inbox_refuses"
	NothingArrives   Kind = "nothing_arrives"
	SendingFails     Kind = "sending_fails"
	ClockBehind      Kind = "clock_behind"
	CrawlStalls      Kind = "crawl_stalls"
	PartnerFails     Kind = "partner_fails"
	PartnerRefused   Kind = "partner_refused"
	SpamWave         Kind = "spam_wave"
	PartnerSilent    Kind = "partner_silent" // only a problem, and never a notice
	NewDomainHeld    Kind = "new_domain_held"
	TotalMoves       Kind = "total_moves"
	PartnerRecovered Kind = "partner_recovered"
)

var kindOrder = []Kind{
	InboxRefuses, NothingArrives, SendingFails, ClockBehind, CrawlStalls, PartnerFails, PartnerRefused, SpamWave, PartnerSilent, NewDomainHeld, TotalMoves, PartnerRecovered,
}

const (
	// QuietFor is how long after a notice the same one is not raised again, so that
	// a cause that comes and goes is not told each time.
	QuietFor = 6 * time.Hour
	// FreshFor is how long a notice is worth sending.
	FreshFor = 24 * time.Hour
)

// These problems are only shown, and never told.
const (
	TapFails     Kind = "tap_fails"
	WrongToken   Kind = "wrong_token"
	WebhookFails Kind = "webhook_fails"
)

// Notice is something that the admin should know. It is never public.
type Notice struct {
	RaisedAt time.Time
	Kind     Kind
	Host     stargazer.Host // empty unless it is about one server
	Words    string
	Lasts    bool // its cause has not ended
	Posted   bool // to the webhook
}

// Cause is what a notice is raised for, once.
type Cause struct {
	Kind Kind
	Host stargazer.Host
}

// Cause returns what the notice was raised for.
func (n Notice) Cause() Cause { return Cause{n.Kind, n.Host} }

// Finding is how a cause stands. One that neither holds nor is over changes nothing,
// which keeps a figure near its limit from raising a notice at every look.
type Finding struct {
	Cause
	Holds, Over bool
	Ripe        bool   // it has lasted long enough to be told
	Words       string // if it holds, what is wrong and since when
	Recovery    string // if it is over, the good news, if any
	Advice      string // what that usually means
	weight      int64  // orders the problems of one kind
}

// After returns the notices to raise and those that end, given the
// findings and the notices that last or are within QuietFor.
func After(standing []Notice, findings []Finding, now time.Time) (raised, ended []Notice) {
	lasting, lately := map[Cause]Notice{}, map[Cause]bool{}
	for _, notice := range standing {
		if notice.Lasts {
			lasting[notice.Cause()] = notice
		}
		// A partner's relapse is always told, and its second recovery waits, so that good news is never stale.
		if now.Sub(notice.RaisedAt) < QuietFor && notice.Kind != PartnerFails {
			lately[notice.Cause()] = true
		}
	}
	for _, f := range findings {
		switch notice, lasts := lasting[f.Cause]; {
		case f.Holds && f.Ripe && !lasts && !lately[f.Cause]:
			raised = append(raised, Notice{RaisedAt: now, Kind: f.Kind, Host: f.Host, Words: strings.TrimSpace(f.Words + " " + f.Advice), Lasts: true})
		case !f.Over || !lasts:
		case f.Recovery == "":
			ended = append(ended, notice)
		case !lately[Cause{PartnerRecovered, f.Host}]:
			ended, raised = append(ended, notice), append(raised, Notice{RaisedAt: now, Kind: PartnerRecovered, Host: f.Host, Words: f.Recovery})
		}
	}
	return raised, ended
}
