package web

import (
	"net/http"
	"net/url"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/internal/request"
)

type serverPage struct {
	frame
	Server   serverView // with no status if nothing was listed then
	Present  serverView
	Behind   string // the newer release that is in wide use, if any
	Aliases  []stargazer.Host
	ServerAt stargazer.Host // the listed server that gives this name as the domain of its accounts
	History  serverHistory
	Plots    []plotView
	Exchange serverExchange
}

func (s *side) serverPage(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	page, err := s.serverPageOf(r, p, p.PathHost(s.config.Names))
	if err != nil {
		return err
	}
	status := http.StatusOK
	if page.Server.Status == "" && len(page.Exchange.Days) == 0 && page.Exchange.Partner == nil {
		status = http.StatusNotFound
	}
	return s.views.render(w, status, "server", page)
}

func (s *side) serverPageOf(r *http.Request, p *request.Params, host stargazer.Host) (page serverPage, err error) {
	ctx := r.Context()
	times, err := p.CheckPeriod(s.config.Store, 0)
	if err != nil {
		return page, err
	}
	at, now := times.Past, times.Now
	page = serverPage{frame: s.frame(r, string(host))}
	present, err := s.census.Server(ctx, host, time.Time{})
	if err != nil {
		return page, err
	}
	page.Present = viewOf(present, now)
	if page.Server = page.Present; !at.IsZero() {
		past, err := s.census.Server(ctx, host, at)
		if err != nil {
			return page, err
		}
		page.Server = viewOf(past, at)
	}
	if page.Server.Status != stargazer.Alias {
		if page.ServerAt, err = s.census.ServerOfDomain(ctx, host, at); err != nil {
			return page, err
		}
	}
	if page.Exchange, err = s.serverExchange(ctx, host, at, now); err != nil {
		return page, err
	}
	history, err := s.config.Store.History(ctx, host)
	if err != nil {
		return page, err
	}
	var first time.Time // Before it, this page has no description to show.
	if len(history) > 0 {
		first = history[0].ObservedAt
	}
	page.When = whenOf("/servers/"+string(host), p.Kept("host"), at, first, now) // not the typed path, which may hold a handle
	if !page.Server.Listed() {
		return page, nil
	}
	page.History = historyOf(history, page.Server.Server, at)
	page.Plots = page.plots(url.Values{"host": {string(host)}}, countPlots(page.History.Readings, times.From)...)
	listed, err := s.census.At(ctx, at)
	if err != nil {
		return page, err
	}
	if page.Behind = listed.Behind(page.Server.Server); !page.When.Past { // The store knows only today's aliases.
		page.Aliases, err = s.config.Store.ConfirmedAliases(ctx, host)
	}
	return page, err
}
