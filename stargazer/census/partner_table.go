package census

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// PartnerStates are the states, worst first.
var PartnerStates = []stargazer.PartnerState{stargazer.FailingPartner, stargazer.SilentPartner, stargazer.NewPartner, stargazer.OKPartner}

// PartnerTable is all partners, judged and joined with the census. The page, the
// API and the front page all show it, so they cannot disagree.
type PartnerTable struct {
	At             time.Time
	Rows           []PartnerRow // by host
	States         map[stargazer.PartnerState]int64
	Total, Unnamed PartnerFigures
	Trend          *stargazer.Trend // of all traffic

	census   *Census
	unlisted map[stargazer.Host]stargazer.Host
}

// PartnerRow is a partner in a PartnerTable.
type PartnerRow struct {
	*stargazer.Partner
	State stargazer.PartnerState
	Week  stargazer.PartnerDay

	table  *PartnerTable
	listed *packedServer // or nil
}

// PartnerFigures are the numbers that are shown of some traffic.
type PartnerFigures struct {
	Received int64           `json:"received"`
	Refused  int64           `json:"refused"`
	Sent     stargazer.Count `json:"sent"`
	Failed   stargazer.Count `json:"failed"`
}

// figuresOf makes sent and failed unknown if no outbound delivery at all was reported in that time.
func figuresOf(n, all stargazer.PartnerDay) PartnerFigures {
	outbound := func(n int32) stargazer.Count { return stargazer.Count{N: int64(n), Known: all.Sent > 0} }
	return PartnerFigures{int64(n.Received), int64(n.Refused), outbound(n.Sent), outbound(n.Failed)}
}

// PartnerTable returns the partners as they stand now. It is for the private side.
func (r *Reader) PartnerTable(ctx context.Context) (*PartnerTable, error) {
	partners, err := r.readPartners(ctx)
	if err != nil {
		return nil, err
	}
	t := &PartnerTable{At: partners.At, Trend: &partners.All, Rows: make([]PartnerRow, len(partners.List)), States: map[stargazer.PartnerState]int64{}}
	if t.unlisted, err = r.store.Unlisted(ctx); err != nil {
		return nil, err
	}
	if t.census, err = r.At(ctx, time.Time{}); err != nil {
		return nil, err
	}
	var named stargazer.PartnerDay
	for i := range partners.List {
		p := &partners.List[i]
		row := PartnerRow{Partner: p, State: p.State(t.Trend, t.At), Week: p.Trend.Week(), table: t, listed: t.census.find(p.Host)}
		t.Rows[i] = row
		t.States[row.State]++
		named.Add(row.Week)
	}
	all := t.Trend.Week()
	t.Total, t.Unnamed = figuresOf(all, all), figuresOf(stargazer.PartnerDay{
		Received: all.Received - named.Received, Refused: all.Refused - named.Refused, Sent: all.Sent - named.Sent, Failed: all.Failed - named.Failed,
	}, all)
	return t, nil
}

// Figures are those of the last WeekDays.
func (r PartnerRow) Figures() PartnerFigures {
	return figuresOf(r.Week, stargazer.PartnerDay{Sent: int32(r.table.Total.Sent.N)})
}

// Server is what the census knows of the partner. It has no status if that is
// nothing, and nothing but its status if it opted out.
func (r PartnerRow) Server() stargazer.Server {
	if r.listed != nil {
		return r.listed.unpack()
	}
	original, held := r.table.unlisted[r.Host]
	if held && original == "" {
		return stargazer.Server{Host: r.Host, Status: stargazer.OptedOut}
	}
	if r.table.census.find(original) != nil {
		return stargazer.Server{Host: r.Host, Status: stargazer.Alias, AliasOf: original}
	}
	return stargazer.Server{}
}

// Behind is the newer release of the partner's branch that is in wide use, if any.
func (r PartnerRow) Behind() string {
	if r.listed == nil {
		return ""
	}
	return r.table.census.Behind(r.Server())
}

// Software counts the partners by their software, where the census knows it.
func (t *PartnerTable) Software() map[string]int {
	counts := map[string]int{}
	for i := range t.Rows {
		if name := t.Rows[i].software(); name != "" {
			counts[name]++
		}
	}
	return counts
}

