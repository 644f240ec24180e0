package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

// softwareRows bounds the page, since servers name their own software and versions.
const softwareRows = 300

// openRows is how many branches or releases a table shows before the rest are folded away.
const openRows = 12

type softwarePage struct {
	frame
	Asked   bool   // a name was given
	Name    string // empty unless a counted server runs it
	Totals  headline
	Summary census.Summary
	Ranking ranking // of all software, or of one's exact versions

	Branches, Releases releaseTables
	Recent             stats.RecentShares
	Window             time.Duration // of the recent shares
	Behind             int64         // servers
	Adoption           chart.Adoption
}

// releaseTables are the branches or releases with most servers, and the others, each newest first.
type releaseTables struct{ Common, Rare releaseTable }

type releaseTable struct {
	Subject         string
	Rows            []releaseRow
	Servers, Active int64 // of the whole software
	Longest         int64
	Recent          bool // the sample is large enough
	Estimated       bool // the sample stands for other servers too, so shares have an interval
}

type releaseRow struct {
	census.ReleaseGroup
	Link string
}

// RecentShare and RecentRange need a table with Recent.
func (r releaseRow) RecentShare() string { return fmt.Sprintf("%.1f%%", 100*r.Recent.Estimate) }

func (r releaseRow) RecentRange() string {
	return fmt.Sprintf("%.1f–%.1f%%", 100*r.Recent.Low, 100*r.Recent.High)
}

// ServersOn returns the link to the software's counted servers on a release or branch, or to all of them.
func (p softwarePage) ServersOn(version string) string {
	query := url.Values{"software": {p.Name}}
	if version != "" {
		query.Set("version", version)
	}
	return p.countedServers(query)
}

// ServersOnRelease is ServersOn for a release, which may have the name of its branch.
func (p softwarePage) ServersOnRelease(release string) string {
	if release == clean.BranchOf(release) {
		release = census.ReleaseAlone + release
	}
	return p.ServersOn(release)
}

// softwarePage takes the name as a parameter, since it may hold any character.
func (s *side) softwarePage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), request.ParamsOf(r)
	name, at := strings.ToLower(p.Text("name")), p.At()
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return err
	}
	listed, err := s.census.At(ctx, at)
	if err != nil {
		return err
	}
	page := softwarePage{frame: s.frame(r, "Software"), Asked: name != ""}
	if page.When, err = s.when(ctx, "/software", p.Kept(), at, now); err != nil {
		return err
	}
	if name == "" {
		page.Summary = listed.Summary()
		page.Ranking = softwareRanking(page.Summary, softwareRows, page.frame)
	} else if totals, versions := listed.Versions(name); totals.Servers > 0 { // or anyone could write our heading by making a link
		releases, err := s.census.Releases(ctx, listed, name)
		if err != nil {
			return err
		}
		points, err := s.census.Adoption(ctx, listed, name)
		if err != nil {
			return err
		}
		page.Name, page.Title, page.Totals = name, name, headlineOf(totals, page.When)
		page.Ranking = ranker{subject: "Version", unknown: "Unknown"}.rank(versions, softwareRows)
		page.Window, page.Adoption = stats.RecentWindow(s.config.Store.Schedule()), chart.AdoptionOf(points)
		page.addReleases(releases)
	}
	page.Ranking.Sums = true
	return s.views.render(w, http.StatusOK, "software", page)
}

func (p *softwarePage) addReleases(all census.Releases) {
	p.Branches, p.Releases, p.Recent = tablesOf("Branch", all.Branches, all, p.ServersOn), tablesOf("Release", all.Releases, all, p.ServersOnRelease), all.Recent
	for _, release := range all.Releases {
		if release.Behind != "" {
			p.Behind += release.Servers
		}
	}
}

func tablesOf(subject string, groups []census.ReleaseGroup, all census.Releases, link func(string) string) releaseTables {
	table := releaseTable{Subject: subject, Servers: all.Servers, Active: all.MonthlyActive.Sum().N, Recent: all.Recent.Enough(), Estimated: all.Recent.Rest > 0}
	for _, group := range groups {
		table.Longest = max(table.Longest, group.Servers)
	}
	tables := releaseTables{table, table}
	for i, group := range groups {
		row := releaseRow{ReleaseGroup: group}
		if group.Name != "" {
			row.Link = link(group.Name)
		}
		larger := 0
		for j, other := range groups {
			if other.Servers > group.Servers || other.Servers == group.Servers && j < i {
				larger++
			}
		}
		// A new release starts on a few large servers, so a large share of accounts shows it too.
		if larger < openRows || group.MonthlyActive.Sum().N*20 > table.Active {
			tables.Common.Rows = append(tables.Common.Rows, row)
		} else {
			tables.Rare.Rows = append(tables.Rare.Rows, row)
		}
	}
	return tables
}
