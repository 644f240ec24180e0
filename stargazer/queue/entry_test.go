package queue

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

var someDay = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

func TestWhenAHostIsDueAgain(t *testing.T) {
	up, down, never := stargazer.Server{Status: stargazer.Up, FirstSeen: someDay}, stargazer.Server{Status: stargazer.Down, FirstSeen: someDay}, stargazer.Server{Status: stargazer.Down}
	for name, c := range map[string]struct {
		entry         Entry
		before, after stargazer.Server
		large         bool
		lane          Lane
		weeks         int
	}{
		"a large server":             {Entry{Failures: 3}, down, up, true, LargeLane, 1},
		"a giant's first failure":    {Entry{Lane: LargeLane}, up, down, false, LargeLane, 1},
		"its third":                  {Entry{Lane: RetryLane, Failures: 2}, down, down, false, RetryLane, 4},
		"its twentieth":              {Entry{Lane: RetryLane, Failures: 19}, down, down, false, RetryLane, LongestRest},
		"a seed that is no server":   {Entry{Lane: SeedLane}, stargazer.Server{}, never, false, DeadLane, 1},
		"a name that nobody vouches": {Entry{Lane: LeadLane}, stargazer.Server{}, never, false, DeadLane, 4},
	} {
		if c.entry.Requeue(stargazer.Promised, c.before, c.after, c.large, someDay); c.entry.Lane != c.lane || c.entry.Due.Sub(someDay) != time.Duration(c.weeks)*stargazer.Promised.Revisit {
			t.Errorf("%s waits %s in the lane %s", name, c.entry.Due.Sub(someDay), c.entry.Lane)
		}
	}
}

func TestWhatHoldsAVisitBack(t *testing.T) {
	const day = 24 * time.Hour
	spent := DomainMisses{Count: stargazer.MissesPerDomain, Oldest: someDay.Add(-day)}
	for name, c := range map[string]struct {
		entry     Entry
		described bool
		misses    DomainMisses
		want      time.Duration
	}{
		"nothing":                  {},
		"its week":                 {entry: Entry{LastVisit: someDay.Add(-2 * day)}, want: 5 * day},
		"its Retry-After":          {entry: Entry{LastVisit: someDay, NotBefore: someDay.Add(9 * day)}, want: 9 * day},
		"its removal":              {entry: Entry{Forgotten: true}, want: LongestRest * 7 * day},
		"its domain's allowance":   {misses: spent, want: 6 * day},
		"which spares a server":    {misses: spent, described: true},
		"and grows with live ones": {misses: DomainMisses{Count: stargazer.MissesPerDomain, Oldest: someDay, LiveServers: 1}},
	} {
		if got := max(c.entry.HeldUntil(stargazer.Promised, c.described, c.misses, someDay).Sub(someDay), 0); got != c.want {
			t.Errorf("%s: held for %s", name, got)
		}
	}
}

func TestTheTailRotatesEvenlyWhenEverItsServersWereFound(t *testing.T) {
	const servers, week = 5000, 7 * 24 * time.Hour
	up := stargazer.Server{Status: stargazer.Up, FirstSeen: someDay}
	var perWeek [TailRest]int
	for i := range servers {
		e := Entry{Lot: LotOf(1, stargazer.Host(fmt.Sprint("s", i)))}
		e.Requeue(stargazer.Promised, up, up, false, someDay)
		first := e.Due
		if wait := first.Sub(someDay); wait < week || wait >= (TailRest+1)*week || e.InRotation(stargazer.Promised, someDay) || !e.InRotation(stargazer.Promised, first) {
			t.Fatalf("it waits %s", wait)
		}
		if e.Requeue(stargazer.Promised, up, up, false, first.Add(time.Hour)); e.Due.Sub(first) != TailRest*week {
			t.Fatalf("a late visit moves its turn to %s after the last", e.Due.Sub(first))
		}
		perWeek[first.Sub(someDay)/week-1]++
	}
	if slices.Min(perWeek[:]) < 900 || slices.Max(perWeek[:]) > 1100 {
		t.Errorf("due in each week: %v", perWeek)
	}
}
