package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

const (
	// commonPrograms is how many programs' releases are compared.
	commonPrograms = 8
	// The truth for a share's days is the mean of so many moments.
	momentsInWindow = 6
	// Intervals are checked for the releases that have this share or more.
	checkedShare = 0.01
)

// shares are the parts, from 0 to 1, of a software's servers on each release.
type shares map[string]float64

// sharesOf returns the mean shares of some censuses.
func sharesOf(software string, censuses ...[]stargazer.Server) shares {
	all := shares{}
	for _, servers := range censuses {
		servers = running(servers, software)
		for _, s := range servers {
			all[s.Release()] += 1 / float64(len(servers)*len(censuses))
		}
	}
	return all
}

func running(servers []stargazer.Server, software string) []stargazer.Server {
	return slices.DeleteFunc(slices.Clone(servers), func(s stargazer.Server) bool { return s.Software != software })
}

// worstError is the largest error on any release, in points.
func (truth shares) worstError(estimate func(release string) float64) (worst float64) {
	for release, share := range truth {
		worst = max(worst, 100*math.Abs(estimate(release)-share))
	}
	return worst
}

// releaseAt returns a server's release as it was last read by a time, or else as it was first read.
func (s *simulation) releaseAt(host stargazer.Host, at time.Time) (release string) {
	for i, reading := range s.readings[host] {
		if i == 0 || !reading.ObservedAt.After(at) {
			release = reading.Release()
		}
	}
	return release
}

// releaseErrors are the errors of three ways to a share: on the last day, and then over the share's days.
type releaseErrors [2][3]float64

func (e releaseErrors) String() string {
	return fmt.Sprintf("%.2f\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f", e[0][0], e[0][1], e[0][2], e[1][0], e[1][1], e[1][2])
}

// coverage counts the intervals that held the truth.
type coverage struct{ held, checked int }

func (c *coverage) check(truth shares, ours stats.RecentShares) {
	const rounding = 1e-9
	for release, share := range truth {
		if got := ours.Of(release); share >= checkedShare && share < 1-rounding { // A program with one release proves nothing.
			if c.checked++; got.Low-rounding <= share && share <= got.High+rounding {
				c.held++
			}
		}
	}
}

// compareReleases measures errors against the whole census, known names or not.
func compareReleases(ctx context.Context, out *strings.Builder, s *simulation, w *movingWorld) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "\nThe largest error on any release, in points, after %d days of warm-up. The truth is that of the date, and then that of the share's days.\n"+
		"date\tsoftware\trecent share\tungrouped\tplain count\trecent share\tungrouped\tplain count\n", *warmUp)
	programs := stargazer.Counts[string]{}
	for _, server := range w.series[0].servers {
		programs[server.Software]++
	}
	common := slices.SortedFunc(maps.Keys(programs), func(a, b string) int { return cmp.Compare(programs[b], programs[a]) })
	followedSoftware, followedRelease, _ := strings.Cut(*follow, " ")
	var rows []releaseErrors
	var ofCounted, ofAll coverage
	for _, date := range w.series {
		if err := s.runUntil(ctx, date.at); err != nil {
			return err
		}
		recent, seen, names := s.Recent(), counted(s), slices.Collect(maps.Keys(date.servers))
		seenNames := make([]stargazer.Host, len(seen))
		for i, server := range seen {
			seenNames[i] = server.Host
		}
		onDate, inWindow, seenInWindow := w.truth(names, date.at), w.truthsOf(names, recent), w.truthsOf(seenNames, recent)
		for _, software := range common[:min(len(common), commonPrograms)] {
			servers := slices.Values(running(seen, software))
			ours := recent.Shares(servers, func(server stargazer.Server) (string, string) {
				return server.Release(), s.releaseAt(server.Host, recent.At.Add(-stats.EarlierBy(stargazer.Promised)))
			})
			if fmt.Fprintf(table, "%s\t%s\t", stargazer.DayOf(date.at).Plus(-1), software); !ours.Enough() {
				fmt.Fprintln(table, "none\t\t\t\t\t")
				continue
			}
			ungrouped, plain := recent.Shares(servers, func(server stargazer.Server) (string, string) { return server.Release(), "" }), sharesOf(software, seen)
			var row releaseErrors
			ofDays := sharesOf(software, inWindow...)
			for i, truth := range []shares{sharesOf(software, onDate), ofDays} {
				row[i] = [3]float64{
					truth.worstError(func(release string) float64 { return ours.Of(release).Estimate }),
					truth.worstError(func(release string) float64 { return ungrouped.Of(release).Estimate }),
					truth.worstError(func(release string) float64 { return plain[release] }),
				}
			}
			rows = append(rows, row)
			ofAll.check(ofDays, ours)
			ofCounted.check(sharesOf(software, seenInWindow...), ours)
			if fmt.Fprint(table, row); software == followedSoftware {
				got := ours.Of(followedRelease)
				fmt.Fprintf(table, "\t%s: %.1f%%, estimated as %.1f%% (%.1f to %.1f), counted as %.1f%%",
					followedRelease, 100*ofDays[followedRelease], 100*got.Estimate, 100*got.Low, 100*got.High, 100*plain[followedRelease])
			}
			fmt.Fprintln(table)
		}
	}
	fmt.Fprintf(table, "mean\t\t%s\nIntervals held the truth of their days %d times in %d for the servers that we count, and %d times in %d for the whole census.\n",
		meanOf(rows), ofCounted.held, ofCounted.checked, ofAll.held, ofAll.checked)
	return nil
}

// truthsOf returns the truth at moments that are spread evenly over a share's days.
func (m *movingWorld) truthsOf(names []stargazer.Host, recent stats.Recent) (censuses [][]stargazer.Server) {
	step := recent.At.Sub(recent.From) / momentsInWindow
	for at := recent.From.Add(step / 2); at.Before(recent.At); at = at.Add(step) {
		censuses = append(censuses, m.truth(names, at))
	}
	return censuses
}

func meanOf(rows []releaseErrors) (mean releaseErrors) {
	for _, row := range rows {
		for i := range row {
			for j, points := range row[i] {
				mean[i][j] += points / float64(len(rows))
			}
		}
	}
	return mean
}
