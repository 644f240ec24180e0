package partners

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/traffic"
)

// States are the states, worst first.
var States = []traffic.PartnerState{traffic.FailingPartner, traffic.RefusedPartner, traffic.SilentPartner, traffic.NewPartner, traffic.OKPartner}

// Table is all partners, judged and joined with the census. The page, the
// API and the front page all show it, so they cannot disagree.
type Table struct {
	*traffic.Partners
	Rows           []Row // by host
	States         map[traffic.PartnerState]int64
	Total, Unnamed Figures

	census         *census.Census
	unlisted       map[stargazer.Host]stargazer.Host
	unlistedVisits map[stargazer.Host]stargazer.Outcome
}

// Row is a partner in a Table.
type Row struct {
	*traffic.Partner
	State traffic.PartnerState
	Week  traffic.PartnerDay

	table *Table
}

// Figures are the numbers that are shown of some traffic.
type Figures struct {
	Received int64           `json:"received"`
	Refused  int64           `json:"refused"`
	Sent     stargazer.Count `json:"sent"`
	Failed   stargazer.Count `json:"failed"`
}

// figuresOf makes sent and failed unknown if no outbound delivery at all was reported in that time.
func figuresOf(n, all traffic.PartnerDay) Figures {
	outbound := func(n int32) stargazer.Count { return stargazer.Count{N: int64(n), Known: all.Sent > 0} }
	return Figures{int64(n.Received), int64(n.Refused), outbound(n.Sent), outbound(n.Failed)}
}

// Table returns the partners as they stand now. It is for the private side.
func (r *Reader) Table(ctx context.Context) (*Table, error) {
	partners, err := r.readPartners(ctx)
	if err != nil {
		return nil, err
	}
	t := &Table{Partners: partners, Rows: make([]Row, len(partners.List)), States: map[traffic.PartnerState]int64{}}
	if t.unlisted, err = r.store.Unlisted(ctx); err != nil {
		return nil, err
	}
	if t.unlistedVisits, err = r.store.UnlistedVisits(ctx); err != nil {
		return nil, err
	}
	if t.census, err = r.census.At(ctx, time.Time{}); err != nil {
		return nil, err
	}
	var named traffic.PartnerDay
	for i := range partners.List {
		p := &partners.List[i]
		row := Row{Partner: p, State: p.State(&t.All, t.At), Week: p.Trend.Week(), table: t}
		t.Rows[i] = row
		t.States[row.State]++
		named.Add(row.Week)
	}
	all := t.All.Week()
	t.Total, t.Unnamed = figuresOf(all, all), figuresOf(traffic.PartnerDay{
		Received: all.Received - named.Received, Refused: all.Refused - named.Refused, Sent: all.Sent - named.Sent, Failed: all.Failed - named.Failed,
	}, all)
	return t, nil
}

// Figures are those of the last WeekDays.
func (r Row) Figures() Figures {
	return figuresOf(r.Week, traffic.PartnerDay{Sent: int32(r.table.Total.Sent.N)})
}

// Server is what the census knows of the partner. It has no status if that is
// nothing, and nothing but its status if it opted out.
func (r Row) Server() stargazer.Server {
	if server, listed := r.table.census.Server(r.Host); listed {
		return server
	}
	original, held := r.table.unlisted[r.Host]
	if held && original == "" {
		return stargazer.Server{Host: r.Host, Status: stargazer.OptedOut}
	}
	if _, listed := r.table.census.Server(original); listed {
		return stargazer.Server{Host: r.Host, Status: stargazer.Alias, AliasOf: original}
	}
	return stargazer.Server{}
}

// Cause is the commonest kind of failure behind a partner that is failing or refused.
func (r Row) Cause() traffic.Failure {
	_, cause := r.Trouble(r.State)
	return cause
}

// Answers reports whether the partner answered our last visit, even if only to keep us out. It is unknown before the first.
func (r Row) Answers() stargazer.Flag {
	server, outcome := r.Server(), r.table.unlistedVisits[r.Host]
	switch {
	case server.Listed() || outcome == "":
		return stargazer.Flag{Yes: server.Status == stargazer.Up, Known: server.Listed()}
	case server.Status == stargazer.OptedOut:
		return stargazer.FlagOf(stargazer.StatusAfter(stargazer.Up, outcome) == stargazer.OptedOut)
	}
	return stargazer.FlagOf(!slices.Contains([]stargazer.Outcome{stargazer.NoSuchName, stargazer.Unreachable, stargazer.Failed, stargazer.RobotsUnread, stargazer.Ended}, outcome))
}

