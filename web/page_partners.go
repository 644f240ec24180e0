package web

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/traffic"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

const (
	partnersPerPage = 50
	worstPartners   = 5 // on the front page
)

// partnersView is some of the partners, with the figures of all.
type partnersView struct {
	frame
	Count          int64
	States         []stateCount
	Total, Unnamed partners.Figures
	Rows           []partnerRow
}

type stateCount struct {
	State traffic.PartnerState
	Count int64
}

type partnerRow struct {
	partners.Figures
	Host   stargazer.Host
	State  traffic.PartnerState
	Lasted time.Duration // how long it has been failing or silent
	Server serverView
	Behind string
	Chart  chart.Trend
}

func partnersViewOf(page frame, table *partners.Table, rows []partners.Row) partnersView {
	view := partnersView{frame: page, Count: int64(len(table.Rows)), Total: table.Total, Unnamed: table.Unnamed}
	for _, state := range partners.States {
		view.States = append(view.States, stateCount{state, table.States[state]})
	}
	for _, p := range rows {
		row := partnerRow{Figures: p.Figures(), Host: p.Host, State: p.State, Server: viewOf(p.Server(), table.At), Behind: p.Behind(), Chart: chart.TrendOf(&p.Trend)}
		switch p.State {
		case traffic.FailingPartner:
			row.Lasted = table.At.Sub(p.FailingSince)
		case traffic.SilentPartner:
			row.Lasted = table.At.Sub(p.LastReceived)
		}
		view.Rows = append(view.Rows, row)
	}
	return view
}

// partnersAtAGlance is the front page's partners: the worst few that are failing or
// silent. It is nil in public, and while there is no partner.
func (s *side) partnersAtAGlance(ctx context.Context, page frame) (*partnersView, error) {
	if s.name != stargazer.Private {
		return nil, nil
	}
	table, err := s.partners.Table(ctx)
	if err != nil || len(table.Rows) == 0 {
		return nil, err
	}
	worst := slices.DeleteFunc(table.List(partners.Query{}, 1, worstPartners).Rows, func(p partners.Row) bool {
		return p.State != traffic.FailingPartner && p.State != traffic.SilentPartner
	})
	return new(partnersViewOf(page, table, worst)), nil
}

type partnersPage struct {
	partnersView
	Found     int64
	Pager     pager
	Answer    formAnswer // why the search was refused
	Search    string
	Menus     []menu
	JSON, CSV string // the addresses of all that was found
}

func (s *side) partnersPage(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	q, number := p.PartnerQuery(s.config.Names), p.Number("page", 1, math.MaxInt32)
	p.At() // The page is about the present, but its links carry a date on.
	err := p.Check()
	refusal, kept := answerTo(err, "q"), p.Kept("page", "at")
	if err != nil && !refusal.Refused() {
		return err
	}
	table, err := s.partners.Table(r.Context())
	if err != nil {
		return err
	}
	list := table.List(q, number, partnersPerPage)
	page := partnersPage{
		partnersView: partnersViewOf(s.frame(r, "Partners"), table, list.Rows),
		Found:        list.Found, Answer: refusal, Search: kept.Get("q"), Menus: partnerMenus(table, q),
	}
	page.When = carriedDate(r)
	page.JSON, page.CSV = withQuery(page.Root+"api/v1/partners", kept), withQuery(page.Root+"api/v1/partners.csv", kept)
	page.Pager = pager{list.Page, list.Pages, page.Root + "partners", kept}
	return s.views.render(w, cmp.Or(refusal.Status, http.StatusOK), "partners", page)
}

func partnerMenus(table *partners.Table, q partners.Query) []menu {
	sorting := menu{Name: "sort", Label: "Order", Chosen: partners.Orders[q.Order].Name}
	for _, order := range partners.Orders {
		sorting.Options = append(sorting.Options, menuOption{order.Name, order.Label})
	}
	behind, _ := q.Behind.MarshalJSON()
	return []menu{
		{"state", "State", string(q.State), []menuOption{anyValue, {"failing", "Failing"}, {"silent", "Silent"}, {"new", "New"}, {"ok", "OK"}}},
		{"status", "In the census", string(q.Status), []menuOption{
			anyValue, {"up", "Up"}, {"down", "Down"}, {"gone", "Gone"}, {"alias", "An alias"}, {"opted_out", "Opted out"}, {"unknown", "Not described"},
		}},
		{"software", "Software", q.Software, commonest(table.Software(), q.Software, clean.ProperName)},
		{"behind", "Release", string(behind), []menuOption{anyValue, {"true", "Behind"}, {"false", "Not known to be behind"}}},
		{"registration", "Kind of sign-up", string(q.Registration), []menuOption{anyValue, {"open", "Without approval"}, {"approval", "By approval"}, {"closed", "Closed"}}},
		sorting,
	}
}

// serverExchange is the part of a server's page that shows our exchange with it.
type serverExchange struct {
	partners.History
	Chart chart.Trend
}

// serverExchange has no days where this side may show none. A zero at is the present.
func (s *side) serverExchange(ctx context.Context, host stargazer.Host, at, now time.Time) (serverExchange, error) {
	if !s.shows.Exchange {
		return serverExchange{}, nil
	}
	last := s.name.LastDay(now)
	if !at.IsZero() { // A day counts from its last moment on.
		last = min(last, stargazer.LastDayBy(at))
	}
	history, err := s.partners.ExchangeWith(ctx, s.name, host, last, now)
	return serverExchange{history, chart.TrendOf(&history.Trend)}, err
}
