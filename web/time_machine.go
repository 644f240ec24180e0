package web

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/stats"
)

// when is the moment that a page shows, with the controls that change it. The
// template of that name draws them. The zero value is a page that has no past.
type when struct {
	moment time.Time
	path   string // from the site's root

	Past              bool
	At                string        // the value of "at" that links carry on; empty at the present
	From              string        // the value of "from", which only the links to this page and its charts carry on
	Clock             string        // the time of day, unless the moment is the present or a day's end
	Day, First, Today stargazer.Day // Day is today's at the present, and the data begins on First
	Action            string        // the page's own address, without a query
	Kept              url.Values    // the other parameters

	Earlier, Later []whenStep // in the order of time
	Present        string
}

type whenStep struct{ Label, Link string }

// when returns the controls for a page about the census. They reach back to the
// first description of a server that is listed now, which anyone may know.
func (s *side) when(ctx context.Context, path string, query url.Values, at, now time.Time) (when, error) {
	listed, err := s.census.At(ctx, time.Time{})
	if err != nil {
		return when{}, err
	}
	return whenOf(path, query, at, listed.FirstSeen(), now), nil
}

// whenOf returns the controls for the page at an address, which shows the time
// at. Zero, or a time yet to come, is the present. No control leads to a time
// before first, which is zero if there is no data.
func whenOf(path string, query url.Values, at, first, now time.Time) when {
	if at = stargazer.PastOrPresent(at, now); first.IsZero() {
		first = now
	}
	w := when{
		moment: now, path: path, Past: !at.IsZero(), At: atText(at), First: stargazer.DayOf(first), Today: stargazer.DayOf(now),
		Action: rootOf(path) + strings.TrimPrefix(path, "/"), Kept: url.Values{},
	}
	maps.Copy(w.Kept, query)
	w.From = query.Get("from")
	w.Kept.Del("from") // it may lie after the date that is chosen next
	w.Kept.Del("at")
	w.Kept.Del("page") // a list is of another length on another day
	w.Present = withQuery(w.Action, w.Kept)
	from := w.Today.End()
	if w.Past {
		w.moment, from = at, at
	}
	if w.Day = stargazer.DayOf(w.moment); !from.Equal(w.Day.End()) {
		w.Clock = at.UTC().Format("15:04:05.999 UTC")
	}
	step := func(label string, to time.Time) []whenStep {
		if to.Before(first) || to.After(w.Today.End()) {
			return nil
		}
		return []whenStep{{label, withQuery(w.Action, withAt(w.Kept, atText(to)))}}
	}
	w.Earlier = append(step("30 days", from.AddDate(0, 0, -30)), step("7 days", from.AddDate(0, 0, -7))...)
	w.Later = append(step("7 days", from.AddDate(0, 0, 7)), step("30 days", from.AddDate(0, 0, 30))...)
	return w
}

// carriedDate is for a page that has no past. Its links still carry on the date that the reader came with.
func carriedDate(r *http.Request) when {
	at, _ := census.ParseAt(r.URL.Query().Get("at")) // zero if there is none
	return when{At: atText(at)}
}

// FirstDay returns the link to the day on which the data begins, unless that day
// is shown, is today, or lies more than a step back.
func (w when) FirstDay() string {
	if w.First == w.Day || w.First >= w.Today || w.First <= w.Day.Plus(-30) {
		return ""
	}
	return withQuery(w.Action, withAt(w.Kept, string(w.First)))
}

// LastWholeDay is the newest day that daily figures may include. At a past time
// of day that is the day before, since the day's own figures reach beyond it.
func (w when) LastWholeDay() stargazer.Day {
	if w.Clock != "" {
		return w.Day.Plus(-1)
	}
	return w.Day
}

// link returns an address with a query, at the moment shown.
func (w when) link(address string, query url.Values) string {
	return withQuery(address, withAt(query, w.At))
}

// ranged is link for an address that shows the same range of time.
func (w when) ranged(address string, query url.Values) string {
	dated := withAt(query, w.At)
	if w.From != "" {
		dated.Set("from", w.From)
	}
	return withQuery(address, dated)
}

// choice is a link to the same page with another range of time, or another order.
type choice struct {
	whenStep
	Chosen bool
}

// within makes the choices lead back to their own section of the page.
func within(section string, choices []choice) []choice {
	choices = slices.Clone(choices)
	for i := range choices {
		choices[i].Link += "#" + section
	}
	return choices
}

// Ranges returns the choices for a page whose range has the usual number of days, or with 0 has all of them.
func (w when) Ranges(usualDays int) (choices []choice) {
	for _, days := range []struct {
		label string
		count int
	}{{"7 days", 7}, {"30 days", 30}, {"90 days", 90}, {"A year", 365}, {"All", 0}} {
		other := w
		switch other.From = string(w.Day.Plus(-days.count)); days.count {
		case usualDays:
			other.From = ""
		case 0:
			other.From = string(min(w.First, w.Day).Plus(-1))
		}
		choices = append(choices, choice{whenStep{days.label, other.ranged(w.Action, w.Kept)}, other.From == w.From})
	}
	return choices
}

// sinceFirstDay leaves out the part of a period that lies before the data.
func (w when) sinceFirstDay(period stats.Period) stats.Period {
	if start := w.First.Plus(-1).End(); period.From.Before(start) && start.Before(period.At) {
		period.From = start
	}
	return period
}

func withAt(query url.Values, at string) url.Values {
	dated := url.Values{}
	if maps.Copy(dated, query); at != "" {
		dated.Set("at", at)
	}
	return dated
}

func atText(at time.Time) string { return export.Edition{At: at}.AtText() }

func withQuery(address string, query url.Values) string {
	return strings.TrimSuffix(address+"?"+query.Encode(), "?")
}
