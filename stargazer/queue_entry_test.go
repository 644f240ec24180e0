package stargazer

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestWhenAHostIsDueAgain(t *testing.T) {
	up, down, never := Server{Status: Up, FirstSeen: someDay}, Server{Status: Down, FirstSeen: someDay}, Server{Status: Down}
	for name, c := range map[string]struct {
		entry         QueueEntry
		before, after Server
		large         bool
		lane          Lane
		weeks         int
	}{
		"a large server":             {QueueEntry{Failures: 3}, down, up, true, LargeLane, 1},
		"a giant's first failure":    {QueueEntry{Lane: LargeLane}, up, down, false, LargeLane, 1},
		"its third":                  {QueueEntry{Lane: RetryLane, Failures: 2}, down, down, false, RetryLane, 4},
		"its twentieth":              {QueueEntry{Lane: RetryLane, Failures: 19}, down, down, false, RetryLane, LongestRest},
		"a seed that is no server":   {QueueEntry{Lane: SeedLane}, Server{}, never, false, DeadLane, 1},
		"a name that nobody vouches": {QueueEntry{Lane: LeadLane}, Server{}, never, false, DeadLane, 4},
	} {
		if c.entry.Requeue(Promised, c.before, c.after, c.large, someDay); c.entry.Lane != c.lane || c.entry.Due.Sub(someDay) != time.Duration(c.weeks)*Promised.Revisit {
			t.Errorf("%s waits %s in the lane %s", name, c.entry.Due.Sub(someDay), c.entry.Lane)
		}
	}
}

func TestWhatHoldsAVisitBack(t *testing.T) {
	const day = 24 * time.Hour
	spent := DomainMisses{Count: MissesPerDomain, Oldest: someDay.Add(-day)}
	for name, c := range map[string]struct {
		entry     QueueEntry
		described bool
		misses    DomainMisses
		want      time.Duration
	}{
		"nothing":                  {},
		"its week":                 {entry: QueueEntry{LastVisit: someDay.Add(-2 * day)}, want: 5 * day},
		"its Retry-After":          {entry: QueueEntry{LastVisit: someDay, NotBefore: someDay.Add(9 * day)}, want: 9 * day},
		"its removal":              {entry: QueueEntry{Forgotten: true}, want: LongestRest * 7 * day},
		"its domain's allowance":   {misses: spent, want: 6 * day},
		"which spares a server":    {misses: spent, described: true},
		"and grows with live ones": {misses: DomainMisses{Count: MissesPerDomain, Oldest: someDay, LiveServers: 1}},
	} {
		if got := max(c.entry.HeldUntil(Promised, c.described, c.misses, someDay).Sub(someDay), 0); got != c.want {
			t.Errorf("%s: held for %s", name, got)
		}
	}
}

func TestTheTailRotatesEvenlyWhenEverItsServersWereFound(t *testing.T) {
	const servers, week = 5000, 7 * 24 * time.Hour
	up := Server{Status: Up, FirstSeen: someDay}
	var perWeek [TailRest]int
	for i := range servers {
		e := QueueEntry{Lot: LotOf(1, Host(fmt.Sprint("s", i)))}
		e.Requeue(Promised, up, up, false, someDay)
		first := e.Due
		if wait := first.Sub(someDay); wait < week || wait >= (TailRest+1)*week || e.InRotation(Promised, someDay) || !e.InRotation(Promised, first) {
			t.Fatalf("it waits %s", wait)
		}
		if e.Requeue(Promised, up, up, false, first.Add(time.Hour)); e.Due.Sub(first) != TailRest*week {
			t.Fatalf("a late visit moves its turn to %s after the last", e.Due.Sub(first))
		}
		perWeek[first.Sub(someDay)/week-1]++
	}
	if slices.Min(perWeek[:]) < 900 || slices.Max(perWeek[:]) > 1100 {
		t.Errorf("due in each week: %v", perWeek)
	}
}