// Find returns the partner that has a name.
func (t *Table) Find(name stargazer.Host) (Row, bool) {
	i := slices.IndexFunc(t.Rows, func(r Row) bool { return r.Host == name || slices.Contains(r.OtherNames, name) })
	if i < 0 {
		return Row{}, false
	}
	return t.Rows[i], true
}

// Behind is the release in wide use that has replaced the partner's, if any.
func (r Row) Behind() string { return r.table.census.Behind(r.Server()) }

// Software counts the partners by their software, where the census knows it.
func (t *Table) Software() map[string]int {
	counts := map[string]int{}
	for i := range t.Rows {
		if name := t.Rows[i].Server().Software; name != "" {
			counts[name]++
		}
	}
	return counts
}

// UnknownStatus selects the partners of which the census knows nothing.
const UnknownStatus stargazer.Status = "unknown"

// Query selects and sorts partners. The zero query gives all, the worst first.
type Query struct {
	Search          string // a part of the name
	State           traffic.PartnerState
	Software        string
	Status          stargazer.Status
	Registration    stargazer.Registration
	Behind, Answers stargazer.Flag
	Cause           traffic.Failure
	Order           int // in Orders
}

func (q Query) matches(r *Row) bool {
	return (q.State == "" || q.State == r.State) &&
		(q.Software == "" || q.Software == r.Server().Software) &&
		(q.Status == "" || q.Status == cmp.Or(r.Server().Status, UnknownStatus)) &&
		(q.Registration == "" || q.Registration == r.Server().Registration) &&
		(q.Cause == "" || q.Cause == r.Cause()) && (!q.Answers.Known || q.Answers == r.Answers()) &&
		(!q.Behind.Known || q.Behind.Yes == (r.Behind() != ""))
}

// Order sorts partners by a key, lowest first, and then by name.
type Order struct {
	Name, Label string
	key         func(*Row) sortKey
}

type sortKey [3]int64

// Orders starts with the default order.
var Orders = []Order{
	{"worst", "Worst first", worstFirst},
	{"received", "Most received", func(r *Row) sortKey { return sortKey{-int64(r.Week.Received)} }},
	{"refused", "Most refused", func(r *Row) sortKey { return sortKey{-int64(r.Week.Refused)} }},
	{"sent", "Most sent", func(r *Row) sortKey { return sortKey{-int64(r.Week.Sent)} }},
	{"failed", "Most failed", func(r *Row) sortKey { return sortKey{-int64(r.Week.Failed)} }},
	{"first_seen", "Newest", func(r *Row) sortKey { return sortKey{-r.FirstSeen.UnixMilli()} }},
	{"host", "Name", func(*Row) sortKey { return sortKey{} }},
}

// worstFirst goes by state. Among partners in trouble the largest comes first, and among the others the one with most failures.
func worstFirst(r *Row) sortKey {
	key := sortKey{int64(slices.Index(States, r.State)), 0, -r.Trend.Deliveries()}
	if since, _ := r.Trouble(r.State); since.IsZero() {
		key[1] = -int64(r.Week.Failed)
	}
	return key
}

// Listing is one page of the partners that a query selects.
type Listing struct {
	Rows               []Row
	Found, Page, Pages int64
}

// List returns a page, counted from 1, or the last one if there are fewer.
func (t *Table) List(q Query, page, perPage int) Listing {
	type match struct {
		key   sortKey
		index int
	}
	found, named := make([]match, 0, len(t.Rows)), census.NameMatcher(q.Search)
	for i := range t.Rows {
		if row := &t.Rows[i]; (named(row.Host) || slices.ContainsFunc(row.OtherNames, named)) && q.matches(row) {
			found = append(found, match{Orders[q.Order].key(row), i})
		}
	}
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(slices.Compare(a.key[:], b.key[:]), a.index-b.index) })
	pages := max((len(found)+perPage-1)/perPage, 1)
	page = min(page, pages)
	l := Listing{Found: int64(len(found)), Page: int64(page), Pages: int64(pages)}
	for _, m := range found[(page-1)*perPage : min(page*perPage, len(found))] {
		l.Rows = append(l.Rows, t.Rows[m.index])
	}
	return l
}
