package web

import (
	"cmp"
	"slices"

	"example.org/stargazer/stargazer"
)

// A listOrder sorts servers by a key, highest first, and then by name.
type listOrder struct {
	name, label string
	key         func(*entry) int64
}

// listOrders starts with the usual one.
var listOrders = []listOrder{
	{"accounts", "Most accounts", func(e *entry) int64 { return e.believed(e.accounts) }},
	{"monthly_active", "Most active", func(e *entry) int64 { return e.believed(e.monthlyActive) }},
	{"posts", "Most posts", func(e *entry) int64 { return e.believed(e.posts) }},
	{"first_seen", "Newly found", func(e *entry) int64 { return int64(e.firstSeen) }},
	{"host", "Name", func(*entry) int64 { return 0 }},
}

// believed puts a suspect server's count below even an unknown one.
func (e *entry) believed(count int64) int64 {
	if e.traits.Value().suspicion != "" {
		return -2
	}
	return count
}

func (p *params) listOrder() listOrder {
	names := make([]string, len(listOrders))
	for i, order := range listOrders {
		names[i] = order.name
	}
	return listOrders[max(slices.Index(names, p.oneOf("sort", names...)), 0)]
}

const serversPerPage = 50

// listing is one page of the servers that a filter takes.
type listing struct {
	Servers            []stargazer.Server
	Found, Page, Pages int64
}

// list returns a page, or the last one if there are fewer.
func (c *census) list(f filter, order listOrder, page int) listing {
	type place struct {
		key   int64
		index int
	}
	places := make([]place, 0, len(c.entries))
	for i, e := range c.entries {
		if f.takes(e) {
			places = append(places, place{order.key(e), i})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(b.key, a.key), a.index-b.index) })
	pages := max((len(places)+serversPerPage-1)/serversPerPage, 1)
	page = min(page, pages)
	l := listing{Found: int64(len(places)), Page: int64(page), Pages: int64(pages)}
	for _, p := range places[(page-1)*serversPerPage : min(page*serversPerPage, len(places))] {
		l.Servers = append(l.Servers, c.entries[p.index].server())
	}
	return l
}
