package traffic

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

var someDay = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// after plays a story. A dot is a delivery that we made, x one with no answer, g a 410 and b a 403. An r is one that
// we received, and n one that we refused. A digit lets 10 to that power of seconds pass.
func after(story string) (c Contact, now time.Time) {
	now = someDay
	for _, step := range story {
		outcome := Outcome{Inbound: step == 'r' || step == 'n', Failure: map[rune]Failure{'x': NoAnswer, 'g': InboxGone, 'b': Refused, 'n': Refused}[step]}
		switch {
		case unicode.IsDigit(step):
			now = now.Add(time.Duration(math.Pow10(int(step-'0'))) * time.Second)
		case step == 'r':
			c = c.After(Traffic{Received: stargazer.Counts[ActivityType]{"Like": 1}}, Latest{outcome}, now)
		case step == '.':
			c = c.After(Traffic{Sent: stargazer.Counts[ActivityType]{"Like": 1}}, Latest{outcome}, now)
		default:
			c = c.After(Traffic{}, Latest{outcome}, now)
		}
	}
	return c.At(now), now
}

func TestAPartnersStateAndItsCause(t *testing.T) {
	many := func(step string, n int) string { return strings.Repeat(step, n) }
	for name, c := range map[string]struct{ story, want string }{
		"one failure":                          {"x", ""},
		"three at once":                        {"xxx", "failing no_answer"},
		"a deleted account":                    {"rgggg", ""},
		"a server that has closed":             {"r6gggg", "failing gone"},
		"the retries of one delivery":          {"x1x2x2x3x3x3x4x4x4x4x4x4x4x4x5x5x", ""},
		"those of two":                         {many("xx4", 9), "failing no_answer"},
		"retries to a server that still sends": {"xr" + many("x", 15), ""},
		"a block by a server that still sends": {"brbbbb", "failing refused"},
		"half of the last ten":                 {many(".", 10) + "xxxxx", ""},
		"most of the last ten":                 {many(".", 10) + "bxxxxx", "failing no_answer"},
		"rare deliveries that all fail":        {many(".", 10) + "5b55b55b", "failing refused"},
		"two successes":                        {many("x", 20) + "..", "failing no_answer"},
		"every second one succeeds":            {many("x", 6) + many(".x", 9), "failing no_answer"},
		"two in three succeed":                 {many("x", 12) + many("..x", 5), ""},
		"three successes":                      {many("x", 20) + "...", ""},
		"one failure after those":              {many("x", 20) + "...x", ""},
		"one success, and a calm hour":         {many("x", 20) + ".4", ""},
		"we refuse all that it sends":          {"r5nnnn", "refused refused"},
		"we refuse one delivery and its retry": {"rn2n3n3n", ""},
		"we accept it again":                   {"nnnnr", ""},
		"it has not tried for a week":          {"rnnnn6", ""},
	} {
		contact, now := after(c.story)
		p, got := Partner{Contact: contact}, ""
		if state := p.State(&Trend{}, now); state != OKPartner && state != NewPartner {
			_, cause := p.Trouble(state)
			got = string(state) + " " + string(cause)
		}
		expect.Equal(t, name, got, c.want)
	}
}

