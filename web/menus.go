package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"example.org/stargazer/stargazer"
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

func (c *census) menus(f filter, order listOrder) []menu {
	// Counting by handle first hashes each distinct value once.
	programs, kinds, places := map[unique.Handle[program]]int{}, map[unique.Handle[traits]]int{}, map[unique.Handle[stargazer.Location]]int{}
	for _, e := range c.entries {
		programs[e.program]++
		kinds[e.traits]++
		places[e.location]++
	}
	software, languages, countries := map[string]int{}, map[string]int{}, map[string]int{}
	for program, n := range programs {
		software[program.Value().software] += n
	}
	for place, n := range places {
		countries[place.Value().Country] += n
	}
	for kind, n := range kinds {
		for tag := range strings.FieldsSeq(kind.Value().languages) {
			base, _, _ := strings.Cut(tag, "-")
			languages[base] += n
		}
	}
	sorting := menu{Name: "sort", Label: "Order", Chosen: order.name}
	for _, order := range listOrders {
		sorting.Options = append(sorting.Options, menuOption{order.name, order.label})
	}
	open, _ := f.openRegistrations.MarshalJSON()
	return []menu{
		{"software", "Software", f.software, commonest(software, f.software, func(name string) string { return name })},
		{"country", "Country", f.country, commonest(countries, f.country, countryName)},
		{"language", "Language", f.language, commonest(languages, f.language, languageName)},
		{"open_registrations", "Registrations", string(open), []menuOption{anyValue, {"true", "Open"}, {"false", "Closed"}}},
		{"status", "Status", string(f.status), []menuOption{anyValue, {"up", "Up"}, {"down", "Down"}, {"gone", "Gone"}}},
		sorting,
	}
}

// commonest returns the commonest values and the chosen one, by label.
func commonest(counts map[string]int, chosen string, label func(string) string) []menuOption {
	delete(counts, "")
	values := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	values = values[:min(len(values), longestMenu)]
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(values, chosen)
	}
	options := []menuOption{anyValue}
	for _, value := range values {
		options = append(options, menuOption{value, label(value)})
	}
	slices.SortFunc(options[1:], func(a, b menuOption) int { return cmp.Compare(fold(a.Label), fold(b.Label)) })
	return options
}

func languageName(tag string) string {
	parsed, err := language.Raw.Parse(tag)
	if err != nil {
		return tag
	}
	return cmp.Or(display.English.Tags().Name(parsed), tag)
}
