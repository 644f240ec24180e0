package web

import (
	"cmp"
	"maps"
	"slices"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/web/internal/request"
)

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

func menusOf(counts census.Facets, f census.Filter, order census.Order) []menu {
	sorting := menu{Name: "sort", Label: "Order", Chosen: order.Name}
	for _, order := range census.Orders {
		sorting.Options = append(sorting.Options, menuOption{order.Name, order.Label})
	}
	open, _ := f.OpenRegistrations.MarshalJSON()
	return []menu{
		{"software", "Software", f.Software, commonest(counts.Software, f.Software, func(name string) string { return name })},
		{"country", "Country", f.Country, commonest(counts.Countries, f.Country, countryName)},
		{"language", "Language", f.Language, commonest(counts.Languages, f.Language, languageName)},
		{"open_registrations", "Registrations", string(open), []menuOption{anyValue, {"true", "Open"}, {"false", "Closed"}}},
		{"status", "Status", string(f.Status), []menuOption{anyValue, {"up", "Up"}, {"down", "Down"}, {"gone", "Gone"}}},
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
