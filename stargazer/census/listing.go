package census

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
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
	ByHost,
}

// ByHost is the order of names.
var ByHost = Order{Name: "host", Label: "Name"}

// match is a server with its key in an Order.
type match struct {
	key    int64
	server *packedServer
}

func compareMatches(a, b match) int {
	if a.key != b.key {
		return cmp.Compare(b.key, a.key)
	}
	return cmp.Compare(a.server.host, b.server.host)
}

// matchOf puts a server that is not featured below all others, except in the order of names.
func (c *Census) matchOf(p *packedServer, order Order) match {
	switch {
	case order.key == nil:
		return match{0, p}
	case !c.Featured(p.host):
		return match{-3, p}
	}
	return match{order.key(p), p}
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
	var found int
	matches, first := c.matcher(f), stats.Leaders[match]{Limit: min(page, len(c.servers)) * ServersPerPage, Order: compareMatches}
	for _, p := range c.servers {
		if matches(p) {
			first.Add(c.matchOf(p, order))
			found++
		}
	}
	pages := max((found+ServersPerPage-1)/ServersPerPage, 1)
	page = min(page, pages)
	l := Listing{Found: int64(found), Page: int64(page), Pages: int64(pages)}
	for _, m := range first.Sorted()[(page-1)*ServersPerPage:] {
		l.Servers = append(l.Servers, m.server.unpack())
	}
	return l
}

// Cursor is a place in an Order. Unlike an offset, it skips and repeats nothing when
// servers come and go between two requests. The zero value is the start.
type Cursor struct {
	Key  int64
	Host stargazer.Host
}

// Find returns up to limit servers after a cursor, and the cursor for those that follow, if any do.
func (c *Census) Find(f Filter, order Order, after Cursor, limit int) (found []stargazer.Server, next Cursor) {
	matches, last := c.matcher(f), match{after.Key, &packedServer{host: after.Host}}
	first, taken := stats.Leaders[match]{Limit: limit + 1, Order: compareMatches}, 0
	for _, p := range c.servers {
		if m := c.matchOf(p, order); (after.Host == "" || compareMatches(m, last) > 0) && matches(p) {
			first.Add(m)
			if taken++; order.key == nil && taken > limit {
				break
			}
		}
	}
	for i, m := range first.Sorted() {
		if i == limit {
			return found, Cursor{last.key, last.server.host}
		}
		found, last = append(found, m.server.unpack()), m
	}
	return found, Cursor{}
}
