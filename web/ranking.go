package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

// ranking is a table of servers by group, with bars. Its rows add up to Whole.
type ranking struct {
	Subject string // the head of the first column
	By      stats.Measure
	Rows    []rankingRow
	Rest    []rankingRow // in our own words, and without bars
	Longest int64

	Whole, Named rankingRow // of all counted servers; of the groups with a name, shown or not
	OnlyServers  bool
	WithAccounts bool
}

type rankingRow struct {
	Label, Link             string
	Servers, Bar            int64
	Accounts, MonthlyActive stargazer.Count
}

func rowOf(sums stats.Sums) rankingRow {
	return rankingRow{Servers: sums.Servers, Accounts: sums.Accounts.Sum(), MonthlyActive: sums.MonthlyActive.Sum()}
}

// plus adds another row's numbers, or with the sign -1 takes them away.
func (r rankingRow) plus(other rankingRow, sign int64) rankingRow {
	sum := func(a, b stargazer.Count) stargazer.Count {
		return stargazer.Count{N: a.N + sign*b.N, Known: a.Known || b.Known}
	}
	return rankingRow{Servers: r.Servers + sign*other.Servers, Accounts: sum(r.Accounts, other.Accounts), MonthlyActive: sum(r.MonthlyActive, other.MonthlyActive)}
}

// rankingCell is a count, and its share of the whole.
type rankingCell struct {
	stargazer.Count
	Share string
}

// Cells returns a row's numbers, in the order of the columns.
func (r ranking) Cells(row rankingRow) []rankingCell {
	cell := func(part, whole stargazer.Count) rankingCell {
		if !part.Known || whole.N == 0 {
			return rankingCell{Count: part}
		}
		return rankingCell{part, percent(part.N, whole.N)}
	}
	cells := []rankingCell{cell(stargazer.CountOf(row.Servers), stargazer.CountOf(r.Whole.Servers))}
	if !r.OnlyServers {
		cells = append(cells, cell(row.MonthlyActive, r.Whole.MonthlyActive))
	}
	if r.WithAccounts {
		cells = append(cells, cell(row.Accounts, r.Whole.Accounts))
	}
	return cells
}

// ranker says how groups become rows.
type ranker struct {
	subject string
	unknown string                       // the label of the group with no name
	outside string                       // the label of the counted servers that are in no group
	label   func(name string) string     // nil for the name itself
	link    func(stats.NamedSums) string // nil for none
}

func (k ranker) rank(groups []stats.NamedSums, whole stats.Sums, by stats.Measure, rows int) ranking {
	r := ranking{Subject: k.subject, By: by, Whole: rowOf(whole)}
	groups = slices.Clone(groups)
	slices.SortStableFunc(groups, func(a, b stats.NamedSums) int { return cmp.Compare(b.Of(by).N, a.Of(by).N) })
	var others, unknown rankingRow
	var unshown int64
	for _, group := range groups {
		row := rowOf(group.Sums)
		if group.Name == "" {
			unknown = row
			continue
		}
		if r.Named = r.Named.plus(row, 1); len(r.Rows) == rows {
			others, unshown = others.plus(row, 1), unshown+1
			continue
		}
		if row.Label, row.Bar = group.Name, group.Of(by).N; k.label != nil {
			row.Label = k.label(group.Name)
		}
		if k.link != nil {
			row.Link = k.link(group)
		}
		r.Rows, r.Longest = append(r.Rows, row), max(r.Longest, row.Bar, 1)
	}
	r.addRest(plural(unshown, "other"), others)
	r.addRest(k.unknown, unknown)
	r.addRest(k.outside, r.Whole.plus(r.Named, -1).plus(unknown, -1))
	return r
}

func (r *ranking) addRest(label string, row rankingRow) {
	if row.Label = label; row.Servers > 0 {
		r.Rest = append(r.Rest, row)
	}
}

// countedServers returns the link to the servers behind a count. The list has
// servers that are down, suspect or stale too, unless it is told to leave them out.
func (f frame) countedServers(filter url.Values) string {
	filter.Set("counted", "true")
	return f.When.link(f.Root+"servers", filter)
}

// SoftwareLink returns the address of the page for one program or several.
func (f frame) SoftwareLink(names string) string {
	return f.When.link(f.Root+"software", url.Values{"name": {names}})
}

func (f frame) countryLink(code string) string {
	return f.countedServers(url.Values{"country": {code}})
}

func (f frame) softwareRanking(summary census.Summary, by stats.Measure, rows int) ranking {
	link := func(group stats.NamedSums) string { return f.SoftwareLink(group.Name) }
	return ranker{subject: "Software", unknown: "Unknown", label: clean.ProperName, link: link}.rank(summary.Software, summary.Sums, by, rows)
}

func (f frame) countryRanking(summary census.Summary, by stats.Measure, rows int) ranking {
	link := func(group stats.NamedSums) string { return f.countryLink(group.Name) }
	return ranker{"Country", "Unknown", "Behind a CDN", countryName, link}.rank(summary.Countries, summary.Sums, by, rows)
}

func (f frame) networkRanking(summary census.Summary, by stats.Measure, rows int) ranking {
	link := func(group stats.NamedSums) string {
		return f.countedServers(url.Values{"network": {fmt.Sprint(group.ASN)}})
	}
	return ranker{"Network", "Small or unknown", "Behind a CDN", nil, link}.rank(summary.Networks, summary.Sums, by, rows)
}

func cdnRanking(summary census.Summary, by stats.Measure, rows int) ranking {
	return ranker{subject: "CDN", outside: "No CDN seen"}.rank(summary.CDNs, summary.Sums, by, rows)
}

// rankedBy reads which measure a page's rankings go by.
func rankedBy(p *request.Params, usual stats.Measure) stats.Measure {
	switch p.OneOf("sort", stats.Servers.String(), stats.MonthlyActive.String()) {
	case "":
		return usual
	case stats.Servers.String():
		return stats.Servers
	}
	return stats.MonthlyActive
}

// Orders returns the links to this page with its rankings by each measure.
func (f frame) Orders(chosen stats.Measure) (choices []choice) {
	for _, m := range []stats.Measure{stats.Servers, stats.MonthlyActive} {
		choices = append(choices, choice{whenStep{"By " + strings.ToLower(measureLabels[m]), f.When.link(f.When.Action, url.Values{"sort": {m.String()}})}, m == chosen})
	}
	return choices
}
