package notice

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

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
	var latest traffic.Latest
	for range more.Sent {
		var outcome traffic.Outcome
		if troubled && s.dead || random.Float64() < 0.03 {
			outcome.Failure = traffic.NoAnswer
			more.Failed++
		}
		latest = latest.With(outcome)
	}
	if more.Received > 0 {
		latest = latest.With(traffic.Outcome{Inbound: true})
	}
	p.Contact = p.After(traffic.Traffic{Sent: stargazer.Counts[traffic.ActivityType]{"Create": int64(more.Sent - more.Failed)}}, latest, now)
	today.Add(more)
	return more
}

func TestASimulatedMonthFindsEveryTroubleAndRaisesNoFalseNotice(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 12))
		ps, world := traffic.Partners{At: stargazer.DayOf(someDay).Start(), List: make([]traffic.Partner, 5000)}, make([]simulatedPartner, 5000)
		for i := range world {
			world[i] = simulatedPartner{rank: i + 1, dead: i >= 4000 && i%40 == 0, spams: i >= 3800 && i%100 == 1, mute: i == 40 || i == 400 || i == 2000}
			ps.List[i].Host = stargazer.Host(fmt.Sprint(i, ".test"))
		}
		var b board
		for look := range 30 * looksADay {
			if look%looksADay == 0 {
				nextDay(&ps.All)
				for i := range world {
					world[i].mood = math.Exp(0.5 * random.NormFloat64())
					nextDay(&ps.List[i].Trend)
				}
			}
			ps.At = stargazer.DayOf(someDay).Start().Add(time.Duration(look+1)*24*time.Hour/looksADay - time.Minute)
			var quarter traffic.PartnerDay
			for i := range world {
				more := world[i].quarter(random, &ps.List[i], look/looksADay, ps.At)
				more.Refused = more.Received / 20
				quarter.Add(more)
			}
			ps.All[traffic.PartnerDays-1].Add(quarter)
			ps.Inbox = ps.Inbox.After(traffic.Tally{
				Traffic: map[stargazer.Host]*traffic.Traffic{"": {Received: stargazer.Counts[traffic.ActivityType]{"Create": int64(quarter.Received)}}},
				Refused: map[stargazer.Host]stargazer.Counts[traffic.Failure]{"": {traffic.Refused: int64(quarter.Refused)}}, Inbound: traffic.Latest{{Inbound: true}},
			}, ps.At, Patience(stargazer.Promised))
			b.take(stateOf(&ps).Findings(b.all), ps.At)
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
		if found["dead"] != 25 || found["spam"] != 12 || found["silent"] != 3 || falseNotices > 0 || found["misjudged"] > 5 {
			t.Errorf("seed %d missed the mark", seed)
		}
	}
}

// stage keeps partners as the store does, one delivery at a time.
type stage struct{ traffic.Partners }

func newStage() *stage { return &stage{traffic.Partners{At: someDay}} }

func (s *stage) deliver(o traffic.Outcome) {
	var exchanged traffic.Traffic
	var day traffic.PartnerDay
	tally := traffic.Tally{Traffic: map[stargazer.Host]*traffic.Traffic{o.Host: &exchanged}, Inbound: traffic.Latest{o}}
	switch {
	case !o.Inbound:
		if day.Sent, exchanged.Sent = 1, (stargazer.Counts[traffic.ActivityType]{"Create": 1}); o.Failure != "" {
			day.Failed, exchanged.Failed = 1, stargazer.Counts[traffic.Failure]{o.Failure: 1}
		}
	case o.Failure == "":
		day.Received, exchanged.Received = 1, stargazer.Counts[traffic.ActivityType]{"Create": 1}
	default:
		day.Refused, tally.Refused = 1, map[stargazer.Host]stargazer.Counts[traffic.Failure]{o.Host: {o.Failure: 1}}
	}
	if s.All[traffic.PartnerDays-1].Add(day); o.Inbound {
		s.Inbox = s.Inbox.After(tally, s.At, Patience(stargazer.Promised))
	}
	if i := slices.IndexFunc(s.List, func(p traffic.Partner) bool { return p.Host == o.Host }); i >= 0 {
		s.List[i].Contact = s.List[i].After(exchanged, traffic.Latest{o}, s.At)
		s.List[i].Trend[traffic.PartnerDays-1].Add(day)
	}
}

// attempt is a delivery on a one-person server. It is retried as Mastodon would.
type attempt struct {
	traffic.Outcome               // its failure, if it has one of its own
	due             time.Duration // since the month began
	made            int
	passing         bool // its failure is gone at the first retry
}

const oneDay = 24 * time.Hour

