package stats

import (
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestAGroupKeepsTheFewerOfItsReadingsAndItsDays(t *testing.T) {
	expect.Property(t, func(rt *rapid.T) {
		const days = 12
		var group dailySums
		var want [days]Sums
		for i := range rapid.IntRange(1, 40).Draw(rt, "readings") {
			last, active := rapid.IntRange(0, days-1).Draw(rt, "last"), stargazer.CountOf(rapid.Int64Range(-1, 999).Draw(rt, "active"))
			r := countedReading{
				lastDay: last, firstDay: rapid.IntRange(last, days-1).Draw(rt, "first"),
				reading: reading{readAt: int64(i), monthlyActive: active, concentration: ConcentrationOf(active)},
			}
			for day := r.lastDay; day <= r.firstDay; day++ {
				want[day].add(&r.reading)
			}
			if group.add(r); len(group.byDay)+len(group.readings) > min(i+1, days) {
				rt.Fatalf("%d readings are kept as %d days and %d readings", i+1, len(group.byDay), len(group.readings))
			}
		}
		for day := range days {
			if got := group.on(day); got != want[day] {
				rt.Fatalf("day %d is %+v, want %+v", day, got, want[day])
			}
		}
	})
}
