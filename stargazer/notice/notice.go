// Package notice decides what the admin is told, and when. It does no I/O. causes.go
// finds what is wrong, and notice.go turns those findings into notices.
package notice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// Kind is what a notice is about.
type Kind string

// The kinds of notice, most pressing first.
const (
	InboxRefuses     Kind = "inbox_refuses"
	ClockBehind      Kind = "clock_behind"
	CrawlStalls      Kind = "crawl_stalls"
	PartnerFails     Kind = "partner_fails"
	SpamWave         Kind = "spam_wave"
	NewDomainHeld    Kind = "new_domain_held"
	TotalMoves       Kind = "total_moves"
	PartnerRecovered Kind = "partner_recovered"
)

var kindOrder = []Kind{InboxRefuses, ClockBehind, CrawlStalls, PartnerFails, SpamWave, NewDomainHeld, TotalMoves, PartnerRecovered}

const (
	// QuietFor is how long after a notice the same one is not raised again, so that
	// a cause that comes and goes is not told each time.
	QuietFor = 6 * time.Hour
	// FreshFor is how long a notice is worth sending.
	FreshFor = 24 * time.Hour
	// messageLines is how many notices one message spells out.
	messageLines = 12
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
	Words       string // if it holds, the notice; if it is over, the word of a recovery, if any
}

// After returns the notices to raise and those that end, given the
// findings and the notices that last or are within NoticeQuiet.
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
		case f.Holds && !lasts && !lately[f.Cause]:
			raised = append(raised, Notice{RaisedAt: now, Kind: f.Kind, Host: f.Host, Words: f.Words, Lasts: true})
		case !f.Over || !lasts:
		case f.Words == "":
			ended = append(ended, notice)
		case !lately[Cause{PartnerRecovered, f.Host}]:
			ended, raised = append(ended, notice), append(raised, Notice{RaisedAt: now, Kind: PartnerRecovered, Host: f.Host, Words: f.Words})
		}
	}
	return raised, ended
}

// MessageOf puts any number of notices into one short message.
func MessageOf(notices []Notice) string {
	if len(notices) == 1 {
		return "Stargazer: " + notices[0].Words
	}
	sorted := slices.Clone(notices)
	slices.SortStableFunc(sorted, func(a, b Notice) int {
		return cmp.Or(a.RaisedAt.Compare(b.RaisedAt), slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind))
	})
	lines := []string{fmt.Sprintf("Stargazer has %d notices:", len(sorted))}
	for _, notice := range sorted[:min(len(sorted), messageLines)] {
		lines = append(lines, "• "+notice.Words)
	}
	if more := len(sorted) - messageLines; more > 0 {
		lines = append(lines, fmt.Sprintf("The private front page has these and %d more.", more))
	}
	return strings.Join(lines, "\n")
}
