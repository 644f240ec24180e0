package traffic_test

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

func TestADayIsPartialOnceMoreThanFiveMinutesAreMissing(t *testing.T) {
	const day, whole = stargazer.Day("2030-01-07"), 24 * time.Hour
	for name, c := range map[string]struct {
		runs    [][2]time.Duration
		passed  time.Duration
		minutes int64
		partial bool
	}{
		"a run beyond both midnights": {[][2]time.Duration{{-time.Hour, 2 * whole}}, 9 * whole, 1440, false},
		"a quick restart":             {[][2]time.Duration{{0, time.Hour - time.Second}, {time.Hour + 20*time.Second, whole}}, whole, 1440, false},
		"five minutes late":           {[][2]time.Duration{{5 * time.Minute, whole}}, whole, 1435, false},
		"six minutes late":            {[][2]time.Duration{{6 * time.Minute, whole}}, whole, 1434, true},
		"two replicas for half a day": {[][2]time.Duration{{whole / 2, whole}, {whole / 2, whole}}, whole, 720, true},
		"replicas that take turns":    {[][2]time.Duration{{whole / 2, whole}, {0, whole / 2}}, whole, 1440, false},
		"today, whole so far":         {[][2]time.Duration{{0, time.Hour}}, time.Hour, 61, false},
		"today, stopped an hour ago":  {[][2]time.Duration{{0, time.Hour}}, 2 * time.Hour, 61, true},
	} {
		var uptime traffic.Uptime
		for _, run := range c.runs {
			uptime = uptime.With(traffic.MinutesOf(day, day.Start().Add(run[0]), day.Start().Add(run[1])))
		}
		if uptime.Counted() != stargazer.CountOf(c.minutes) || uptime.Partial(c.passed) != stargazer.FlagOf(c.partial) {
			t.Errorf("%s: %+v minutes, partial %+v", name, uptime.Counted(), uptime.Partial(c.passed))
		}
	}
}
