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
	busiestRows = 10 // on the front page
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
	p := request.ParamsOf(r)
	date, at, number := p.Day(), p.At(), p.Number("page", 1, traffic.HostsPerDay/rowsPerPage)
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return err
	}
	newest := s.name.LastDay(now)
	if date != "" {
		at = date.End()
	}
	frame := s.frame(r, "")
	if frame.When = whenOf("/exchange", nil, at, time.Time{}, now); date == "" && frame.When.Past {
		date = max(frame.When.LastWholeDay(), request.FirstDay)
	}
	first, last, err := s.config.Store.ExchangeSpan(r.Context(), newest)
	if err != nil {
		return err
	}
	day, err := s.partners.Exchange(r.Context(), s.name, date, now)
	if err != nil {
		return err
	}
	pages := max((len(day.Servers)+rowsPerPage-1)/rowsPerPage, 1)
	number = min(number, pages) // removals shorten a day
	frame.Title = "Exchange on " + dayWords(day.Day)
	page := exchangePage{
		dayView: s.dayView(frame, day, (number-1)*rowsPerPage, rowsPerPage),
		Page:    number, Pages: pages, Previous: number - 1,
	}
	if number < pages {
		page.Next = number + 1
	}
	if first != "" && day.Day > first {
		page.Earlier = min(day.Day.Plus(-1), last)
	}
	if first != "" && day.Day < newest {
		page.Later = max(day.Day.Plus(1), first)
	}
	return s.views.render(w, http.StatusOK, "exchange", page)
}

// exchangeSection is the front page's exchange: the latest day that was
// counted, and the days before it.
type exchangeSection struct {
	dayView
	Counting bool
	Chart    chart.Days
}

func (s *side) exchangeSection(ctx context.Context, page frame, now time.Time) (exchangeSection, error) {
	days, err := s.partners.RecentExchange(ctx, s.name, chart.DaysShown, now)
	if err != nil {
		return exchangeSection{}, err
	}
	return exchangeSection{
		dayView: s.dayView(page, days[len(days)-1], 0, busiestRows), Counting: s.config.Tap || s.config.EventsOn,
		Chart: chart.DaysOf(days),
	}, nil
}
