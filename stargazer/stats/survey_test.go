package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

var someDay = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

func TestTheIntervalHoldsTheTruthNineteenTimesInTwenty(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	hitsAmong := func(n int64, share float64) (hits float64) {
		for range n {
			if random.Float64() < share {
				hits++
			}
		}
		return hits
	}
	for _, c := range []struct {
		sample, rest int64
		share        float64
	}{{100, 2000, 0.2}, {300, 100, 0.5}, {200, 3000, 0.01}} {
		held := 0
		for range 500 {
			got, truth := AmongRest(hitsAmong(c.sample, c.share), c.sample, c.rest), hitsAmong(c.rest, c.share)
			if got.Low <= truth && truth <= got.High {
				held++
			}
		}
		if held < 460 || held > 495 {
			t.Errorf("%+v: held %d times in 500", c, held)
		}
	}
}

func upServers(n int, software, version string, activity int64) (servers []stargazer.Server) {
	for i := range n {
		servers = append(servers, stargazer.Server{
			Host: stargazer.Host(fmt.Sprint(software, version, activity, "-", i)), Status: stargazer.Up, FirstSeen: someDay, DescribedAt: someDay,
			Description: stargazer.Description{Software: software, Version: version, MonthlyActive: stargazer.CountOf(activity)},
		})
	}
	return servers
}

func TestWhenThereIsAnEstimate(t *testing.T) {
	counted := upServers(100, "mastodon", "", 1)
	sampled := Stratum{Undrawn: 1000, Sample: 100, Servers: 21, Of: stargazer.Counts[string]{"mastodon": 20, "janesblog": 1}}
	for name, c := range map[string]struct {
		strata []Stratum
		want   float64 // 0 for none
	}{
		"all names were visited":          {nil, 100},
		"few wait":                        {[]Stratum{{Undrawn: 5}}, 100},
		"the sample is too small":         {[]Stratum{{Undrawn: 1000, Sample: 99, Servers: 20}}, 0},
		"it is large enough":              {[]Stratum{sampled}, 310},
		"many seeds wait beside a sample": {[]Stratum{sampled, {Undrawn: 500}}, 0},
	} {
		survey := SurveyOf(c.strata, someDay)
		if got := survey.Estimates(slices.Values(counted), someDay); got.Servers.Estimate != c.want || got.Enough != (c.want > 0) {
			t.Errorf("%s: %+v", name, got.Servers)
		}
		if _, stored := survey.Software["janesblog"]; stored {
			t.Errorf("%s: a rare program's name is stored", name)
		}
	}
	later := upServers(30, "mastodon", "new", 1)
	for i := range later {
		later[i].FirstSeen = someDay.Add(1)
	}
	if got := SurveyOf([]Stratum{sampled}, someDay).Estimates(slices.Values(append(counted, later...)), someDay); got.Servers.Estimate != 310 {
		t.Errorf("servers found after the survey are counted twice: %+v", got.Servers)
	}
}

func TestNamesThatCameAfterTheSampleAreNotJudgedByIt(t *testing.T) {
	drawn := []DrawnName{{Lot: 1}, {Lot: 5, Server: upServers(1, "a", "", 1)[0]}, {Lot: 7, Chance: 0.25}, {Lot: 20, Chance: 1}}
	if got := (Stratum{}).WithSample(drawn, 10, someDay); got.Sample != 3 || got.Servers != 1.25 || got.Of["a"] != 1 {
		t.Errorf("%+v", got)
	}
}

func TestARecentShareRestsOnRandomReadingsAndTheLargest(t *testing.T) {
	fresh, stale := slices.Concat(upServers(40, "a", "new", 1), upServers(60, "a", "old", 1)), upServers(2900, "a", "old", 2)
	servers := slices.Concat(upServers(queue.LargeServers, "a", "new", 50), fresh, stale)
	var atRandom []stargazer.Host
	for _, s := range fresh {
		atRandom = append(atRandom, s.Host)
	}
	byVersion := func(s stargazer.Server) (string, string) { return s.Version, "" }
	shares := RecentOf(slices.Values(servers), atRandom, stargazer.Promised, someDay).Shares(slices.Values(servers), byVersion)
	if got := shares.Of("new"); !shares.Enough() || math.Abs(got.Estimate-0.55) > 1e-9 || got.Low < 0.47 || got.Low > 0.5 || got.High < 0.6 || got.High > 0.64 {
		t.Errorf("%+v", got)
	}
	if RecentOf(slices.Values(servers), atRandom[:LeastRecentSample-1], stargazer.Promised, someDay).Shares(slices.Values(servers), byVersion).Enough() {
		t.Error("too few readings are taken for enough")
	}
}
