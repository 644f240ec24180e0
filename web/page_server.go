package web

import (
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
)

type serverPage struct {
	frame
	When     when
	Promises promises
	Server   serverView // with no status if nothing was listed then
	Present  serverView
	Aliases  []stargazer.Host
	ServerAt stargazer.Host // the listed server that gives this name as the domain of its accounts
	Story    story
}

func (s *Site) serverPage(w http.ResponseWriter, r *http.Request) error {
	host, err := s.hostInPath(r)
	if err != nil {
		return err
	}
	ctx, p := r.Context(), paramsOf(r)
	at := p.at()
	if err := p.check(); err != nil {
		return err
	}
	now, err := s.config.Store.Now(ctx)
	if err != nil {
		return err
	}
	page := serverPage{
		frame: s.frame(r, string(host)), Promises: s.promises(),
		When: whenOf(addressed(r, "/servers/"+string(host), r.URL.Query()), at, now),
	}
	if page.Present, err = s.serverOrNone(ctx, host, time.Time{}); err != nil {
		return err
	}
	if page.Server = page.Present; page.When.Past {
		if page.Server, err = s.serverOrNone(ctx, host, at); err != nil {
			return err
		}
	}
	if page.Present.Status != stargazer.Alias {
		if page.ServerAt, err = s.config.Store.ServerOfDomain(ctx, host); err != nil {
			return err
		}
	}
	if page.Server.Status == "" {
		return s.views.render(w, http.StatusNotFound, "server", page)
	}
	if page.Server.Listed() {
		history, err := s.config.Store.History(ctx, host)
		if err != nil {
			return err
		}
		page.Story = storyOf(history, page.Server.Server, at)
		if !page.When.Past { // the store knows only those of today
			if page.Aliases, err = s.config.Store.ConfirmedAliases(ctx, host); err != nil {
				return err
			}
		}
	}
	return s.views.render(w, http.StatusOK, "server", page)
}
