package web

import (
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	chartDays = 30
	// The chart's own units, which its template shares.
	dayWidth    = 10
	chartHeight = 1000
)

// dayChart is exchange by day, as bars and as a table.
type dayChart struct {
	First, Last stargazer.Day
	Width       int
	Top         int64      // the count at the chart's upper edge
	Days        []chartDay // newest first, back to the first that was counted

	SawOutbound, LowerBound, Capped bool // on any day
}

type chartDay struct {
	traffic
	Day                   stargazer.Day
	Counted, Open, Capped bool

	X                                        int
	ReceivedHeight, SentHeight, FailedHeight int64
}

func chartOf(history []stargazer.ExchangeDay, latest *exchangeDay, now time.Time) dayChart {
	chart := dayChart{First: latest.Day.Plus(1 - chartDays), Last: latest.Day, Width: chartDays * dayWidth}
	counted := map[stargazer.Day]*exchangeDay{}
	for _, day := range history {
		counted[day.Day] = &exchangeDay{ExchangeDay: day, Counted: true}
	}
	counted[latest.Day] = latest
	var highest int64
	for i := range chartDays {
		bar := chartDay{Day: chart.First.Plus(i), X: i * dayWidth}
		if day := counted[bar.Day]; day != nil {
			bar.traffic, bar.Counted, bar.Open, bar.Capped = day.total(), day.Counted, day.Day >= stargazer.DayOf(now), day.Capped
			highest = max(highest, bar.Received.N, bar.Sent.N)
			chart.SawOutbound = chart.SawOutbound || day.SawOutbound()
			chart.LowerBound = chart.LowerBound || day.LowerBound
			chart.Capped = chart.Capped || day.Capped
		}
		if bar.Counted || len(chart.Days) > 0 {
			chart.Days = append(chart.Days, bar)
		}
	}
	chart.Top = roundUp(highest)
	height := func(c stargazer.Count) int64 { return (c.N*chartHeight + chart.Top - 1) / chart.Top }
	for i := range chart.Days {
		bar := &chart.Days[i]
		bar.ReceivedHeight, bar.SentHeight, bar.FailedHeight = height(bar.Received), height(bar.Sent), height(bar.Failed)
	}
	slices.Reverse(chart.Days)
	return chart
}

// roundUp returns a round number, at least n and never 0, for the top of a scale.
func roundUp(n int64) int64 {
	step := int64(1)
	for n > 20*step {
		step *= 10
	}
	return max((n+step-1)/step, 1) * step
}
