package web

import (
	"cmp"
	"maps"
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
	Pager   pager
	Answer  formAnswer // why the search was refused
	Listed  int64      // with no filter
	Search  string
	Release string // or branch, that is asked for
	Menus   []menu
	Rows    []serverRow

	Named stargazer.Host // the search as a name
	Exact stargazer.Host // the listed server that it names, itself, as an alias or as the domain of its accounts
}

type serverRow struct {
	serverView
	Behind string // the newer release that is in wide use
}

func (s *side) serversPage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), request.ParamsOf(r)
	f, order, number, at := p.Filter(s.config.Names), sortParam(p), p.Number("page", 1, math.MaxInt32), p.At()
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
		Search: kept.Get("q"), Release: kept.Get("version"), Menus: menusOf(listed.Facets(), f, signUp, order), Named: f.Named,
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

// withSignUp reads the page's one filter for registrations, and returns its choice in the menu. Many servers say
// that they are open, but not whether they ask for approval. A reader who asks for open servers expects those too.
func withSignUp(f census.Filter) (census.Filter, string) {
	switch {
	case f.Registration == stargazer.OpenRegistration:
		f.Registration, f.TakesAccounts, f.NotByApproval = "", true, true
		return f, string(stargazer.OpenRegistration)
	case f.Registration != "":
	case f.TakesAccounts, f.OpenRegistrations.Yes: // The second is the API's parameter.
		f.TakesAccounts, f.OpenRegistrations = true, stargazer.Flag{}
		return f, request.AnyOpenRegistration
	case f.OpenRegistrations.Known:
		f.Registration, f.OpenRegistrations = stargazer.ClosedRegistration, stargazer.Flag{}
	}
	return f, string(f.Registration)
}

// menu is a choice among the values of one parameter.
type menu struct {
	Name, Label, Chosen string
	Options             []menuOption
}

type menuOption struct{ Value, Label string }

// longestMenu bounds a menu, since servers make up their software and languages.
const longestMenu = 150

var anyValue = menuOption{"", "Any"}

// sortParam returns the order that is asked for, or the default one.
func sortParam(p *request.Params) census.Order {
	var names []string
	for _, order := range census.Orders {
		names = append(names, order.Name)
	}
	return census.Orders[max(slices.Index(names, p.OneOf("sort", names...)), 0)]
}

func menusOf(counts census.Facets, f census.Filter, signUp string, order census.Order) []menu {
	sorting := menu{Name: "sort", Label: "Order", Chosen: order.Name}
	for _, order := range census.Orders {
		sorting.Options = append(sorting.Options, menuOption{order.Name, order.Label})
	}
	asItIs := func(name string) string { return name }
	counted, _ := f.Counted.MarshalJSON()
	return []menu{
		{"software", "Software", f.Software, commonest(counts.Software, f.Software, asItIs)},
		{"country", "Country", f.Country, commonest(counts.Countries, f.Country, countryName)},
		{"language", "Language", f.Language, commonest(counts.Languages, f.Language, languageName)},
		{"registration", "Registrations", signUp, []menuOption{
			anyValue, {request.AnyOpenRegistration, "Open or on approval"}, {"open", "Open"}, {"approval", "On approval"}, {"closed", "Closed"},
		}},
		{"protocol", "Protocol", f.Protocol, commonest(counts.Protocols, f.Protocol, asItIs)},
		{"status", "Status", string(f.Status), []menuOption{anyValue, {"up", "Up"}, {"down", "Down"}, {"gone", "Gone"}}},
		{"counted", "In the totals", string(counted), []menuOption{anyValue, {"true", "Counted"}, {"false", "Left out"}}},
		sorting,
	}
}

// commonest returns the commonest values and the chosen one, by label.
func commonest(counts map[string]int, chosen string, label func(string) string) []menuOption {
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	values = values[:min(len(values), longestMenu)]
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	options := []menuOption{anyValue}
	for _, value := range values {
		options = append(options, menuOption{value, label(value)})
	}
	slices.SortFunc(options[1:], func(a, b menuOption) int { return cmp.Compare(census.Normalize(a.Label), census.Normalize(b.Label)) })
	return options
}
