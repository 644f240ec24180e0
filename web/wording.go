package web

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/traffic"
	"example.org/stargazer/web/internal/request"
)

// wording is the functions with which templates put values into words.
var wording = template.FuncMap{
	"number":    humanize.Comma,
	"rounded":   func(n float64) string { return humanize.Comma(int64(math.Round(n))) },
	"counted":   countWords,
	"signed":    signedWords,
	"plural":    plural,
	"program":   clean.ProperName,
	"measure":   func(m stats.Measure) string { return measureLabels[m] },
	"lower":     strings.ToLower,
	"day":       func(t time.Time) string { return dayWords(stargazer.DayOf(t)) },
	"share":     func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	"shares":    func(i stats.Interval) string { return fmt.Sprintf("%.1f–%.1f%%", 100*i.Low, 100*i.High) },
	"within":    within,
	"exactly":   exactly,
	"roughly":   roughly,
	"percent":   percent,
	"bytes":     func(n uint64) string { return strings.Replace(humanize.IBytes(n), ".0 ", " ", 1) },
	"outcome":   func(o stargazer.Outcome) string { return request.OutcomeWords[o] },
	"failure":   func(f traffic.Failure) string { return failureWords[f] },
	"delivered": delivered,
	"date":      dayWords,
	"rfc3339":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"clock":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") },
}

var failureWords = map[traffic.Failure]string{
	traffic.NoAnswer:    "No answer",
	traffic.Refused:     "Refused (401, 403)",
	traffic.InboxGone:   "Inbox gone (404, 410)",
	traffic.RateLimited: "Rate limited (429)",
	traffic.Rejected:    "Rejected (another status)",
	traffic.ServerError: "Server error (5xx)",
}

func countWords(c stargazer.Count) string {
	if !c.Known {
		return "unknown"
	}
	return humanize.Comma(c.N)
}

func signedWords(n int64) string {
	if n > 0 {
		return "+" + humanize.Comma(n)
	}
	return strings.Replace(humanize.Comma(n), "-", "−", 1)
}

func dayWords(day stargazer.Day) string { return day.Start().Format("2 Jan 2006") }

// delivered rounds down, so that 100% means that none failed.
func delivered(sent, failed int64) string {
	if failed == 0 {
		return "100%"
	}
	return fmt.Sprintf("%.1f%%", float64((sent-failed)*1000/sent)/10)
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// joinWords lists words with commas, and "and" before the last.
func joinWords(words []string) string { return english.WordSeries(words, "and") }

var units = []struct {
	length time.Duration
	name   string
}{{24 * time.Hour, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}, {time.Millisecond, "millisecond"}}

// exactly never rounds, since it states promises.
func exactly(d time.Duration) string {
	for _, unit := range units {
		if d%unit.length == 0 {
			return plural(int64(d/unit.length), unit.name)
		}
	}
	return d.String()
}

// roughly rounds to one unit, and to a second at least.
func roughly(d time.Duration) string {
	for _, unit := range units {
		if d >= 2*unit.length && unit.length >= time.Second {
			return plural(int64(d.Round(unit.length)/unit.length), unit.name)
		}
	}
	return plural(1, "second")
}

func percent(part, whole int64) string {
	if part > 0 && part*1000 < whole {
		return "<0.1%"
	}
	if part < whole && (whole-part)*1000 < whole {
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1)))
}

func countryName(code string) string {
	if region, err := language.ParseRegion(code); err == nil {
		if name := display.English.Regions().Name(region); name != "" {
			return name
		}
	}
	return code
}

func languageName(tag string) string {
	parsed, err := language.Raw.Parse(tag)
	if err != nil {
		return tag
	}
	return cmp.Or(display.English.Tags().Name(parsed), tag)
}
