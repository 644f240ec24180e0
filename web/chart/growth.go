package chart

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

const (
	growthPeriods = 54 // at most; a year's weeks fit
	// The charts' own units, which their template shares.
	periodWidth  = 10
	growthHeight = 100
)

// Growth is how the totals came to be, from the first day on.
type Growth struct {
	First, Last stargazer.Day
	Period      time.Duration
	Width       int
	Measures    []growthMeasure
}

type growthMeasure struct {
	Label   string
	Grows   bool // false for the count of servers, which has no real growth
	Top     int64
	Line    string // an SVG path of the total
	Causes  []growthCause
	Periods []growthPeriod // newest first
}

type growthPeriod struct {
	Last  stargazer.Day
	Total int64 // at its end
	stats.Change
}

// growthCause has a scale of its own, since discovery would dwarf real growth.
type growthCause struct {
	Label, Class string
	Sum          int64
	Bars         string // an SVG path
	Zero         int64  // the height of the axis
}

// GrowthOf draws the changes of each day up to the last, given oldest first.
func GrowthOf(days []stats.Growth, last stargazer.Day) Growth {
	if len(days) == 0 {
		return Growth{}
	}
	span, length := last.Since(days[0].Day)+1, 1
	if span > growthPeriods {
		length = 7 * ((span-1)/(7*growthPeriods) + 1)
	}
	count := (span + length - 1) / length
	charts := Growth{First: days[0].Day, Last: last, Period: time.Duration(length) * 24 * time.Hour, Width: count * periodWidth}
	measure := func(label string, grows bool, of func(stats.Growth) stats.Change) {
		periods := make([]growthPeriod, count)
		for _, day := range days {
			p, change := &periods[count-1-last.Since(day.Day)/length], of(day)
			p.Found, p.Grown, p.Moved = p.Found+change.Found, p.Grown+change.Grown, p.Moved+change.Moved
		}
		var total, highest int64
		for i := range periods {
			total += periods[i].Sum()
			periods[i].Last, periods[i].Total, highest = last.Plus((i+1-count)*length), total, max(highest, total)
		}
		if highest > 0 { // otherwise no server has reported it
			charts.Measures = append(charts.Measures, growthMeasureOf(label, grows, periods, roundUp(highest)))
		}
	}
	measure("Servers", false, func(g stats.Growth) stats.Change { return g.Servers })
	measure("Accounts", true, func(g stats.Growth) stats.Change { return g.Accounts })
	measure("Monthly active", true, func(g stats.Growth) stats.Change { return g.MonthlyActive })
	return charts
}

func growthMeasureOf(label string, grows bool, periods []growthPeriod, top int64) growthMeasure {
	var line strings.Builder
	line.WriteString("M0 0")
	for i, p := range periods {
		fmt.Fprintf(&line, "L%d %.1f", (i+1)*periodWidth, float64(-p.Total*growthHeight)/float64(top))
	}
	m := growthMeasure{Label: label, Grows: grows, Top: top, Line: line.String(), Periods: periods, Causes: []growthCause{
		growthCauseOf("Newly found", "found", periods, func(c stats.Change) int64 { return c.Found }),
		growthCauseOf("Left or came back", "moved", periods, func(c stats.Change) int64 { return c.Moved }),
	}}
	if grows {
		m.Causes = append(m.Causes, growthCauseOf("Real growth", "grown", periods, func(c stats.Change) int64 { return c.Grown }))
	}
	slices.Reverse(m.Periods)
	return m
}

func growthCauseOf(label, class string, periods []growthPeriod, of func(stats.Change) int64) growthCause {
	cause := growthCause{Label: label, Class: class}
	var low, high int64
	for _, p := range periods {
		n := of(p.Change)
		cause.Sum, low, high = cause.Sum+n, min(low, n), max(high, n)
	}
	extent := max(high-low, 1)
	cause.Zero = growthHeight + low*growthHeight/extent
	var bars strings.Builder
	for i, p := range periods {
		if n := of(p.Change); n != 0 {
			fmt.Fprintf(&bars, "M%d %dv%.1f", i*periodWidth+periodWidth/2, cause.Zero, float64(-n*growthHeight)/float64(extent))
		}
	}
	cause.Bars = bars.String()
	return cause
}
