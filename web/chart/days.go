package chart

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/partners"
)

// DaysShown is how many days a chart of the exchange has, unless it is asked for more.
const DaysShown = 30

// Days is exchange by day, as bars and as a table.
type Days struct {
	Plot
	Days []partners.ExchangeDay // newest first, back to the first that was counted

	SawOutbound, SawRefusals, LowerBound, Capped, Partial bool // on any day
}

type bar struct {
	Ink
	Path, Title string
	Faint       bool
}

var received, sent, failed = Ink{Class: "received", Colour: "#33508a"}, Ink{Class: "sent", Colour: "#b3862f"}, Ink{Class: "failed", Colour: "#a23524"}

// DaysOf draws a number of days that end with the last of those given, which come oldest first.
func DaysOf(days []partners.ExchangeDay, shown int) Days {
	last := days[len(days)-1].Day
	chart := Days{Plot: Plot{Name: "exchange", Title: "Deliveries a day"}}
	var highest int64
	for back := shown - 1; back >= 0; back-- {
		day := partners.ExchangeDay{Day: last.Plus(-back)}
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
			chart.Days = append(chart.Days, day)
		}
	}
	slices.Reverse(chart.Days)
	if len(chart.Days) == 0 {
		return chart
	}
	// Each day's bars stand around its noon, and so do the dates.
	noon := func(day stargazer.Day) time.Time { return day.Start().Add(12 * time.Hour) }
	x, y := timeAxis{noon(last.Plus(-shown)), noon(last)}, valueAxisOf(0, float64(highest), Count)
	chart.Dates, chart.Values, chart.Keys = x.ticks(), y.ticks(), chart.keys()
	for _, day := range chart.Days {
		if day.Counted {
			chart.addBars(day, x.share(noon(day.Day))*plotSide, 0.8*plotSide/float64(shown), y)
		}
	}
	return chart
}

func (d *Days) keys() []Key {
	keys := []Key{{Label: "Received", Ink: received}}
	switch {
	case d.SawOutbound && d.SawRefusals:
		return append(keys, Key{Label: "Sent", Ink: sent}, Key{Label: "Failed or refused", Ink: failed})
	case d.SawOutbound:
		return append(keys, Key{Label: "Sent", Ink: sent}, Key{Label: "Failed", Ink: failed})
	case d.SawRefusals:
		return append(keys, Key{Label: "Refused", Ink: failed})
	}
	return keys
}

// addBars draws refusals on top of what was received, and failures at the foot of what was sent.
func (d *Days) addBars(day partners.ExchangeDay, middle, width float64, y valueAxis) {
	left, total := middle-width/2, day.Total
	if d.SawOutbound {
		width /= 2
	}
	add := func(ink Ink, left float64, height, count int64, what string) {
		if count > 0 {
			d.Bars = append(d.Bars, bar{
				ink, fmt.Sprintf("M%.1f %dV%.0fh%.1fV%[2]dz", left, plotSide, math.Floor(y.share(float64(height))*plotSide), width),
				fmt.Sprintf("%s: %s %s", day.Day.Start().Format("2 Jan 2006"), humanize.Comma(count), what), day.Unfinished || day.Partial.Yes,
			})
		}
	}
	add(failed, left, total.Arrived(), total.Refused.N, "refused")
	add(received, left, total.Received.N, total.Received.N, "received")
	add(sent, middle, total.Sent.N, total.Sent.N, "sent")
	add(failed, middle, total.Failed.N, total.Failed.N, "failed")
}
