// Package chart works out the geometry of the site's pictures: the sky, the world map, and
// the charts over time. It takes values and returns coordinates and SVG paths; the markup
// is in the templates. Each picture has a file of its own. Start with plot.go.
package chart

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// plotSide is the width and height of a Plot's paths, which its template stretches.
const plotSide = 1000

// Plot is a chart over time, with dates and values on its axes.
type Plot struct {
	Name, Title   string // Name is that of its file
	Shares        bool   // its values are percentages
	Keys          []Key
	Lines         []line
	Bars          []bar
	Values, Dates []tick
	Rows          []plotRow // newest first; only if the lines share their times
}

// Key names a line, or a kind of bar.
type Key struct {
	Label, Link string
	Ink
}

// Ink is how a line is drawn. A page's style sheet replaces the colour by the class.
type Ink struct{ Class, Colour, Dashes string }

// Dashes tell the lines apart where colour does not.
var inks = []Ink{
	{"ink0", "#1f4788", ""}, {"ink1", "#2c7352", "9 5"}, {"ink2", "#a8741a", ""}, {"ink3", "#a23524", "1 5"},
	{"ink4", "#1c2541", "9 5 1 5"}, {"ink5", "#7a3d8c", "4 6"}, {"ink6", "#13808c", "14 5"}, {"ink7", "#585d6e", "2 9"},
}

// MostLines is how many lines a Plot can tell apart.
var MostLines = len(inks)

type line struct {
	Ink
	Path, Dots string
}

type plotRow struct {
	Day     stargazer.Day
	Values  []string // one for each line
	Servers int64
}

// Series is the values of one line, oldest first.
type Series struct {
	Label, Link string
	Points      []Point
}

// Point is a value at a time. An unknown one leaves a gap.
type Point struct {
	At      time.Time
	Value   float64
	Known   bool
	Servers int64 // of which a percentage is taken
}

// Drawn reports whether there was enough to draw.
func (p Plot) Drawn() bool { return len(p.Dates) > 0 }

// PlotOf draws series that share their times. It leaves out those with no known value, and draws
// nothing unless values are known at two times.
func PlotOf(name, title string, unit Unit, all ...Series) Plot {
	plot := Plot{Name: name, Title: title, Shares: unit == Percent}
	var series []Series
	var first, last time.Time
	var low, high float64
	for _, s := range all[:min(len(all), MostLines)] {
		for _, point := range s.Points {
			if point.Known && (first.IsZero() || point.At.Before(first)) {
				first = point.At
			}
			if point.Known {
				last, low, high = stargazer.Later(last, point.At), min(low, point.Value), max(high, point.Value)
			}
		}
		if slices.ContainsFunc(s.Points, func(p Point) bool { return p.Known }) {
			series = append(series, s)
		}
	}
	if !last.After(first) {
		return plot
	}
	x, y := timeAxis{first, last}, valueAxisOf(low, high, unit)
	plot.Dates, plot.Values = x.ticks(), y.ticks()
	for i, s := range series {
		plot.Keys, plot.Lines = append(plot.Keys, Key{s.Label, s.Link, inks[i]}), append(plot.Lines, lineOf(s.Points, inks[i], x, y))
	}
	for i, point := range slices.Backward(series[0].Points) {
		row := plotRow{Day: stargazer.DayOf(point.At), Servers: point.Servers}
		for _, s := range series {
			row.Values = append(row.Values, unit.exactly(s.Points[i]))
		}
		if !point.At.Before(first) {
			plot.Rows = append(plot.Rows, row)
		}
	}
	return plot
}

// mostDots is how many points a line may have and still show each.
const mostDots = 26

func lineOf(points []Point, ink Ink, x timeAxis, y valueAxis) line {
	var path, dots strings.Builder
	for i, point := range points {
		if !point.Known {
			continue
		}
		place := fmt.Sprintf("%.0f %.0f", x.share(point.At)*plotSide, y.share(point.Value)*plotSide)
		if i == 0 || !points[i-1].Known {
			path.WriteString("M" + place)
		}
		if path.WriteString("L" + place); len(points) <= mostDots {
			dots.WriteString("M" + place + "h0")
		}
	}
	return line{ink, path.String(), dots.String()}
}
