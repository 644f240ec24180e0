package web

import (
	"net/url"

	"example.org/stargazer/stargazer"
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

func (k ranker) rank(groups []stargazer.Group, rows int) ranking {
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

func (k ranker) row(group stargazer.Group) rankingRow {
	row := rankingRow{Label: group.Name, Servers: group.Servers, Accounts: group.Accounts.Sum, MonthlyActive: group.MonthlyActive.Sum}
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

// besideCDNs adds the servers whose place a CDN hides.
func (r ranking) besideCDNs(summary stargazer.Summary) ranking {
	r.addRest("Behind a CDN", summary.Servers-r.Whole)
	r.Whole = summary.Servers
	return r
}

// linkBy returns links to a page that takes a name as a parameter, at the date shown.
func linkBy(address, parameter string, when when) func(string) string {
	return func(name string) string {
		query := url.Values{parameter: {name}}
		if when.Past {
			query.Set("at", string(when.Day))
		}
		return withQuery(address, query)
	}
}

func softwareRanking(summary stargazer.Summary, rows int, page frame, when when) ranking {
	return ranker{subject: "Software", unknown: "Unknown", link: linkBy(page.Root+"software", "name", when)}.rank(summary.Software, rows)
}

func countryRanking(summary stargazer.Summary, rows int, page frame, when when) ranking {
	return ranker{subject: "Country", unknown: "Unknown", label: countryName, link: linkBy(page.Root+"servers", "country", when)}.
		rank(summary.Countries, rows).besideCDNs(summary)
}

func networkRanking(summary stargazer.Summary) ranking {
	return ranker{subject: "Network", unknown: "Small or unknown"}.rank(summary.Networks, rankedRows).besideCDNs(summary)
}

func cdnRanking(summary stargazer.Summary) ranking {
	r := ranker{subject: "CDN"}.rank(summary.CDNs, rankedRows)
	r.addRest("No CDN seen", summary.Servers-r.Whole)
	r.Whole = summary.Servers
	return r
}
