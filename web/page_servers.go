package web

import (
	"math"
	"net/http"
	"strconv"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/web/internal/request"
)

type serversPage struct {
	frame
	census.Listing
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

func (s *side) serversPage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), request.ParamsOf(r)
	f, order, number, at := p.Filter(s.config.Names), sortParam(p), p.Number("page", 1, math.MaxInt32), p.At()
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return err
	}
	listed, err := s.census.At(ctx, at)
	if err != nil {
		return err
	}
	page := serversPage{
		frame: s.frame(r, "Servers"), Promises: s.promises(), Listed: int64(listed.Len()),
		Search: f.Search, Menus: menusOf(listed.Facets(), f, order), Named: f.Named,
	}
	if page.Exact, err = s.census.Resolve(ctx, f.Named, at); err != nil {
		return err
	}
	f.Named = page.Exact
	page.Listing = listed.List(f, order, number)
	for _, server := range page.Servers {
		page.Rows = append(page.Rows, serverView{server})
	}

	query := r.URL.Query() // links are built from the cleaned search, since the typed one may hold a handle
	query.Set("q", f.Search)
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	page.When = whenOf("/servers", query, at, now)
	linkTo := func(number int64) string {
		if number < 1 || number > page.Pages {
			return ""
		}
		query.Set("page", strconv.FormatInt(number, 10))
		return withQuery(page.When.Action, query)
	}
	page.Before, page.After = linkTo(page.Page-1), linkTo(page.Page+1)
	return s.views.render(w, http.StatusOK, "servers", page)
}
