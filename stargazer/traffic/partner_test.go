package traffic

import (
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

var someDay = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

func TestAPartnerFailsWhileMostRecentDeliveriesDo(t *testing.T) {
	for deliveries, failing := range map[string]bool{ // oldest first, with x for a failure
		"": false, "x": true, ".x": false, ".xx": true, "..........xxxxx": false, "..........xxxxxx": true,
		"xxxxxxxxxxxxxxxxxxxx..": true, "xxxxxxxxxxxxxxxxxxxx...": false, "xxxxxxxxxx....x.x...x": false,
	} {
		for split := range len(deliveries) + 1 {
			var parts [2]Outcomes
			for i, delivery := range deliveries {
				part := &parts[min(i/max(split, 1), 1)]
				*part = part.With(delivery == 'x')
			}
			if c := (Contact{}).After(Traffic{}, parts[0], someDay).After(Traffic{}, parts[1], someDay); c.FailingSince.IsZero() == failing {
				t.Errorf("%q, stored in two parts at %d: failing since %s", deliveries, split, c.FailingSince)
			}
		}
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
			p.Contact = p.After(heard, 0, someDay.AddDate(0, 0, day)).After(heard, 0, someDay.AddDate(0, 0, day))
		}
		if got := p.State(&all, someDay); got != want || int(p.DaysHeard) != 160/every {
			t.Errorf("heard every %d days, on %d in all: %s", every, p.DaysHeard, got)
		}
	}
}

func partnerWith(trend Trend) Partner {
	return Partner{Trend: trend}
}
