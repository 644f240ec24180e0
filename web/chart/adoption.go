package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/clean"
)

const (
	adoptionLines = 6 // the style sheet has as many colours
	commonestNow  = 4 // of those; the rest go to the releases that once had most servers
)

// Adoption is the share of a software's servers on its main releases, over time.
// Its lines are drawn in a square of 100 units.
type Adoption struct {
	First, Last stargazer.Day
	Top         int64          // the share at the upper edge, in percent
	Lines       []adoptionLine // newest release first
	Rows        []adoptionRow  // newest day first
}

type adoptionLine struct{ Release, Path string }

type adoptionRow struct {
	Day             stargazer.Day
	Servers, Others int64
	Counts          []int64 // one for each line
}

// AdoptionOf draws evenly spaced points, given oldest first. It has no lines with fewer than two.
func AdoptionOf(points []census.AdoptionPoint) Adoption {
	if len(points) < 2 {
		return Adoption{}
	}
	a, releases := Adoption{First: points[0].Day, Last: points[len(points)-1].Day, Top: 10}, mainReleases(points)
	for _, point := range points {
		row := adoptionRow{Day: point.Day, Servers: point.Releases.Sum(), Others: point.Releases.Sum()}
		for _, release := range releases {
			n := point.Releases[release]
			row.Counts, row.Others = append(row.Counts, n), row.Others-n
			for n*100 > a.Top*row.Servers {
				a.Top += 10
			}
		}
		a.Rows = append(a.Rows, row)
	}
	for line, release := range releases {
		var path strings.Builder
		move := true
		for i, row := range a.Rows {
			if row.Servers == 0 { // With no server there is no share, so the line has a gap.
				move = true
				continue
			}
			place := fmt.Sprintf("%.1f %.1f", 100*float64(i)/float64(len(a.Rows)-1), 100-1e4*float64(row.Counts[line])/float64(row.Servers*a.Top))
			if move {
				path.WriteString("M" + place)
			}
			path.WriteString("L" + place)
			move = false
		}
		a.Lines = append(a.Lines, adoptionLine{release, path.String()})
	}
	slices.Reverse(a.Rows)
	return a
}

func mainReleases(points []census.AdoptionPoint) []string {
	now, peak := points[len(points)-1].Releases, stargazer.Counts[string]{}
	for _, point := range points {
		for release, n := range point.Releases {
			peak[release] = max(peak[release], n)
		}
	}
	delete(peak, "")
	newest := func(a, b string) int { return clean.CompareReleases(b, a) }
	byPeak := func(a, b string) int { return cmp.Or(cmp.Compare(peak[b], peak[a]), newest(a, b)) }
	releases := slices.SortedFunc(maps.Keys(peak), func(a, b string) int { return cmp.Or(cmp.Compare(now[b], now[a]), byPeak(a, b)) })
	slices.SortFunc(releases[min(len(releases), commonestNow):], byPeak)
	releases = releases[:min(len(releases), adoptionLines)]
	slices.SortFunc(releases, newest)
	return releases
}