func TestNamesThatLeadToOneServerAreOnePartner(t *testing.T) {
	for name, c := range map[string]struct {
		links map[stargazer.Host]Link
		want  string
	}{
		"a redirect":                          {map[stargazer.Host]Link{"a.test": {To: "b.test"}}, "b.test[a.test] c.test[]"},
		"a claim to a name with no inbox":     {map[stargazer.Host]Link{"a.test": {To: "b.test", Claimed: true}}, "b.test[a.test] c.test[]"},
		"a claim to another server":           {map[stargazer.Host]Link{"c.test": {To: "b.test", Claimed: true}}, "a.test[] b.test[] c.test[]"},
		"a failing inbox leads to a stranger": {map[stargazer.Host]Link{"b.test": {To: "c.test"}}, "a.test[] b.test[] c.test[]"},
		"both lead to a third name":           {map[stargazer.Host]Link{"a.test": {To: "x.b.test", ToServer: true}, "b.test": {To: "x.b.test", ToServer: true}}, "c.test[] x.b.test[a.test b.test]"},
		"both are parked":                     {map[stargazer.Host]Link{"a.test": {To: "x.test"}, "b.test": {To: "x.test"}}, "a.test[] b.test[] c.test[]"},
		"a loop":                              {map[stargazer.Host]Link{"a.test": {To: "b.test"}, "b.test": {To: "a.test"}}, "b.test[a.test] c.test[]"},
	} {
		list := make([]Partner, 3)
		for i, story := range []string{"r", "bbbb", "."} {
			list[i].Contact, _ = after(story)
			list[i].Host, list[i].Trend[PartnerDays-1] = stargazer.Host(string(rune('a'+i))+".test"), []PartnerDay{{Received: 1}, {Sent: 4, Failed: 4}, {Sent: 1}}[i]
		}
		var got []string
		for _, p := range Joined(list, c.links) {
			if got = append(got, fmt.Sprintf("%s%v", p.Host, p.OtherNames)); len(p.OtherNames) > 0 {
				expect.Equal(t, name, fmt.Sprint(p.Trend.Today(), p.State(&Trend{}, someDay), p.LastReceived.IsZero()), "{1 0 4 4 0}failingfalse")
			}
		}
		expect.Equal(t, name, strings.Join(got, " "), c.want)
	}
}

func trendOf(days string) (trend Trend) {
	for i, day := range days {
		if day == '#' {
			trend[PartnerDays-len(days)+i].Received = 5
		}
	}
	return trend
}

func TestAPartnerIsSilentWhenItsPauseIsOutOfTheOrdinary(t *testing.T) {
	always := strings.Repeat("#", PartnerDays)
	for name, c := range map[string]struct {
		own, all string // the last day is today
		want     PartnerState
	}{
		"daily, then three days of nothing": {"##########....", always, SilentPartner},
		"one day of nothing":                {"####################..", always, OKPartner},
		"it sent today":                     {"##########.....#", always, OKPartner},
		"it often pauses":                   {"#..#...#.#....#..#......", always, OKPartner},
		"it hardly sent":                    {"###..........", always, OKPartner},
		"the pause was our own outage":      {"##########....", "##########...#", OKPartner},
	} {
		p, all := partnerWith(trendOf(c.own)), trendOf(c.all)
		if got := p.State(&all, someDay); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
	fresh := Partner{Contact: Contact{FirstSeen: someDay.AddDate(0, 0, -6)}}
	if fresh.State(&Trend{}, someDay) != NewPartner || fresh.State(&Trend{}, someDay.AddDate(0, 0, 1)) != OKPartner {
		t.Error("a partner should be new for seven days")
	}
	if fresh.FailingSince = someDay; fresh.State(&Trend{}, someDay) != FailingPartner {
		t.Error("failing should go before new")
	}
}

func TestAPartnerStaysSilentAfterItsHabitsHaveLeftTheTrend(t *testing.T) {
	all, heard := trendOf(strings.Repeat("#", PartnerDays)), Traffic{Received: stargazer.Counts[ActivityType]{"Like": 1}}
	for every, want := range map[int]PartnerState{1: SilentPartner, 20: OKPartner} {
		var p Partner
		for day := -200; day < -40; day += every {
			p.Contact = p.After(heard, nil, someDay.AddDate(0, 0, day)).After(heard, nil, someDay.AddDate(0, 0, day))
		}
		if got := p.State(&all, someDay); got != want || int(p.DaysHeard) != 160/every {
			t.Errorf("heard every %d days, on %d in all: %s", every, p.DaysHeard, got)
		}
	}
}

func partnerWith(trend Trend) Partner {
	return Partner{Trend: trend}
}