// The troubles of the one-person server's month.
var smallTroubles = []struct {
	Cause
	from, until time.Duration
	inbound     bool
	failure     traffic.Failure
}{
	{Cause{PartnerFails, "1.test"}, 10 * oneDay, 30 * oneDay, false, traffic.NoAnswer},
	{Cause{PartnerFails, "2.test"}, 10 * oneDay, 30 * oneDay, false, traffic.Refused},
	{Cause{PartnerRefused, "3.test"}, 10 * oneDay, 30 * oneDay, true, traffic.Refused},
	{Cause{Kind: InboxRefuses}, 8 * oneDay, 9*oneDay + 12*time.Hour, true, traffic.ServerError},
	{Cause{Kind: NothingArrives}, 24 * oneDay, 30 * oneDay, true, ""},
}

// smallMonth draws six deliveries a day each way, by daylight, with partners whose shares fall off by rank. Now and then one fails
// for a moment, an account has been deleted, a partner cannot read one activity, or a stranger's is refused.
func smallMonth(random *rand.Rand) (attempts []attempt) {
	ranks := rand.NewZipf(random, 1.05, 2, 29)
	for day := range 30 {
		for i := range poisson(random, 12*math.Exp(0.3*random.NormFloat64())) {
			a := attempt{Outcome: traffic.Outcome{Host: stargazer.Host(fmt.Sprint(ranks.Uint64(), ".test")), Inbound: i%2 == 0}}
			switch a.due = time.Duration(day)*oneDay + 7*time.Hour + time.Duration(random.Int64N(int64(16*time.Hour))); random.IntN(100) {
			case 0, 1, 2:
				a.Failure, a.passing = traffic.NoAnswer, true
			case 3:
				a.Failure = traffic.InboxGone
			}
			attempts = append(attempts, a)
		}
	}
	return append(attempts,
		attempt{Outcome: traffic.Outcome{Host: "0.test", Failure: traffic.ServerError}, due: 3 * oneDay},
		attempt{Outcome: traffic.Outcome{Host: "stranger.test", Inbound: true, Failure: traffic.Refused}, due: 16 * oneDay})
}

// outcomeAt returns how an attempt ends, and whether it reaches us at all.
func (a attempt) outcomeAt(now time.Duration) (outcome traffic.Outcome, arrives bool) {
	if outcome = a.Outcome; a.passing && a.made > 0 {
		outcome.Failure = ""
	}
	for _, trouble := range smallTroubles {
		switch mine := trouble.Host == a.Host || trouble.Host == ""; {
		case !mine || now < trouble.from || now >= trouble.until:
		case trouble.failure == traffic.NoAnswer && a.Inbound, trouble.failure == "" && a.Inbound:
			return outcome, false
		case trouble.inbound == a.Inbound:
			outcome.Failure = trouble.failure
		}
	}
	return outcome, true
}

func noticesOfASmallMonth(seed uint64) []Notice {
	s, waiting := newStage(), smallMonth(rand.New(rand.NewPCG(seed, 30)))
	for i := range 30 {
		s.List = append(s.List, traffic.Partner{Contact: traffic.Contact{Host: stargazer.Host(fmt.Sprint(i, ".test"))}})
	}
	var b board
	for now := time.Duration(0); now < 30*oneDay; now += time.Minute {
		if s.At = someDay.Add(now); now%oneDay == 0 {
			nextDay(&s.All)
			for i := range s.List {
				nextDay(&s.List[i].Trend)
			}
		}
		for i := range waiting {
			if a := &waiting[i]; a.due <= now {
				outcome, arrives := a.outcomeAt(now)
				if arrives {
					s.deliver(outcome)
				}
				final := !arrives || outcome.Failure == "" || outcome.Failure == traffic.InboxGone || outcome.Failure == traffic.Refused && !a.Inbound
				if a.due, a.made = now+time.Duration(15+math.Pow(float64(a.made), 4))*time.Second, a.made+1; final || a.made == 17 {
					a.due = math.MaxInt64
				}
			}
		}
		if now%(20*time.Minute) == 0 {
			b.take(stateOf(s.AsOf(s.At)).Findings(b.all), s.At)
		}
	}
	return b.all
}

var smallSeeds = flag.Uint64("small.seeds", 3, "how many months of a one-person server to simulate")

func TestASimulatedMonthOfAOnePersonServer(t *testing.T) {
	for seed := range *smallSeeds {
		notices := noticesOfASmallMonth(seed)
		for _, trouble := range smallTroubles {
			isOf := func(n Notice) bool {
				return n.Cause() == trouble.Cause && n.RaisedAt.After(someDay.Add(trouble.from)) && n.RaisedAt.Before(someDay.Add(trouble.until))
			}
			i := slices.IndexFunc(notices, isOf)
			if i < 0 {
				t.Errorf("seed %d misses %v", seed, trouble.Cause)
				continue
			}
			t.Logf("seed %d finds %v after %.1f days", seed, trouble.Cause, notices[i].RaisedAt.Sub(someDay.Add(trouble.from)).Hours()/24)
			notices = slices.Delete(notices, i, i+1)
		}
		for _, notice := range notices {
			t.Errorf("seed %d raises a false notice on %s: %s", seed, when(notice.RaisedAt), notice.Words)
		}
	}
}
