package chart

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/stargazer/stargazer"
)

// Unit is what a plot's values are.
type Unit int

// The units.
const (
	Count   Unit = iota
	Change       // a count with its sign
	Percent      // from 0 to 100
)

// exactly is a value as a table gives it.
func (u Unit) exactly(p Point) string {
	switch {
	case !p.Known:
		return "–"
	case u == Percent:
		return fmt.Sprintf("%.1f%%", p.Value)
	}
	return u.signed(humanize.Comma(int64(p.Value)))
}

// briefly is a round value as an axis gives it.
func (u Unit) briefly(value float64) string {
	switch size := math.Abs(value); {
	case u == Percent:
		return humanize.Ftoa(value) + "%"
	case size >= 1e9:
		return u.signed(humanize.Ftoa(value/1e9) + " bn")
	case size >= 1e6:
		return u.signed(humanize.Ftoa(value/1e6) + " m")
	}
	return u.signed(humanize.Comma(int64(value)))
}

func (u Unit) signed(number string) string {
	if rest, negative := strings.CutPrefix(number, "-"); negative {
		return "−" + rest
	}
	if u == Change && number != "0" {
		return "+" + number
	}
	return number
}

// tick is a mark on an axis.
type tick struct {
	Label, Year string
	Place       string // from the left or the top, as a percentage
	Zero        bool
}

func percentage(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// valueAxis runs between two multiples of a round step, and always holds 0.
type valueAxis struct {
	low, high, step float64
	unit            Unit
}

const mostSteps = 5

func valueAxisOf(low, high float64, unit Unit) valueAxis {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if first, last := math.Floor(low/step), math.Ceil(high/step); last-first <= mostSteps {
				return valueAxis{first * step, max(last, first+1) * step, step, unit}
			}
		}
	}
}

// share is how far a value lies below the top.
func (a valueAxis) share(value float64) float64 { return (a.high - value) / (a.high - a.low) }

func (a valueAxis) ticks() (ticks []tick) {
	for value := a.low; value <= a.high; value += a.step {
		ticks = append(ticks, tick{Label: a.unit.briefly(value), Place: percentage(a.share(value)), Zero: value == 0})
	}
	return ticks
}

type timeAxis struct{ first, last time.Time }

func (a timeAxis) share(at time.Time) float64 {
	return float64(at.Sub(a.first)) / float64(a.last.Sub(a.first))
}

// mostDates is how many fit on a phone.
const mostDates = 5

// ticks marks the last day, and earlier ones at whole days or weeks from it.
func (a timeAxis) ticks() (ticks []tick) {
	last := stargazer.DayOf(a.last)
	days := last.Since(stargazer.DayOf(a.first))
	step := days/mostDates + 1
	if step > 4 {
		step = (step + 6) / 7 * 7
	}
	var year int
	for back := days / step * step; back >= 0; back -= step {
		at := stargazer.Later(a.last.AddDate(0, 0, -back), a.first).UTC()
		mark := tick{Label: at.Format("2 Jan"), Place: percentage(a.share(at))}
		if at.Year() != year {
			year, mark.Year = at.Year(), at.Format("2006")
		}
		ticks = append(ticks, mark)
	}
	return ticks
}
