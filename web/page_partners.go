package web

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/traffic"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

const partnersPerPage = 50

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
	Host          stargazer.Host
	OtherNames    []stargazer.Host
	State         traffic.PartnerState
	Lasted        time.Duration // how long it has been in trouble
	Cause         string        // in a few words
	Words, Advice string
	Server        serverView
	Unanswered    bool // it keeps us out, and did not answer our last visit
	Behind        string
	Chart         chart.Trend
}

func partnerRowOf(p partners.Row, at time.Time) partnerRow {
	row := partnerRow{
		Figures: p.Figures(), Host: p.Host, OtherNames: p.OtherNames, State: p.State, Cause: notice.CauseWords(p.Partner, p.State),
		Server: viewOf(p.Server(), at), Behind: p.Behind(), Chart: chart.TrendOf(&p.Trend),
	}
	row.Words, row.Advice = notice.Explain(p.Partner, p.State)
	row.Unanswered = row.Server.Status == stargazer.OptedOut && p.Answers() == stargazer.FlagOf(false)
	if since, _ := p.Trouble(p.State); !since.IsZero() {
		row.Lasted = max(at.Sub(since), time.Second)
	}
	return row
}

func partnersViewOf(page frame, table *partners.Table, rows []partners.Row) partnersView {
	view := partnersView{frame: page, Count: int64(len(table.Rows)), Total: table.Total, Unnamed: table.Unnamed}
	for _, state := range partners.States {
		view.States = append(view.States, stateCount{state, table.States[state]})
	}
	for _, p := range rows {
		view.Rows = append(view.Rows, partnerRowOf(p, table.At))
	}
	return view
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
	answers, _ := q.Answers.MarshalJSON()
	causes := []menuOption{anyValue}
	for _, cause := range traffic.Failures {
		causes = append(causes, menuOption{string(cause), failureWords[cause]})
	}
	return []menu{
		{"state", "State", string(q.State), []menuOption{anyValue, {"failing", "Failing"}, {"refused", "Refused by us"}, {"silent", "Silent"}, {"new", "New"}, {"ok", "OK"}}},
		{"cause", "Cause", string(q.Cause), causes},
		{"answers", "Our last visit", string(answers), []menuOption{anyValue, {"true", "Answered"}, {"false", "Not answered"}}},
		{"status", "In the census", string(q.Status), []menuOption{
			anyValue, {"up", "Up"}, {"down", "Down"}, {"gone", "Gone"}, {"alias", "An alias"}, {"opted_out", "Opted out"}, {"unknown", "Not described"},
		}},
		{"software", "Software", q.Software, commonest(table.Software(), q.Software, clean.ProperName)},
		{"behind", "Release", string(behind), []menuOption{anyValue, {"true", "Behind"}, {"false", "Not known to be behind"}}},
		{"registration", "Registrations", string(q.Registration), []menuOption{anyValue, {"open", "Without approval"}, {"approval", "By approval"}, {"closed", "Closed"}}},
		sorting,
	}
}

// serverExchange is the part of a server's page that shows our exchange with it.
type serverExchange struct {
	partners.History
	Chart   chart.Trend
	Partner *partnerRow // only on the private side, at the present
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
	exchange := serverExchange{History: history, Chart: chart.TrendOf(&history.Trend)}
	if err != nil || s.name != stargazer.Private || !at.IsZero() {
		return exchange, err
	}
	table, err := s.partners.Table(ctx)
	if err != nil {
		return exchange, err
	}
	if row, found := table.Find(host); found {
		exchange.Partner = new(partnerRowOf(row, table.At))
	}
	return exchange, nil
}
