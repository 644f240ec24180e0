package notice

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

var someDay = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// board keeps notices as the store does.
type board struct{ all []Notice }

func (b *board) take(findings []Finding, now time.Time) []Notice {
	raised, ended := After(b.all, findings, now)
	for _, over := range ended {
		for i := range b.all {
			b.all[i].Lasts = b.all[i].Lasts && b.all[i] != over
		}
	}
	b.all = append(b.all, raised...)
	return raised
}

func TestACauseIsToldOnceAndItsEndOnce(t *testing.T) {
	var b board
	var told []string
	for hour, state := range "xx?x..x.x.?.xx" { // x holds, a dot is over
		f := Finding{Cause: Cause{PartnerFails, "a.test"}, Holds: state == 'x', Over: state == '.', Ripe: true, Words: "words", Recovery: "well"}
		for _, notice := range b.take([]Finding{f}, someDay.Add(time.Duration(hour)*time.Hour)) {
			told = append(told, fmt.Sprint(hour, " ", notice.Kind))
		}
	}
	if got, want := strings.Join(told, ", "), "0 partner_fails, 4 partner_recovered, 6 partner_fails, 11 partner_recovered, 12 partner_fails"; got != want {
		t.Errorf("told %s", got)
	}
}

func TestACauseWithNoWordOfRecoveryIsQuietForHours(t *testing.T) {
	var b board
	for hour, state := range "x.x.x.x" {
		b.take([]Finding{{Cause: Cause{Kind: CrawlStalls}, Holds: state == 'x', Over: state == '.', Ripe: true, Words: "words"}}, someDay.Add(time.Duration(hour)*time.Hour))
	}
	if len(b.all) != 2 || b.all[1].RaisedAt.Sub(b.all[0].RaisedAt) != QuietFor {
		t.Errorf("%+v", b.all)
	}
}

func TestAHundredNoticesAreOneShortMessage(t *testing.T) {
	notices := make([]Notice, 100)
	for i := range notices {
		notices[i] = Notice{Kind: SpamWave, Words: strings.Repeat("spam ", 70)}
	}
	notices[70] = Notice{Kind: InboxRefuses, Words: "inbox"}
	lines := strings.Split(MessageOf(notices), "\n")
	if len(MessageOf(notices)) > 2000 || len(lines) != 8 || !strings.Contains(lines[0], "100") || lines[1] != "• inbox" || !strings.Contains(lines[7], "94 more") {
		t.Errorf("%q", lines)
	}
}

func stateOf(ps *traffic.Partners) State {
	return State{Partners: ps, Schedule: stargazer.Promised, Counting: true, Tapping: true, Running: time.Hour}
}

func TestTheInboxIsJudgedBesideItsUsualShare(t *testing.T) {
	const minute = " "
	many := strings.Repeat
	for name, c := range map[string]struct {
		usual traffic.PartnerDay
		story string // r is received; a letter from a to c is refused, from that sender
		want  string
	}{
		"every delivery":                  {story: "r" + many("abc", 4) + many(minute, 10), want: "every delivery, told"},
		"a restart":                       {story: many("abc", 50) + minute, want: "every delivery"},
		"it is over at once":              {story: many(many("abc", 10)+minute, 30) + "rrr"},
		"and a second outage shows":       {story: many(many("abc", 10)+minute, 30) + "rrr" + many("abc", 4), want: "every delivery"},
		"a stranger's retries":            {story: many("a"+minute, 17)},
		"all of one sender's":             {story: many("a", 40), want: "every delivery"},
		"two in three":                    {story: many(many("abr", 2)+minute, 12), want: "48 of 72, told"},
		"two in three, and then all well": {story: many(many("abr", 2)+minute, 10) + many("r", 40)},
		"it always refuses half":          {usual: traffic.PartnerDay{Received: 900, Refused: 900}, story: many(many("abr", 2)+minute, 12) + many("abc", 4)},
		"after a day of outage":           {usual: traffic.PartnerDay{Received: 1, Refused: 45}, story: many("abc", 14), want: "every delivery"},
		"near the limit":                  {story: many("arrarrarrr"+minute, 12)},
	} {
		s := newStage()
		s.All[traffic.PartnerDays-3] = c.usual
		for _, step := range c.story {
			switch step {
			case ' ':
				s.At = s.At.Add(time.Minute)
			case 'r':
				s.deliver(traffic.Outcome{Inbound: true})
			default:
				s.deliver(traffic.Outcome{Host: stargazer.Host(step), Inbound: true, Failure: traffic.ServerError})
			}
		}
		var got string
		if f := stateOf(&s.Partners).ofInbox(); f.Holds {
			got = regexp.MustCompile(`every delivery|\d+ of \d+`).FindString(f.Words) + map[bool]string{true: ", told"}[f.Ripe]
			expect.Contains(t, name, f.Words+f.Advice, "server error (5xx)", "--tap-upstream")
		}
		expect.Equal(t, name, got, c.want)
	}
}

