package notice

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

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
		f := Finding{Cause: Cause{PartnerFails, "a.test"}, Holds: state == 'x', Over: state == '.', Words: "words"}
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
		b.take([]Finding{{Cause: Cause{Kind: CrawlStalls}, Holds: state == 'x', Over: state == '.'}}, someDay.Add(time.Duration(hour)*time.Hour))
	}
	if len(b.all) != 2 || b.all[1].RaisedAt.Sub(b.all[0].RaisedAt) != QuietFor {
		t.Errorf("%+v", b.all)
	}
}

func TestAHundredNoticesAreOneShortMessage(t *testing.T) {
	notices := make([]Notice, 100)
	for i := range notices {
		notices[i] = Notice{Kind: SpamWave, Words: "spam"}
	}
	notices[70] = Notice{Kind: InboxRefuses, Words: "inbox"}
	lines := strings.Split(MessageOf(notices), "\n")
	if len(lines) != messageLines+2 || !strings.Contains(lines[0], "100") || lines[1] != "• inbox" || !strings.Contains(lines[len(lines)-1], "88 more") {
		t.Errorf("%q", lines)
	}
}

func TestTheInboxIsJudgedBesideItsUsualShare(t *testing.T) {
	for name, c := range map[string]struct {
		usual, lately traffic.PartnerDay
		after         time.Duration
		holds, over   bool
	}{
		"40 of 41":                  {lately: traffic.PartnerDay{Received: 1, Refused: 40}, after: time.Hour, holds: true},
		"the same, across midnight": {lately: traffic.PartnerDay{Received: 1, Refused: 40}, after: 24 * time.Hour, holds: true},
		"too few to tell":           {lately: traffic.PartnerDay{Refused: 39}, after: time.Hour},
		"a restart":                 {lately: traffic.PartnerDay{Refused: 500}, after: 3 * time.Minute},
		"it always refuses half":    {usual: traffic.PartnerDay{Received: 900, Refused: 900}, lately: traffic.PartnerDay{Received: 40, Refused: 60}, after: time.Hour, over: true},
		"after a day of outage":     {usual: traffic.PartnerDay{Received: 1, Refused: 45}, lately: traffic.PartnerDay{Refused: 300}, after: time.Hour, holds: true},
		"nothing for a day":         {after: 24 * time.Hour, over: true},
		"near the limit":            {lately: traffic.PartnerDay{Received: 70, Refused: 30}, after: time.Hour},
	} {
		ps := traffic.Partners{At: stargazer.DayOf(someDay).Start().Add(time.Hour)}
		ps.All[traffic.PartnerDays-3], ps.All[traffic.PartnerDays-1] = c.usual, traffic.PartnerDay{Received: 5000}
		_, mark := OfInbox(&ps, stargazer.Promised, InboxMark{})
		if ps.At = ps.At.Add(c.after); c.after >= 24*time.Hour {
			nextDay(&ps.All)
		}
		ps.All[traffic.PartnerDays-1].Add(c.lately)
		if f, _ := OfInbox(&ps, stargazer.Promised, mark); f.Holds != c.holds || f.Over != c.over {
			t.Errorf("%s: %+v", name, f)
		}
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
		if found := OfPartners(&ps, stargazer.Promised, nil); len(found) != want {
			t.Errorf("with %d of 30 sending more, %d waves were found", raised, len(found))
		}
	}
}

func nextDay(t *traffic.Trend) {
	copy(t[:], t[1:])
	t[traffic.PartnerDays-1] = traffic.PartnerDay{}
}

// poisson is exact for small means, and normal for large ones.
func poisson(random *rand.Rand, mean float64) (n int32) {
	if mean > 30 {
		return int32(max(0, mean+math.Sqrt(mean)*random.NormFloat64()))
	}
	for wait := random.ExpFloat64(); wait < mean; wait += random.ExpFloat64() {
		n++
	}
	return n
}

// simulatedPartner sends in proportion to 1/rank, and its days vary by a factor of about 1.6.
type simulatedPartner struct {
	rank              int
	mood              float64
	dead, spams, mute bool
}

const looksADay, troubleDay = 4, 21

func (s *simulatedPartner) quarter(random *rand.Rand, p *traffic.Partner, day int, now time.Time) traffic.PartnerDay {
	troubled, rate := day >= troubleDay, 20_000/float64(s.rank)*s.mood/looksADay
	more := traffic.PartnerDay{Received: poisson(random, rate), Sent: poisson(random, 1+500/float64(s.rank))}
	if troubled && (s.mute || s.dead) {
		more.Received = 0
	}
	today := &p.Trend[traffic.PartnerDays-1]
	more.Accounts = int32(math.Pow(float64(today.Received+more.Received), 0.7))
	if s.spams && (day == troubleDay || day == troubleDay+1) {
		more.Received, more.Accounts = more.Received+poisson(random, 150), today.Accounts+poisson(random, 15)
	}
	var outcomes traffic.Outcomes
	for range more.Sent {
		failed := troubled && s.dead || random.Float64() < 0.03
		if outcomes = outcomes.With(failed); failed {
			more.Failed++
		}
	}
	p.Contact = p.After(traffic.Traffic{}, outcomes, now)
	today.Add(more)
	return more
}

func TestASimulatedMonthFindsEveryTroubleAndLittleElse(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 12))
		ps, world := traffic.Partners{At: stargazer.DayOf(someDay).Start(), List: make([]traffic.Partner, 5000)}, make([]simulatedPartner, 5000)
		for i := range world {
			world[i] = simulatedPartner{rank: i + 1, dead: i >= 4000 && i%40 == 0, spams: i >= 3800 && i%100 == 1, mute: i == 40 || i == 400 || i == 2000}
			ps.List[i].Host = stargazer.Host(fmt.Sprint(i, ".test"))
		}
		var b board
		var mark InboxMark
		for look := range 30 * looksADay {
			if look%looksADay == 0 {
				nextDay(&ps.All)
				for i := range world {
					world[i].mood = math.Exp(0.5 * random.NormFloat64())
					nextDay(&ps.List[i].Trend)
				}
			}
			ps.At = stargazer.DayOf(someDay).Start().Add(time.Duration(look+1)*24*time.Hour/looksADay - time.Minute)
			for i := range world {
				more := world[i].quarter(random, &ps.List[i], look/looksADay, ps.At)
				more.Refused = more.Received / 20
				ps.All[traffic.PartnerDays-1].Add(more)
			}
			var inbox Finding
			inbox, mark = OfInbox(&ps, stargazer.Promised, mark)
			b.take(append(OfPartners(&ps, stargazer.Promised, b.all), inbox), ps.At)
		}
		waves, found := map[stargazer.Host]int{}, map[string]int{}
		for _, notice := range b.all {
			if notice.Kind == SpamWave {
				waves[notice.Host]++
			}
		}
		for i, s := range world {
			switch state := ps.List[i].State(&ps.All, ps.At); {
			case s.dead && state == traffic.FailingPartner:
				found["dead"]++
			case s.mute && state == traffic.SilentPartner:
				found["silent"]++
			case s.spams && waves[ps.List[i].Host] == 1:
				found["spam"]++
			case state != traffic.OKPartner:
				found["misjudged"]++
			}
		}
		falseNotices := len(b.all) - found["spam"]
		t.Logf("seed %d: %v, and %d false notices", seed, found, falseNotices)
		if found["dead"] != 25 || found["spam"] != 12 || found["silent"] != 3 || falseNotices > 4 || found["misjudged"] > 5 {
			t.Errorf("seed %d missed the mark", seed)
		}
	}
}
