package stargazer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// NoticeKind is what a notice is about.
type NoticeKind string

// The kinds of notice, most pressing first.
const (
	InboxRefuses     NoticeKind = "inbox_refuses"
	ClockBehind      NoticeKind = "clock_behind"
	CrawlStalls      NoticeKind = "crawl_stalls"
	PartnerFails     NoticeKind = "partner_fails"
	SpamWave         NoticeKind = "spam_wave"
	TotalMoves       NoticeKind = "total_moves"
	PartnerRecovered NoticeKind = "partner_recovered"
)

var noticeOrder = []NoticeKind{InboxRefuses, ClockBehind, CrawlStalls, PartnerFails, SpamWave, TotalMoves, PartnerRecovered}

const (
	// NoticeQuiet is how long after a notice the same one is not raised again, so that
	// a cause that comes and goes is not told each time.
	NoticeQuiet = 6 * time.Hour
	// NoticeFresh is how long a notice is worth sending.
	NoticeFresh = 24 * time.Hour
	// messageLines is how many notices one message spells out.
	messageLines = 12
)

// Notice is something that the admin should know. It is never public.
type Notice struct {
	RaisedAt time.Time
	Kind     NoticeKind
	Host     Host // empty unless it is about one server
	Words    string
	Lasts    bool // its cause has not ended
	Posted   bool // to the webhook
}

// Cause is what a notice is raised for, once.
type Cause struct {
	Kind NoticeKind
	Host Host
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

// NoticesAfter returns the notices to raise and those that end, given the
// findings and the notices that last or are within NoticeQuiet.
func NoticesAfter(standing []Notice, findings []Finding, now time.Time) (raised, ended []Notice) {
	lasting, lately := map[Cause]Notice{}, map[Cause]bool{}
	for _, notice := range standing {
		if notice.Lasts {
			lasting[notice.Cause()] = notice
		}
		// A partner's relapse is always told, and its second recovery waits, so that good news is never stale.
		if now.Sub(notice.RaisedAt) < NoticeQuiet && notice.Kind != PartnerFails {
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
		return cmp.Or(a.RaisedAt.Compare(b.RaisedAt), slices.Index(noticeOrder, a.Kind)-slices.Index(noticeOrder, b.Kind))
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
