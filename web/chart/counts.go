package chart

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// Counts is one count over time, in a square of chartHeight.
type Counts struct {
	Label       string
	First, Last stargazer.Day
	From, To    int64
	Top         int64
	Line, Area  string // SVG paths
	Dots        string
}

// CountsOf draws two readings or more, given oldest first.
func CountsOf(label string, times []time.Time, values []int64) Counts {
	last := len(values) - 1
	chart := Counts{
		Label: label, First: stargazer.DayOf(times[0]), Last: stargazer.DayOf(times[last]),
		From: values[0], To: values[last], Top: roundUp(slices.Max(values)),
	}
	points := make([]string, len(values))
	for i, value := range values {
		x := float64(times[i].Sub(times[0])) / float64(times[last].Sub(times[0]))
		points[i] = fmt.Sprintf("%.0f %.0f", x*chartHeight, (1-float64(value)/float64(chart.Top))*chartHeight)
	}
	chart.Line = "M" + strings.Join(points, "L")
	chart.Area = fmt.Sprintf("%sV%dH0Z", chart.Line, chartHeight)
	chart.Dots = "M" + strings.Join(points, "h0M") + "h0"
	return chart
}
