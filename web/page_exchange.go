package web

import (
	"cmp"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
)

const rowsPerPage = 500

// dayView is a day of exchange with some of its rows.
type dayView struct {
	frame
	Day                   stargazer.Day
	Counted, Open, Capped bool
	OnlyTap               bool
	Total                 traffic
	Rows                  []traffic
	Others                traffic
	Named                 int64 // servers with a row, shown or not
	Unshown               int64
}

func (s *Site) dayView(page frame, day *exchangeDay, now time.Time, skip, limit int) dayView {
	rows := day.rows(skip, limit)
	return dayView{
		frame: page, Day: day.Day, Counted: day.Counted, Open: day.Day >= stargazer.DayOf(now), Capped: day.Capped,
		OnlyTap: s.config.Tap && !s.config.EventsOn, Total: day.total(), Rows: rows, Others: day.others(),
		Named: int64(len(day.named)), Unshown: int64(len(day.named) - len(rows)),
	}
}

type exchangePage struct {
	dayView
	Earlier, Later              stargazer.Day // empty if there is none
	Page, Pages, Previous, Next int           // likewise 0
}

func (s *Site) exchangePage(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	date, number := p.day(), p.number("page", 1, stargazer.HostsPerDay/rowsPerPage)
	if err := p.check(); err != nil {
		return err
	}
	now, err := s.config.Store.Now(r.Context())
	if err != nil {
		return err
	}
	newest := s.ledger.newest(now)
	day, err := s.ledger.day(r.Context(), cmp.Or(date, newest), now)
	if err != nil {
		return err
	}
	pages := max((len(day.named)+rowsPerPage-1)/rowsPerPage, 1)
	number = min(number, pages) // removals shorten a day
	page := exchangePage{
		dayView: s.dayView(s.frame(r, "Exchange on "+dayWords(day.Day)), day, now, (number-1)*rowsPerPage, rowsPerPage),
		Page:    number, Pages: pages, Previous: number - 1,
	}
	if number < pages {
		page.Next = number + 1
	}
	if day.Day > firstDay {
		page.Earlier = min(day.Day.Plus(-1), newest)
	}
	if day.Day < newest {
		page.Later = day.Day.Plus(1)
	}
	return s.views.render(w, http.StatusOK, "exchange", page)
}
