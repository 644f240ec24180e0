package request

import (
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/traffic"
)

// PartnerQuery returns the search, the filters and the order of a list of partners.
func (p *Params) PartnerQuery(names stargazer.Names) partners.Query {
	search, _ := p.search(names)
	q := partners.Query{
		Search: search, State: oneOf(p, "state", partners.States...), Software: strings.ToLower(p.Text("software")),
		Status:       oneOf(p, "status", stargazer.Up, stargazer.Down, stargazer.Gone, stargazer.Alias, stargazer.OptedOut, partners.UnknownStatus),
		Registration: oneOf(p, "registration", stargazer.OpenRegistration, stargazer.ApprovalRegistration, stargazer.ClosedRegistration),
	}
	q.Behind, q.Answers, q.Cause = p.flag("behind"), p.flag("answers"), oneOf(p, "cause", traffic.Failures...)
	var orders []string
	for _, order := range partners.Orders {
		orders = append(orders, order.Name)
	}
	q.Order = max(slices.Index(orders, p.OneOf("sort", orders...)), 0)
	return q
}

func oneOf[Word ~string](p *Params, name string, choices ...Word) Word {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	return Word(p.OneOf(name, words...))
}
