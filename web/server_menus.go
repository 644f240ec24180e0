package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/web/internal/request"
)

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

func menusOf(listed *census.Census, f census.Filter, signUp string, order census.Order) []menu {
	sorting := menu{Name: "sort", Label: "Order", Chosen: order.Name}
	for _, order := range census.Orders {
		sorting.Options = append(sorting.Options, menuOption{order.Name, order.Label})
	}
	asItIs := func(name string) string { return name }
	counted, _ := f.Counted.MarshalJSON()
	behind, _ := f.Behind.MarshalJSON()
	counts, network := listed.Facets(), ""
	if f.Network != 0 {
		network = fmt.Sprint(f.Network)
	}
	var software string
	if len(f.Software) > 0 {
		software = f.Software[len(f.Software)-1] // The last of several is the whole list.
	}
	return []menu{
		{"software", "Software", software, commonest(counts.Software, software, func(list string) string { return properNames(strings.Split(list, ",")) })},
		{"behind", "Behind a newer release", string(behind), []menuOption{anyValue, {"true", "Behind"}, {"false", "Not behind"}}},
		{"country", "Country", f.Country, commonest(counts.Countries, f.Country, countryName)},
		{"network", "Network", network, commonest(counts.Networks, network, func(asn string) string { return cmp.Or(counts.NetworkNames[asn], "AS"+asn) })},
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
