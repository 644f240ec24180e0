// Package chart works out the geometry of the site's pictures: the sky, the world
// map, and the charts of growth, exchange and a server's counts. It takes values
// and returns coordinates and SVG paths; the markup is in the templates. Each
// picture has a file of its own, and days.go is the simplest.
package chart

import (
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/partners"
)

const (
	// DaysShown is how many days a Days chart has room for.
	DaysShown = 30
	// The chart's own units, which its template shares.
	dayWidth    = 10
	chartHeight = 1000
)

// Days is exchange by day, as bars and as a table.
type Days struct {
	First, Last stargazer.Day
	Width       int
	Top         int64    // the count at the chart's upper edge
	Days        []dayBar // newest first, back to the first that was counted

	SawOutbound, SawRefusals, LowerBound, Capped, Partial bool // on any day
}

type dayBar struct {
	partners.ExchangeDay
	X                                        int
	ReceivedHeight, SentHeight, FailedHeight int64
	ArrivedHeight                            int64 // of the received and the refused together
}

// DaysOf draws one day or more, given oldest first.
func DaysOf(days []partners.ExchangeDay) Days {
	last := days[len(days)-1].Day
	chart := Days{First: last.Plus(1 - DaysShown), Last: last, Width: DaysShown * dayWidth}
	var highest int64
	for i := range DaysShown {
		day := partners.ExchangeDay{Day: chart.First.Plus(i)}
		if found := slices.IndexFunc(days, func(d partners.ExchangeDay) bool { return d.Day == day.Day }); found >= 0 {
			day = days[found]
		}
		highest = max(highest, day.Total.Arrived(), day.Total.Sent.N)
		chart.SawOutbound = chart.SawOutbound || day.Total.Sent.Known
		chart.LowerBound = chart.LowerBound || day.Total.LowerBound.Yes
		chart.SawRefusals = chart.SawRefusals || day.Total.Refused.N > 0
		chart.Partial = chart.Partial || day.Partial.Yes
		chart.Capped = chart.Capped || day.Capped
		if day.Counted || len(chart.Days) > 0 {
			chart.Days = append(chart.Days, dayBar{ExchangeDay: day, X: i * dayWidth})
		}
	}
	chart.Top = roundUp(highest)
	height := func(c stargazer.Count) int64 { return (c.N*chartHeight + chart.Top - 1) / chart.Top }
	for i := range chart.Days {
		bar := &chart.Days[i]
		bar.ReceivedHeight, bar.SentHeight, bar.FailedHeight = height(bar.Total.Received), height(bar.Total.Sent), height(bar.Total.Failed)
		bar.ArrivedHeight = height(stargazer.CountOf(bar.Total.Arrived()))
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
