package web

import (
	"net/url"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/stats"
)

// rankedRows is how many groups a ranking on the front page names.
const rankedRows = 10

// ranking is a table of servers by group, with bars. Its rows add up to Whole.
type ranking struct {
	Subject string // the head of the first column
	Rows    []rankingRow
	Rest    []rankingRow // in our own words, and without bars
	Longest int64
	Whole   int64
	Sums    bool // the table also has accounts and monthly active
}

type rankingRow struct {
	Label, Link             string
	Servers                 int64
	Accounts, MonthlyActive stargazer.Count
}

// ranker says how groups become rows.
type ranker struct {
	subject string
	unknown string                   // the label of the group with no name
	label   func(name string) string // nil for the name itself
	link    func(name string) string // nil for none
}

func (k ranker) rank(groups []stats.NamedSums, rows int) ranking {
	r := ranking{Subject: k.subject}
	var others, otherServers, unknown int64
	for _, group := range groups {
		r.Whole += group.Servers
		switch {
		case group.Name == "":
			unknown = group.Servers
		case len(r.Rows) < rows:
			r.Rows, r.Longest = append(r.Rows, k.row(group)), max(r.Longest, group.Servers)
		default:
			others++
			otherServers += group.Servers
		}
	}
	r.addRest(plural(others, "other"), otherServers)
	r.addRest(k.unknown, unknown)
	return r
}

func (k ranker) row(group stats.NamedSums) rankingRow {
	row := rankingRow{Label: group.Name, Servers: group.Servers, Accounts: group.Accounts.Sum(), MonthlyActive: group.MonthlyActive.Sum()}
	if k.label != nil {
		row.Label = k.label(group.Name)
	}
	if k.link != nil {
		row.Link = k.link(group.Name)
	}
	return row
}

func (r *ranking) addRest(label string, servers int64) {
	if servers > 0 {
		r.Rest = append(r.Rest, rankingRow{Label: label, Servers: servers})
	}
}

// withRemainder adds a row for the counted servers that are in none of the groups.
func (r ranking) withRemainder(label string, summary census.Summary) ranking {
	r.addRest(label, summary.Servers-r.Whole)
	r.Whole = summary.Servers
	return r
}

// countedServers returns the link to the servers behind a count. The list has
// servers that are down, suspect or stale too, unless it is told to leave them out.
func (f frame) countedServers(filter url.Values) string {
	filter.Set("counted", "true")
	return f.When.link(f.Root+"servers", filter)
}

func softwareRanking(summary census.Summary, rows int, page frame) ranking {
	link := func(name string) string { return page.When.link(page.Root+"software", url.Values{"name": {name}}) }
	return ranker{subject: "Software", unknown: "Unknown", link: link}.rank(summary.Software, rows)
}

func countryRanking(summary census.Summary, rows int, page frame) ranking {
	link := func(code string) string { return page.countedServers(url.Values{"country": {code}}) }
	return ranker{subject: "Country", unknown: "Unknown", label: countryName, link: link}.
		rank(summary.Countries, rows).withRemainder("Behind a CDN", summary)
}

func ageRanking(ages []int64) ranking {
	r := ranking{Subject: "Age of the reading", Longest: slices.Max(ages)}
	for i, servers := range ages {
		label := "Older, and left out"
		if i < len(census.ReadingAges) {
			label = "Under " + exactly(census.ReadingAges[i])
		}
		if i > 0 && i < len(census.ReadingAges) {
			label = exactly(census.ReadingAges[i-1]) + " to " + exactly(census.ReadingAges[i])
		}
		r.Rows, r.Whole = append(r.Rows, rankingRow{Label: label, Servers: servers}), r.Whole+servers
	}
	return r
}