func (r PartnerRow) software() string {
	if r.listed == nil {
		return ""
	}
	return r.listed.description.Value().Software
}

// UnknownStatus selects the partners of which the census knows nothing.
const UnknownStatus stargazer.Status = "unknown"

// PartnerQuery selects and sorts partners. The zero query gives all, the worst first.
type PartnerQuery struct {
	Search       string // a part of the name
	State        stargazer.PartnerState
	Software     string
	Status       stargazer.Status
	Registration stargazer.Registration
	Behind       stargazer.Flag
	Order        int // in PartnerOrders
}

func (q PartnerQuery) matches(r *PartnerRow, words []string) bool {
	return (q.State == "" || q.State == r.State) &&
		(q.Software == "" || q.Software == r.software()) &&
		nameHas(r.Host, words) &&
		(q.Status == "" || q.Status == cmp.Or(r.Server().Status, UnknownStatus)) &&
		(q.Registration == "" || q.Registration == r.Server().Registration) &&
		(!q.Behind.Known || q.Behind.Yes == (r.Behind() != ""))
}

// PartnerOrder sorts partners by a key, lowest first, and then by name.
type PartnerOrder struct {
	Name, Label string
	key         func(*PartnerRow) partnerKey
}

type partnerKey [4]int64

// PartnerOrders starts with the default order.
var PartnerOrders = []PartnerOrder{
	{"worst", "Worst first", worstFirst},
	{"received", "Most received", func(r *PartnerRow) partnerKey { return partnerKey{-int64(r.Week.Received)} }},
	{"refused", "Most refused", func(r *PartnerRow) partnerKey { return partnerKey{-int64(r.Week.Refused)} }},
	{"sent", "Most sent", func(r *PartnerRow) partnerKey { return partnerKey{-int64(r.Week.Sent)} }},
	{"failed", "Most failed", func(r *PartnerRow) partnerKey { return partnerKey{-int64(r.Week.Failed)} }},
	{"first_seen", "Newest", func(r *PartnerRow) partnerKey { return partnerKey{-r.FirstSeen.UnixMilli()} }},
	{"host", "Name", func(*PartnerRow) partnerKey { return partnerKey{} }},
}

// worstFirst goes by state, by the share of deliveries that failed, by how long the
// trouble has lasted and by volume. The share is in whole percent, so that time has a say.
func worstFirst(r *PartnerRow) partnerKey {
	var share, since int64
	if r.Week.Sent > 0 {
		share = 100 * int64(r.Week.Failed) / int64(r.Week.Sent)
	}
	switch r.State {
	case stargazer.FailingPartner:
		if since = r.FailingSince.UnixMilli(); r.Week.Sent == 0 { // Our server has given up on it.
			share = 100
		}
	case stargazer.SilentPartner:
		since = r.LastReceived.UnixMilli()
	}
	return partnerKey{int64(slices.Index(PartnerStates, r.State)), -share, since, -int64(r.Week.Received) - int64(r.Week.Sent)}
}

// PartnerListing is one page of the partners that a query selects.
type PartnerListing struct {
	Rows               []PartnerRow
	Found, Page, Pages int64
}

// List returns a page, counted from 1, or the last one if there are fewer.
func (t *PartnerTable) List(q PartnerQuery, page, perPage int) PartnerListing {
	type match struct {
		key   partnerKey
		index int
	}
	found, words := make([]match, 0, len(t.Rows)), wordsOf(q.Search)
	for i := range t.Rows {
		if row := &t.Rows[i]; q.matches(row, words) {
			found = append(found, match{PartnerOrders[q.Order].key(row), i})
		}
	}
	slices.SortFunc(found, func(a, b match) int { return cmp.Or(slices.Compare(a.key[:], b.key[:]), a.index-b.index) })
	pages := max((len(found)+perPage-1)/perPage, 1)
	page = min(page, pages)
	l := PartnerListing{Found: int64(len(found)), Page: int64(page), Pages: int64(pages)}
	for _, m := range found[(page-1)*perPage : min(page*perPage, len(found))] {
		l.Rows = append(l.Rows, t.Rows[m.index])
	}
	return l
}
