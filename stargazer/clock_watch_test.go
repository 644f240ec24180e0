package stargazer_test

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

func TestTheThreeCasesOfAWrongClock(t *testing.T) {
	const minute, hour, year = time.Minute, time.Hour, 365 * 24 * time.Hour
	latest := time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)
	// A reading is taken so long after the start, and both clocks count from the latest stored time.
	type reading struct{ ran, clock time.Duration }
	for name, c := range map[string]struct {
		readings []reading
		now      time.Duration
		state    stargazer.ClockState
		settled  bool
	}{
		"a quick restart":             {readings: []reading{{0, 3 * minute}}, now: 3 * minute},
		"a long stop":                 {readings: []reading{{0, 4 * minute}, {119 * time.Second, 6 * minute}}, state: stargazer.ClockState{Jumped: true}},
		"two minutes after it":        {readings: []reading{{0, year}, {2 * minute, year + 2*minute}}, now: year + 2*minute},
		"a step of a minute":          {readings: []reading{{0, 0}, {minute, 2 * minute}}, now: 2 * minute},
		"a jump":                      {readings: []reading{{0, 0}, {minute, 2*minute + time.Second}}, now: minute, state: stargazer.ClockState{Jumped: true}},
		"a jump that is corrected":    {readings: []reading{{0, 0}, {minute, year}, {2 * minute, 2 * minute}}, now: 2 * minute},
		"a second jump waits again":   {readings: []reading{{0, hour}, {minute, year}, {2 * minute, year + minute}}, state: stargazer.ClockState{Jumped: true}},
		"behind, however long":        {readings: []reading{{0, -year}, {24 * hour, 24*hour - year}}, state: stargazer.ClockState{Behind: year - 24*hour}},
		"behind, and caught up":       {readings: []reading{{0, -minute}, {minute, 0}}},
		"set back, and set right":     {readings: []reading{{0, 0}, {minute, -year}, {2 * hour, 2 * hour}}, now: 2 * hour},
		"set right after a cold boot": {readings: []reading{{0, -year}, {minute, 8 * hour}, {3 * minute, 8*hour + 2*minute}}, now: 8*hour + 2*minute},
		"an hour of steady running":   {readings: []reading{{0, 0}, {hour, hour}}, now: hour, settled: true},
		"an hour with a jump in it":   {readings: []reading{{0, 0}, {minute, year}, {hour, year + hour - minute}}, now: year + hour - minute},
	} {
		var w stargazer.ClockWatch
		var ran time.Duration
		for _, r := range c.readings {
			w, ran = w.ReadBeside(latest, latest.Add(r.clock), r.ran), r.ran
		}
		if got := w.Now(ran).Sub(latest); got != c.now || w.ClockState != c.state || w.Settled() != c.settled {
			t.Errorf("%s: our time is %s past the stored one, with %+v; settled: %t", name, got, w.ClockState, w.Settled())
		}
	}
}
