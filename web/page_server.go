package web

import (
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/internal/request"
)

type serverPage struct {
	frame
	Server   serverView // with no status if nothing was listed then
	Present  serverView
	Behind   string // the newer release of its branch that is in wide use, if any
	Aliases  []stargazer.Host
	ServerAt stargazer.Host // the listed server that gives this name as the domain of its accounts
	History  serverHistory
	Exchange serverExchange
}

func (s *side) serverPage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), request.ParamsOf(r)
	host, at := p.PathHost(s.config.Names), p.At()
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return err
	}
	at = stargazer.PastOrPresent(at, now)
	page := serverPage{frame: s.frame(r, string(host))}
	present, err := s.census.Server(ctx, host, time.Time{})
	if err != nil {
		return err
	}
	page.Present = viewOf(present, now)
	if page.Server = page.Present; !at.IsZero() {
		past, err := s.census.Server(ctx, host, at)
		if err != nil {
			return err
		}
		page.Server = viewOf(past, at)
	} else if present.Status != stargazer.Alias {
		if page.ServerAt, err = s.config.Store.ServerOfDomain(ctx, host); err != nil {
			return err
		}
	}
	if page.Exchange, err = s.serverExchange(ctx, host, at, now); err != nil {
		return err
	}
	history, err := s.config.Store.History(ctx, host)
	if err != nil {
		return err
	}
	var first time.Time // Before it, this page has no description to show.
	if len(history) > 0 {
		first = history[0].ObservedAt
	}
	page.When = whenOf("/servers/"+string(host), p.Kept(), at, first, now) // not the typed path, which may hold a handle
	if page.Server.Status == "" && len(page.Exchange.Days) == 0 {
		return s.views.render(w, http.StatusNotFound, "server", page)
	}
	if page.Server.Listed() {
		page.History = historyOf(history, page.Server.Server, at)
		if !page.When.Past { // the store knows only those of today
			listed, err := s.census.At(ctx, time.Time{})
			if err != nil {
				return err
			}
			page.Behind = listed.Behind(page.Server.Server)
			if page.Aliases, err = s.config.Store.ConfirmedAliases(ctx, host); err != nil {
				return err
			}
		}
	}
	return s.views.render(w, http.StatusOK, "server", page)
}
