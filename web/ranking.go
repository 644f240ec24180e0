package web

import "example.org/stargazer/stargazer"

// rankedRows is how many groups a ranking names.
const rankedRows = 10

// ranking is a table of servers by group, with bars. Its rows add up to Whole.
type ranking struct {
	Subject string // the head of the first column
	Rows    []rankingRow
	Rest    []rankingRow // in our own words, and without bars
	Longest int64
	Whole   int64
}

type rankingRow struct {
	Label   string
	Servers int64
}

func rank(subject string, groups []stargazer.Group, whole int64, label func(name string) string) ranking {
	r := ranking{Subject: subject, Whole: whole}
	var others, otherServers, unknown int64
	for _, group := range groups {
		switch {
		case group.Name == "":
			unknown = group.Servers
		case len(r.Rows) < rankedRows:
			r.Rows = append(r.Rows, rankingRow{label(group.Name), group.Servers})
			r.Longest = max(r.Longest, group.Servers)
		default:
			others++
			otherServers += group.Servers
		}
	}
	r.addRest(plural(others, "other"), otherServers)
	r.addRest("Unknown", unknown)
	return r
}

func (r *ranking) addRest(label string, servers int64) {
	if servers > 0 {
		r.Rest = append(r.Rest, rankingRow{label, servers})
	}
}

func softwareRanking(summary stargazer.Summary) ranking {
	return rank("Software", summary.Software, summary.Servers, func(name string) string { return name })
}

func countryRanking(summary stargazer.Summary) ranking {
	r := rank("Country", summary.Countries, summary.Servers, countryName)
	var hidden int64
	for _, cdn := range summary.CDNs {
		hidden += cdn.Servers
	}
	r.addRest("Behind a CDN", hidden)
	return r
}
