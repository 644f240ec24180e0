package census

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Order sorts servers by a key, highest first, and then by name.
type Order struct {
	Name, Label string
	key         func(*packedServer) int64
}

// Orders starts with the default order.
var Orders = []Order{
	{"accounts", "Most accounts", func(p *packedServer) int64 { return p.believed(p.accounts) }},
	{"monthly_active", "Most active", func(p *packedServer) int64 { return p.believed(p.monthlyActive) }},
	{"posts", "Most posts", func(p *packedServer) int64 { return p.believed(p.posts) }},
	{"first_seen", "Newly found", func(p *packedServer) int64 { return p.firstSeen }},
	{"host", "Name", func(*packedServer) int64 { return 0 }},
}

// believed puts a suspect server's count below even an unknown one.
func (p *packedServer) believed(count int64) int64 {
	if p.rest.Value().Suspect() {
		return -2
	}
	return count
}

// FirstSeen is when the first of the listed servers was described, or zero with none.
func (c *Census) FirstSeen() time.Time { return firstSeenOf(c) }

var firstSeenOf = Once(func(c *Census) time.Time {
	if len(c.servers) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(c.servers, func(a, b *packedServer) int { return cmp.Compare(a.firstSeen, b.firstSeen) }).unpack().FirstSeen
})

// ServersPerPage is the length of a Listing.
const ServersPerPage = 50

// Listing is one page of the servers that a filter selects.
type Listing struct {
	Servers            []stargazer.Server
	Found, Page, Pages int64
}

// List returns a page, counted from 1, or the last one if there are fewer.
func (c *Census) List(f Filter, order Order, page int) Listing {
	type match struct {
		key   int64
		index int
	}
	matches, found := f.matcher(c.At), make([]match, 0, len(c.servers))
	for i, p := range c.servers {
		if matches(p) {
			found = append(found, match{order.key(p), i})
		}
	}
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(cmp.Compare(b.key, a.key), a.index-b.index) })
	pages := max((len(found)+ServersPerPage-1)/ServersPerPage, 1)
	page = min(page, pages)
	l := Listing{Found: int64(len(found)), Page: int64(page), Pages: int64(pages)}
	for _, m := range found[(page-1)*ServersPerPage : min(page*ServersPerPage, len(found))] {
		l.Servers = append(l.Servers, c.servers[m.index].unpack())
	}
	return l
}
