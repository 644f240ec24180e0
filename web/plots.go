package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/chart"
)

var measureLabels = map[stats.Measure]string{stats.Servers: "Servers", stats.Accounts: "Accounts", stats.MonthlyActive: "Monthly active accounts"}

// growthPlots draws each total, and the real growth of those that have any, with a line for each ledger.
// The ledgers may begin before the period.
func growthPlots(period stats.Period, ledgers []*stats.Ledger) (plots []chart.Plot) {
	var names []string
	for _, ledger := range ledgers {
		names = append(names, cmp.Or(clean.ProperName(ledger.Software), "All counted servers"))
	}
	title := func(what string) string {
		if len(ledgers) == 0 || len(ledgers) > 3 || ledgers[0].Software == "" {
			return strings.ToUpper(what[:1]) + what[1:]
		}
		return joinWords(names) + ": " + what
	}
	points := period.Points()
	for _, m := range slices.Backward(stats.Measures) {
		totals, growth := make([]chart.Series, len(ledgers)), make([]chart.Series, len(ledgers))
		for i, ledger := range ledgers {
			totals[i].Label, growth[i].Label = names[i], names[i]
			balance := ledger.Balance(m)
			if balance == nil {
				continue
			}
			grown, begun := ledger.Since(stargazer.LastDayBy(period.From)).Of(m).Grown, false
			for _, at := range points {
				later := ledger.Since(stargazer.DayOf(at))
				begun = begun || ledger.Balance(stats.Servers).After() > later.Servers.Sum()
				totals[i].Points = append(totals[i].Points, chart.Point{At: at, Value: float64(balance.After() - later.Of(m).Sum()), Known: begun})
				growth[i].Points = append(growth[i].Points, chart.Point{At: at, Value: float64(grown - later.Of(m).Grown), Known: begun})
			}
		}
		name, label := strings.ReplaceAll(m.String(), "_", "-"), strings.ToLower(measureLabels[m])
		if plots = append(plots, chart.PlotOf(name, title(label), chart.Count, totals...)); m != stats.Servers {
			plots = append(plots, chart.PlotOf(name+"-growth", title("real growth of "+label), chart.Change, growth...))
		}
	}
	return plots
}

// releasePlots draws the share of a software's servers that are up to date, and that of its main releases.
func releasePlots(software string, points []stats.ReleaseCounts, link func(release string) string) (upToDate, adoption chart.Plot) {
	seriesOf := func(label string, share func(stats.ReleaseCounts) (part, whole int64)) chart.Series {
		series := chart.Series{Label: label}
		for _, point := range points {
			part, whole := share(point)
			series.Points = append(series.Points, chart.Point{At: point.At, Value: 100 * float64(part) / float64(max(whole, 1)), Known: whole > 0, Servers: whole})
		}
		return series
	}
	var lines []chart.Series
	for _, release := range mainReleases(points) {
		line := seriesOf(release, func(c stats.ReleaseCounts) (int64, int64) { return c.Releases[release], c.Releases.Sum() })
		line.Link = link(release)
		lines = append(lines, line)
	}
	name := clean.ProperName(software)
	return chart.PlotOf("up-to-date", name+": share of servers that are up to date", chart.Percent, seriesOf("Up to date", stats.ReleaseCounts.UpToDate)),
		chart.PlotOf("adoption", name+": share of servers on each release", chart.Percent, lines...)
}

// commonestNow is how many lines go to the releases with most servers at the end.
const commonestNow = 2

// mainReleases returns the newest releases, the commonest, and those that once were, newest first.
func mainReleases(points []stats.ReleaseCounts) []string {
	last, peak := points[len(points)-1], stargazer.Counts[string]{}
	for _, point := range points {
		for release, servers := range point.Releases {
			peak[release] = max(peak[release], servers)
		}
	}
	delete(peak, "")
	newestFirst := func(a, b string) int { return clean.CompareReleases(b, a) }
	most := func(servers stargazer.Counts[string]) []string {
		return slices.SortedFunc(maps.Keys(peak), func(a, b string) int { return cmp.Or(cmp.Compare(servers[b], servers[a]), newestFirst(a, b)) })
	}
	var releases []string
	for _, release := range slices.Concat(last.Newest(), most(last.Releases)[:min(len(peak), commonestNow)], most(peak)) {
		if len(releases) < chart.MostLines-1 && !slices.Contains(releases, release) {
			releases = append(releases, release)
		}
	}
	slices.SortFunc(releases, newestFirst)
	return releases
}

// countPlots draws each count of a server that has two believable readings, given newest
// first. One absurd reading would flatten all the others.
func countPlots(readings []serverView, from time.Time) (plots []chart.Plot) {
	for i, count := range (serverView{}).Counts() {
		series, title := chart.Series{Label: count.Label}, ""
		for _, reading := range slices.Backward(readings) {
			if c := reading.Counts()[i]; c.Known && !reading.Suspect() && !reading.DescribedAt.Before(from) {
				series.Points = append(series.Points, chart.Point{At: reading.DescribedAt, Value: float64(c.N), Known: true})
				title = string(reading.Host) + ": " + strings.ToLower(count.Label)
			}
		}
		plot := chart.PlotOf("server-"+strings.ToLower(strings.ReplaceAll(count.Label, " ", "-")), title, chart.Count, series)
		plot.Rows = nil // The page has one table for all counts.
		plots = append(plots, plot)
	}
	return plots
}

// plotView is a plot on a page, with the address at which it stands alone.
type plotView struct {
	chart.Plot
	Address string
}

// plots returns the views of those that are drawn. The query says what they are of.
func (f frame) plots(query url.Values, plots ...chart.Plot) (views []plotView) {
	for _, plot := range plots {
		if plot.Drawn() {
			views = append(views, plotView{plot, f.When.ranged(f.Root+"charts/"+plot.Name+".svg", query)})
		}
	}
	return views
}