func TestAPauseIsUnusualByWhatUsuallyComesAndStaysSoUntilItEnds(t *testing.T) {
	for name, c := range map[string]struct {
		days  []int32 // the last is that of the last delivery
		limit time.Duration
	}{
		"a busy server":              {[]int32{9000, 12_000, 10_000, 40}, time.Hour},
		"its first day":              {[]int32{9000}, time.Hour},
		"some hundreds a day":        {[]int32{400, 900, 600, 100}, 12 * time.Hour},
		"a handful a day":            {[]int32{4, 8, 6, 6, 1}, 48 * time.Hour},
		"a quiet one paused before":  {[]int32{50, 0, 0, 50, 1}, 96 * time.Hour},
		"a busy one was down before": {[]int32{5000, 30, 0, 0, 5000, 5000, 5000, 1}, time.Hour},
		"little has ever come":       {[]int32{3, 5}, 14 * oneDay},
	} {
		s := newStage()
		for i, received := range c.days {
			s.All[traffic.PartnerDays-len(c.days)+i].Received = received
		}
		s.At, s.Inbox.LastReceived = someDay, someDay
		var b board
		for pause := time.Hour; pause < 40*oneDay; pause += time.Hour {
			if s.At = someDay.Add(pause); pause%oneDay == 0 {
				nextDay(&s.All)
			}
			f := stateOf(&s.Partners).ofPause()
			if b.take([]Finding{f}, s.At); f.Holds != (pause > c.limit) {
				t.Fatalf("%s, after %v: %+v", name, pause, f)
			}
		}
		s.deliver(traffic.Outcome{Inbound: true})
		b.take([]Finding{stateOf(&s.Partners).ofPause()}, s.At)
		expect.Equal(t, name+": notices, and whether the first lasts", fmt.Sprint(len(b.all), b.all[0].Lasts), "1 false")
	}
}

func TestWhenEveryoneSendsMoreItIsNoWave(t *testing.T) {
	for raised, want := range map[int]int{1: 1, 12: 12, 30: 0} {
		ps := traffic.Partners{At: someDay, List: make([]traffic.Partner, 30)}
		for i := range ps.List {
			var trend traffic.Trend
			for day := range traffic.PartnerDays {
				trend[day] = traffic.PartnerDay{Received: 50, Accounts: 5}
				ps.All[day].Received += 50
			}
			ps.List[i].Trend = trend
			if ps.List[i].Host = stargazer.Host(fmt.Sprint(i, ".test")); i < raised {
				ps.List[i].Trend[traffic.PartnerDays-1] = traffic.PartnerDay{Received: 1500, Accounts: 200}
			}
		}
		if found := stateOf(&ps).ofPartners(nil, nil); len(found) != want {
			t.Errorf("with %d of 30 sending more, %d waves were found", raised, len(found))
		}
	}
}
