package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

// softwareRows bounds the page, since servers name their own software and versions.
const softwareRows = 300

// softwareDays is the usual range of a software's charts.
const softwareDays = 90

// families are the programs that readers often compare.
var families = [][]string{
	{"lemmy", "piefed", "mbin"}, {"misskey", "sharkey", "iceshrimp"}, {"pleroma", "akkoma"}, {"pixelfed", "peertube", "loops"}, {"wordpress", "ghost", "writefreely"},
}

type softwarePage struct {
	frame
	Asked     bool     // a name was given
	Names     []string // those that a counted server runs
	Unknown   int64    // the other names that were given
	Families  []whenStep
	Summary   census.Summary
	Estimates stats.Estimates
	Ranking   ranking // of all software, of several, or of one's exact versions

	Totals headline
	Growth []plotView
	Series string // the address of their numbers
	Ranges []choice

	// These are of a single program.
	Name                  string
	Branches, ReleaseRows releaseTables
	census.Releases
	Window                time.Duration // of the recent shares
	UpToDate, WithRelease int64         // servers
	ReleasePlots          []plotView
}

// Heading names the programs.
func (p softwarePage) Heading() string { return properNames(p.Names) }

// Typed is what the field for comparing holds.
func (p softwarePage) Typed() string { return strings.Join(p.Names, ", ") }

// Behind is the number of servers that are behind.
func (p softwarePage) Behind() int64 { return p.WithRelease - p.UpToDate }

// ServersBehind returns the link to them.
func (p softwarePage) ServersBehind() string {
	return p.countedServers(url.Values{"software": {p.Name}, "behind": {"true"}})
}

// ServersOn returns the link to the counted servers on a release or branch, or to all of them.
func (p softwarePage) ServersOn(version string) string {
	query := url.Values{"software": {strings.Join(p.Names, ",")}}
	if version != "" {
		query.Set("version", version)
	}
	return p.countedServers(query)
}

// serversOnRelease is ServersOn for a release, which may have the name of its branch.
func (p softwarePage) serversOnRelease(release string) string {
	if release == clean.BranchOf(release) {
		release = census.ReleaseAlone + release
	}
	return p.ServersOn(release)
}

// softwarePage takes the name as a parameter, since it may hold any character.
func (s *side) softwarePage(w http.ResponseWriter, r *http.Request) error {
	page, err := s.softwarePageOf(r, request.ParamsOf(r))
	if err != nil {
		return err
	}
	return s.views.render(w, http.StatusOK, "software", page)
}

func (s *side) softwarePageOf(r *http.Request, p *request.Params) (page softwarePage, err error) {
	ctx, asked, by := r.Context(), p.Compared("name"), rankedBy(p, stats.Servers)
	times, err := p.CheckPeriod(s.config.Store, softwareDays)
	if err != nil {
		return page, err
	}
	page = softwarePage{frame: s.frame(r, "Software"), Asked: len(asked) > 0}
	if page.When, err = s.when(ctx, "/software", p.Kept(), times.Past, times.Now); err != nil {
		return page, err
	}
	listed, err := s.census.At(ctx, times.Past)
	if err != nil {
		return page, err
	}
	page.Summary = listed.Summary()
	if page.choose(asked); len(page.Names) > 0 {
		return page, s.addPrograms(ctx, &page, listed, page.When.sinceFirstDay(times.Period))
	}
	page.Ranking = page.softwareRanking(page.Summary, by, softwareRows)
	page.Ranking.WithAccounts = true
	page.Estimates, err = s.census.Estimates(ctx, listed)
	return page, err
}

// choose keeps only the names that a counted server runs, or anyone could write our heading by making a link.
func (p *softwarePage) choose(asked []string) {
	counted := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return !slices.ContainsFunc(p.Summary.Software, func(group stats.NamedSums) bool { return group.Name == name })
		})
	}
	p.Names = counted(asked)
	if whole := len(asked) - 1; whole > 0 && !slices.Contains(p.Names, asked[whole]) { // The last of several is the list as one name.
		p.Unknown = int64(whole - len(p.Names))
	}
	for _, family := range families {
		members := counted(family)
		if len(members) > 1 && !slices.Equal(members, p.Names) && (len(p.Names) == 0 || slices.Contains(members, p.Names[0])) {
			p.Families = append(p.Families, whenStep{properNames(members), p.SoftwareLink(strings.Join(members, ","))})
		}
	}
}

func (s *side) addPrograms(ctx context.Context, page *softwarePage, listed *census.Census, period stats.Period) error {
	history, err := s.census.SoftwareHistory(ctx, listed, period, page.Names)
	if err != nil {
		return err
	}
	names := strings.Join(page.Names, ",")
	totals, versions := listed.Versions(page.Names)
	page.Title, page.Ranges = page.Heading(), page.When.Ranges(softwareDays)
	page.Totals = page.headlineOf(totals, history.Total.Since(page.When.Day.Plus(-stats.UsualDays)), url.Values{"software": {names}})
	page.Growth = page.plots(url.Values{"name": {names}}, growthPlots(period, history.Software)...)
	page.Series = page.When.ranged(page.Root+"api/v1/series", url.Values{"software": {names}})
	if len(page.Names) > 1 {
		chosen := slices.DeleteFunc(slices.Clone(page.Summary.Software), func(group stats.NamedSums) bool { return !slices.Contains(page.Names, group.Name) })
		page.Ranking = page.softwareRanking(census.Summary{Sums: totals, Software: chosen}, stats.MonthlyActive, softwareRows)
		page.Ranking.WithAccounts = true
		return nil
	}
	page.Name, page.Window = names, stats.RecentWindow(s.config.Store.Schedule())
	if page.Releases, err = s.census.Releases(ctx, listed, page.Name); err != nil {
		return err
	}
	page.Ranking = ranker{subject: "Version", unknown: "Unknown"}.rank(versions, totals, stats.Servers, softwareRows)
	page.Ranking.WithAccounts = true
	page.Branches = tablesOf("Branch", page.Releases.Branches, page.Releases, page.ServersOn)
	page.ReleaseRows = tablesOf("Release", page.Releases.Releases, page.Releases, page.serversOnRelease)
	page.UpToDate, page.WithRelease = page.Counts.UpToDate()
	upToDate, adoption := releasePlots(page.Name, history.Releases, page.serversOnRelease)
	page.ReleasePlots = page.plots(url.Values{"name": {names}}, upToDate, adoption)
	return nil
}
