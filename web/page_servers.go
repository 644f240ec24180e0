package web

import (
	"math"
	"net/http"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/web/internal/request"
)

type serversPage struct {
	frame
	census.Listing
	Pager       pager
	Answer      formAnswer // why the search was refused
	Listed      int64      // with no filter
	Search      string
	Release     string // or branch, that is asked for
	Menus       []menu
	Rows        []serverRow
	ByFirstSeen bool

	Named stargazer.Host // the search as a name
	Exact stargazer.Host // the listed server that it names, itself, as an alias or as the domain of its accounts
}

type serverRow struct {
	serverView
	Behind string // the newer release that is in wide use
}

func (s *side) serversPage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), request.ParamsOf(r)
	f, order, number, at := p.Filter(s.config.Names), p.Order(census.Orders[0]), p.Number("page", 1, math.MaxInt32), p.At()
	f, signUp := withSignUp(f)
	err := p.Check()
	refusal := answerTo(err, "q", "version")
	if err != nil && !refusal.Refused() {
		return err
	}
	now, err := s.config.Store.Now(ctx)
	if err != nil {
		return err
	}
	kept := p.Kept("page")
	listed, err := s.census.At(ctx, at)
	if err != nil {
		return err
	}
	page := serversPage{
		frame: s.frame(r, "Servers"), Listed: int64(listed.Len()),
		Answer: refusal,
		Search: kept.Get("q"), Release: kept.Get("version"), Menus: menusOf(listed, f, signUp, order), Named: f.Named, ByFirstSeen: order.Name == "first_seen",
	}
	if page.When, err = s.when(ctx, "/servers", kept, at, now); err != nil {
		return err
	}
	if refusal.Refused() {
		return s.views.render(w, refusal.Status, "servers", page)
	}
	if page.Exact, err = s.census.Resolve(ctx, f.Named, at); err != nil {
		return err
	}
	f.Named = page.Exact
	page.Listing = listed.List(f, order, number)
	for _, server := range page.Servers {
		page.Rows = append(page.Rows, serverRow{viewOf(server, listed.At), listed.Behind(server)})
	}
	page.Pager = pager{page.Page, page.Pages, page.Root + "servers", kept}
	return s.views.render(w, http.StatusOK, "servers", page)
}

// Choices says in a few words what is filtered for, since a phone folds the menus away.
func (p serversPage) Choices() (choices []string) {
	for _, m := range p.Menus {
		if i := slices.IndexFunc(m.Options, func(o menuOption) bool { return o.Value == m.Chosen }); i > 0 {
			choices = append(choices, m.Options[i].Label)
		}
	}
	if p.Release != "" {
		choices = append(choices, p.Release)
	}
	return choices
}
