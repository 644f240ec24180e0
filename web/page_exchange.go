package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/traffic"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

const (
	rowsPerPage = 500
	mostDays    = 366 // in the chart
)

// dayView is a day of exchange with some of its rows.
type dayView struct {
	frame
	partners.ExchangeDay
	OnlyTap bool
	Rows    []partners.Traffic
	Named   int64 // servers with a row, shown or not
	Unshown int64
	Rest    partners.Traffic // of the unshown
}

// dayView shows up to limit servers, after skipping the busiest.
func (s *side) dayView(page frame, day partners.ExchangeDay, skip, limit int) dayView {
	rows := day.Servers[skip:min(skip+limit, len(day.Servers))]
	return dayView{
		frame: page, ExchangeDay: day, OnlyTap: s.config.Tap && !s.config.EventsOn,
		Rows: rows, Named: int64(len(day.Servers)), Unshown: int64(len(day.Servers) - len(rows)), Rest: day.Rest(skip, skip+len(rows)),
	}
}

type exchangePage struct {
	dayView
	Earlier, Later              stargazer.Day // empty if there is none
	Page, Pages, Previous, Next int           // likewise 0
	Counting                    bool
	Chart                       chart.Days
	Plots                       []plotView
	Ranges                      []choice
}

// PageLink returns the address of another page of the same day.
func (p exchangePage) PageLink(number int) string {
	query := url.Values{"page": {strconv.Itoa(number)}}
	if p.When.Clock != "" {
		return p.When.link(p.When.Action, query)
	}
	query.Set("day", string(p.Day))
	return withQuery(p.When.Action, query)
}

// exchangePage shows the day that is asked for, or else the last that was over at the time "at".
func (s *side) exchangePage(w http.ResponseWriter, r *http.Request) error {
	page, err := s.exchangePageOf(r, request.ParamsOf(r))
	if err != nil {
		return err
	}
	return s.views.render(w, http.StatusOK, "exchange", page)
}

func (s *side) exchangePageOf(r *http.Request, p *request.Params) (page exchangePage, err error) {
	ctx, date, number := r.Context(), p.Day(), p.Number("page", 1, traffic.HostsPerDay/rowsPerPage)
	times, err := p.CheckPeriod(s.config.Store, 0)
	if err != nil {
		return page, err
	}
	at, now := times.Past, times.Now
	newest := s.name.LastDay(now)
	if date != "" {
		at = date.End()
	}
	first, last, err := s.config.Store.ExchangeSpan(ctx, newest)
	if err != nil {
		return page, err
	}
	frame := s.frame(r, "")
	if frame.When = whenOf("/exchange", p.Kept("day"), at, time.Time{}, now); date == "" && frame.When.Past {
		date = max(frame.When.LastWholeDay(), request.FirstDay)
	}
	day, err := s.partners.Exchange(ctx, s.name, date, now)
	if err == nil && s.name == stargazer.Public {
		day.Servers, err = s.featuredFirst(ctx, day.Servers)
	}
	if err != nil {
		return page, err
	}
	pages := max((len(day.Servers)+rowsPerPage-1)/rowsPerPage, 1)
	number = min(number, pages) // removals shorten a day
	frame.Title = "Exchange on " + dayWords(day.Day)
	page = exchangePage{
		dayView: s.dayView(frame, day, (number-1)*rowsPerPage, rowsPerPage),
		Page:    number, Pages: pages, Previous: number - 1, Counting: s.config.Tap || s.config.EventsOn,
	}
	if number < pages {
		page.Next = number + 1
	}
	if first != "" && day.Day < newest {
		page.Later = max(day.Day.Plus(1), first)
	}
	if first != "" && day.Day > first {
		page.Earlier = min(day.Day.Plus(-1), last)
	}
	if first == "" {
		return page, nil
	}
	return page, s.addDays(ctx, &page, times.From, min(day.Day, newest), now)
}

// addDays draws the days up to the last. Without a start they are the usual number.
func (s *side) addDays(ctx context.Context, page *exchangePage, from time.Time, last stargazer.Day, now time.Time) error {
	shown := chart.DaysShown
	if !from.IsZero() {
		shown = min(max(page.When.Day.Since(stargazer.DayOf(from)), 2), mostDays)
	}
	days, err := s.partners.RecentExchange(ctx, s.name, last, shown, now)
	if err != nil {
		return err
	}
	page.Chart, page.Ranges = chart.DaysOf(days, shown), page.When.Ranges(chart.DaysShown)
	page.Ranges = page.Ranges[:len(page.Ranges)-1] // The chart has a year at most.
	page.Plots = page.plots(nil, page.Chart.Plot)
	return nil
}

// featuredFirst moves the servers that may not be put forward to the end.
func (s *side) featuredFirst(ctx context.Context, servers []partners.Traffic) ([]partners.Traffic, error) {
	unfeatured, err := s.config.Store.Unfeatured(ctx)
	var first, last []partners.Traffic
	for _, server := range servers {
		if unfeatured[server.Host] {
			last = append(last, server)
		} else {
			first = append(first, server)
		}
	}
	return append(first, last...), err
}

// exchangeSection is the front page's exchange: the latest day that was counted.
type exchangeSection struct {
	dayView
	Counting bool
}

func (s *side) exchangeSection(ctx context.Context, page frame, now time.Time) (exchangeSection, error) {
	days, err := s.partners.RecentExchange(ctx, s.name, s.name.LastDay(now), 1, now)
	if err != nil {
		return exchangeSection{}, err
	}
	return exchangeSection{s.dayView(page, days[len(days)-1], 0, 0), s.config.Tap || s.config.EventsOn}, nil
}
