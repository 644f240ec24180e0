package web

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

type serversPage struct {
	frame
	listing
	When     when
	Promises promises
	Listed   int64 // with no filter
	Search   string
	Menus    []menu
	Rows     []serverView

	Named  stargazer.Host // the search as a name
	Exact  stargazer.Host // the listed server that it names, itself, as an alias or as the domain of its accounts
	Before string         // the address of the page before
	After  string
}

func (s *Site) serversPage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), paramsOf(r)
	f, order, number, at := p.filter(s.config.Names), p.listOrder(), p.number("page", 1, math.MaxInt32), p.at()
	if err := p.check(); err != nil {
		return err
	}
	now, err := s.config.Store.Now(ctx)
	if err != nil {
		return err
	}
	census, err := s.censuses.at(ctx, at)
	if err != nil {
		return err
	}
	page := serversPage{
		frame: s.frame(r, "Servers"), Promises: s.promises(), Listed: int64(len(census.entries)),
		Search: f.text, Menus: census.menus(f, order), Named: f.named,
	}
	if page.Exact, err = s.serverNamed(ctx, f.named, at); err != nil {
		return err
	}
	f.named = page.Exact
	page.listing = census.list(f, order, number)
	for _, server := range page.Servers {
		page.Rows = append(page.Rows, serverView{server})
	}

	query := r.URL.Query()
	query.Set("q", f.text)
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	page.When = whenOf(addressed(r, "/servers", query), at, now)
	turnTo := func(number int64) string {
		if number < 1 || number > page.Pages {
			return ""
		}
		query.Set("page", strconv.FormatInt(number, 10))
		return withQuery(page.When.Action, query)
	}
	page.Before, page.After = turnTo(page.Page-1), turnTo(page.Page+1)
	return s.views.render(w, http.StatusOK, "servers", page)
}

// serverNamed returns the listed server that a name stands for, if any.
func (s *Site) serverNamed(ctx context.Context, name stargazer.Host, at time.Time) (stargazer.Host, error) {
	if name == "" {
		return "", nil
	}
	server, err := s.serverOrNone(ctx, name, at)
	if server.Listed() {
		return name, nil
	}
	if server.AliasOf != "" || err != nil || !at.IsZero() {
		return server.AliasOf, err
	}
	return s.config.Store.ServerOfDomain(ctx, name)
}

// serverOrNone gives a name of which nothing may be shown a server with no status.
func (s *Site) serverOrNone(ctx context.Context, host stargazer.Host, at time.Time) (serverView, error) {
	server, err := s.config.Store.Server(ctx, host, at)
	if errors.Is(err, store.ErrNotFound) {
		return serverView{stargazer.Server{Host: host}}, nil
	}
	return serverView{server}, err
}

// addressed returns the request under another address, to build links from: its
// own may hold a handle.
func addressed(r *http.Request, path string, query url.Values) *http.Request {
	clean := *r
	clean.URL = &url.URL{Path: path, RawQuery: query.Encode()}
	return &clean
}
