package web

import (
	"maps"
	"net/url"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/internal/request"
)

// when is the time that a page shows, with the controls that change it. The
// template of that name draws them.
type when struct {
	moment     time.Time // that is shown
	Past       bool
	Day, Today stargazer.Day // Day is today's at the present
	Action     string        // the page's own address, without a query
	Kept       url.Values    // the other parameters

	Earlier, Later []whenStep // in the order of time
	Present        string
}

type whenStep struct{ Label, Link string }

// whenOf returns the controls for the page at an address, which shows the time
// at. Zero, or a time yet to come, is the present.
func whenOf(path string, query url.Values, at, now time.Time) when {
	w := when{
		moment: now, Past: !stargazer.PastOrPresent(at, now).IsZero(), Day: stargazer.DayOf(now), Today: stargazer.DayOf(now),
		Action: rootOf(path) + strings.TrimPrefix(path, "/"), Kept: maps.Clone(query),
	}
	w.Kept.Del("at")
	w.Kept.Del("page") // a list is of another length on another day
	w.Present = withQuery(w.Action, w.Kept)
	if w.Past {
		w.moment, w.Day = at, stargazer.DayOf(at)
	}
	w.Earlier = append(w.step("30 days", -30), w.step("7 days", -7)...)
	w.Later = append(w.step("7 days", 7), w.step("30 days", 30)...)
	return w
}

// step returns the link to a day some way off, unless it is out of reach.
func (w when) step(label string, days int) []whenStep {
	day := w.Day.Plus(days)
	if day < request.FirstDay || day > w.Today {
		return nil
	}
	query := url.Values{"at": {string(day)}}
	maps.Copy(query, w.Kept)
	return []whenStep{{label, withQuery(w.Action, query)}}
}

// At is the date that links to other pages carry on; empty at the present.
func (w when) At() stargazer.Day {
	if w.Past {
		return w.Day
	}
	return ""
}

func withQuery(address string, query url.Values) string {
	return strings.TrimSuffix(address+"?"+query.Encode(), "?")
}
