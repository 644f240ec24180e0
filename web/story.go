package web

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// story is a server's history, for its page. Both lists are newest first.
type story struct {
	Charts   []countChart
	Readings []serverView
	Events   []storyEvent
}

// storyEvent is what one visit found changed, other than counts.
type storyEvent struct {
	At    time.Time
	First bool
	Edits []storyEdit
}

type storyEdit struct{ Subject, From, To string }

// storyOf tells the history up to a time, at which the server stood as given.
// The zero time is the present.
func storyOf(history []stargazer.Snapshot, server stargazer.Server, until time.Time) story {
	var s story
	var before serverView
	for i, snapshot := range history {
		if !until.IsZero() && snapshot.ObservedAt.After(until) {
			break
		}
		after := serverView{snapshot.Server}
		if after.Status == stargazer.Alias { // it has no description, which is no change of one
			after = before
			after.Status = stargazer.Alias
		}
		if i == 0 {
			s.Events = append(s.Events, storyEvent{At: snapshot.ObservedAt, First: true})
		} else if edits := editsBetween(before, after); len(edits) > 0 {
			s.Events = append(s.Events, storyEvent{At: snapshot.ObservedAt, Edits: edits})
		}
		s.read(after.Server)
		before = after
	}
	s.read(server) // a visit that finds no change leaves no snapshot
	s.Charts = countCharts(s.Readings)
	slices.Reverse(s.Readings)
	slices.Reverse(s.Events)
	return s
}

// read notes a reading. A server that is down only repeats its last one.
func (s *story) read(server stargazer.Server) {
	if n := len(s.Readings); !server.DescribedAt.IsZero() && (n == 0 || server.DescribedAt.After(s.Readings[n-1].DescribedAt)) {
		s.Readings = append(s.Readings, serverView{server})
	}
}

func editsBetween(before, after serverView) []storyEdit {
	belief := map[bool]string{false: "believed", true: "suspect"}
	return slices.DeleteFunc([]storyEdit{
		{"Status", string(before.Status), string(after.Status)},
		{"Software", before.Program(), after.Program()},
		{"Title", before.Title, after.Title},
		{"Languages", before.LanguageNames(), after.LanguageNames()},
		{"Registrations", before.Registrations(), after.Registrations()},
		{"Hosted", before.Place(), after.Place()},
		{"Network", before.Network(), after.Network()},
		{"Counts", belief[before.Suspect()], belief[after.Suspect()]},
	}, func(edit storyEdit) bool { return edit.From == edit.To })
}

// countChart is one count over time, in a square of chartHeight.
type countChart struct {
	Label       string
	First, Last stargazer.Day
	From, To    int64
	Top         int64
	Line, Area  string // SVG paths
	Dots        string
}

// countCharts draws each count that has two believable readings, given oldest
// first. One absurd reading would flatten all the others.
func countCharts(readings []serverView) (charts []countChart) {
	for i, count := range (serverView{}).Counts() {
		var times []time.Time
		var values []int64
		for _, reading := range readings {
			if c := reading.Counts()[i]; c.Known && !reading.Suspect() {
				times, values = append(times, reading.DescribedAt), append(values, c.N)
			}
		}
		if len(values) > 1 {
			charts = append(charts, countChartOf(count.Label, times, values))
		}
	}
	return charts
}

func countChartOf(label string, times []time.Time, values []int64) countChart {
	last := len(values) - 1
	chart := countChart{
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
