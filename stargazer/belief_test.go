package stargazer_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/stargazer"
)

const clockDay, clockYear = 24 * time.Hour, 365 * 24 * time.Hour

var clockStart = time.Date(2030, 1, 7, 23, 7, 0, 0, time.UTC)

// replicas share a stored belief and a wall clock. Replicas 0 and 1 are on one machine, and 2 on another.
type replicas struct {
	stored        stargazer.Belief
	own           [3]stargazer.Belief
	passed, wrong time.Duration
}

func (r *replicas) read(i int) stargazer.Belief {
	steady := stargazer.Steady{Boot: fmt.Sprint(i / 2), Elapsed: r.passed + time.Duration(i/2)*clockDay}
	r.stored = r.stored.Follow(r.own[i], clockStart.Add(r.passed+r.wrong), steady).Settle()
	r.own[i] = r.stored
	return r.stored
}

func someJump(t *rapid.T) time.Duration {
	return rapid.SampledFrom([]time.Duration{2 * time.Second, time.Minute, time.Hour, clockYear, -time.Hour, -30 * clockYear}).Draw(t, "jump")
}

func TestJumpsThatAreSoonCorrectedNeverMoveTheTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r replicas
		for i := range r.own {
			r.read(i)
		}
		for range 20 {
			r.wrong = someJump(t)
			for range rapid.IntRange(0, 28).Draw(t, "readings") {
				r.passed += time.Duration(rapid.IntRange(0, 60).Draw(t, "seconds")) * time.Second
				i := rapid.IntRange(0, 2).Draw(t, "replica")
				if r.own[i].Steady.Boot == r.stored.Steady.Boot && rapid.Bool().Draw(t, "restart") {
					r.own[i] = stargazer.Belief{}
				}
				if got := r.read(i); !got.Time.Equal(clockStart.Add(r.passed)) || got.Offset != r.wrong {
					t.Fatalf("after %s, with the clock off by %s: %+v", r.passed, r.wrong, got)
				}
			}
			if r.wrong = 0; r.read(0).Offset != 0 {
				t.Fatal("a corrected clock is still in doubt")
			}
		}
	})
}

func TestAJumpThatLastsIsBelievedOnceByAllReplicas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var r replicas
		for i := range r.own {
			r.read(i)
		}
		r.wrong = someJump(t)
		for r.read(0); r.passed < 2*stargazer.ClockProbation; {
			r.passed += time.Minute
			want := r.wrong
			if r.passed < stargazer.ClockProbation {
				want = 0
			}
			if got := r.read(rapid.IntRange(0, 2).Draw(t, "replica")); got.Stepped != want || !got.Time.Equal(clockStart.Add(r.passed+want)) {
				t.Fatalf("after %s, with the clock off by %s: %+v", r.passed, r.wrong, got)
			}
		}
	})
}

func TestAReplicaThatCannotTellTheTimeHoldsItsVisitsUntilAnotherTellsIt(t *testing.T) {
	var r replicas
	r.read(0)
	r.passed, r.wrong = 40*time.Second, clockYear
	if got := r.read(2); !got.Time.Equal(clockStart) || !got.Guessed {
		t.Fatalf("the newcomer believes %+v", got)
	}
	for _, i := range []int{0, 2} {
		r.passed += time.Second
		if got := r.read(i); !got.Time.Equal(clockStart.Add(r.passed)) || got.Guessed {
			t.Errorf("replica %d believes %+v", i, got)
		}
	}
}

func TestVisitsWaitOnlyForADoubtThatCouldHarmThem(t *testing.T) {
	for name, c := range map[string]struct {
		belief  stargazer.Belief
		machine time.Duration
		want    bool
	}{
		"no doubt":                         {},
		"a step of seconds":                {belief: stargazer.Belief{Offset: 5 * time.Second}},
		"an hour back":                     {belief: stargazer.Belief{Offset: -time.Hour}, want: true},
		"a guess":                          {belief: stargazer.Belief{Offset: -5 * time.Second, Guessed: true}, want: true},
		"only the machine is a year ahead": {machine: clockYear, want: true},
	} {
		if c.belief.Time = clockStart; c.belief.HoldsVisits(stargazer.Steady{}, clockStart.Add(c.machine)) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestOnlyTimesFromAClockThatWasAheadAreMisdated(t *testing.T) {
	for name, c := range map[string]struct {
		first, last, from, to time.Duration // after now
		want                  bool
	}{
		"a year ahead for a month":             {clockYear - 30*clockDay, clockYear, -30 * clockDay, clockYear - 30*clockDay, true},
		"a month ahead for two months":         {time.Minute, 30 * clockDay, -60 * clockDay, -30 * clockDay, true},
		"a year ahead from the first start":    {clockYear - clockDay, clockYear, 0, 0, true},
		"an hour ahead, which is waited out":   {time.Minute, time.Hour, -time.Hour, clockYear, false},
		"set back into true history":           {time.Minute, 3 * clockDay, 0, 0, false},
		"set back long after a month off":      {time.Minute, 3 * clockDay, -clockYear, 30*clockDay - clockYear, false},
		"reset to long before the first visit": {20 * clockYear, 21 * clockYear, 20 * clockYear, 20*clockYear + 30*clockDay, false},
	} {
		leaps := []stargazer.Leap{{From: clockStart.Add(c.from), To: clockStart.Add(c.to)}}
		if stargazer.Misdated(clockStart, clockStart.Add(c.first), clockStart.Add(c.last), leaps) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestAHostKeepsItsWeekAcrossALeapAndItsCorrection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := stargazer.Promised
		hours := func(name string, most int) time.Duration {
			return time.Duration(rapid.IntRange(0, most).Draw(t, name)) * time.Hour
		}
		e := stargazer.QueueEntry{Lane: stargazer.LargeLane}
		by, visited := 2*clockDay+hours("leap", 9000), clockStart.Add(-hours("before", 400))
		e.Claim(s, int64(rapid.IntRange(0, 1).Draw(t, "open slot")), true, visited)
		e.Leap(s, stargazer.Leap{From: clockStart, To: clockStart.Add(by)})
		if truly := e.Earliest(s).Add(-by); truly.Before(visited.Add(s.Revisit)) && visited.Add(s.Revisit).After(clockStart) {
			t.Fatalf("the leap ends the week at %s", truly)
		}
		now := clockStart.Add(hours("spell", 400))
		if !e.Earliest(s).After(now.Add(by)) && rapid.Bool().Draw(t, "visited in the spell") {
			visited = now
			e.Claim(s, 0, true, now.Add(by))
		}
		e.Rewind(s, now, by)
		if limit := now.Add(s.Revisit + s.Leeway()); e.Earliest(s).Before(visited.Add(s.Revisit)) || e.Earliest(s).After(limit) || e.Due.After(limit) {
			t.Fatalf("visited at %s and corrected at %s: %+v", visited, now, e)
		}
	})
}
