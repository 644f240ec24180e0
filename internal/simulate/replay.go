package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/stats"
)

// commonPrograms is how many programs' releases are compared.
const commonPrograms = 5

var weeksCompared = []int{1, 4}

func replay(ctx context.Context) error {
	all, err := readSeries(*series)
	if err != nil {
		return err
	}
	fmt.Printf("A simulation over %d censuses, in which each server changes at a seeded moment between two dates.\n", len(all))
	begin := func(seed int64, at time.Time) (*simulation, *movingWorld, error) {
		clock := lab.NewClock(at)
		w := &movingWorld{series: all, seed: seed, clock: clock, known: map[stargazer.Host]bool{}}
		s, err := newSimulation(ctx, w, clock, cmp.Or(stargazer.Host(*firstHost), all[0].longestList()), seed)
		return s, w, err
	}
	var runs errgroup.Group
	runs.SetLimit(runtime.GOMAXPROCS(0))
	var releases strings.Builder
	if *warmUp > 0 {
		runs.Go(func() error {
			s, w, err := begin(1, all[0].at.AddDate(0, 0, -*warmUp))
			if err != nil {
				return err
			}
			return compareReleases(ctx, &releases, s, w)
		})
	}
	counts := make([][]countResult, *seeds)
	for i := range counts {
		runs.Go(func() error {
			s, w, err := begin(int64(i+1), all[0].at)
			for _, weeks := range weeksCompared {
				if err == nil {
					err = s.runUntil(ctx, all[0].at.AddDate(0, 0, 7*weeks))
					counts[i] = append(counts[i], countResultOf(s, w))
				}
			}
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		return err
	}
	printCounts(counts)
	fmt.Print(releases.String())
	return nil
}

type countResult struct {
	truth, plain float64
	stats.Interval
}

func countResultOf(s *simulation, w *movingWorld) countResult {
	return countResult{float64(len(w.knownServers())), float64(len(counted(s))), s.Survey.Estimates(s.Listed, s.clock.Now()).Servers}
}

func counted(s *simulation) []stargazer.Server {
	return slices.DeleteFunc(slices.Collect(s.Listed), func(server stargazer.Server) bool { return !server.Counted(s.clock.Now()) })
}

func printCounts(counts [][]countResult) {
	if len(counts) == 0 {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	for mark, weeks := range weeksCompared {
		fmt.Fprintf(table, "\nServers among the known names after week %d\nseed\ttruth\tplain count\testimate\tinterval\terror\n", weeks)
		var bias, mean, worst float64
		held := 0
		for i, results := range counts {
			r := results[mark]
			off := 100 * (r.Estimate - r.truth) / r.truth
			fmt.Fprintf(table, "%d\t%.0f\t%.0f\t%.0f\t%.0f to %.0f\t%+.1f%%\n", i+1, r.truth, r.plain, r.Estimate, r.Low, r.High, off)
			bias, mean, worst = bias+off/float64(len(counts)), mean+math.Abs(off)/float64(len(counts)), max(worst, math.Abs(off))
			if r.Low <= r.truth && r.truth <= r.High {
				held++
			}
		}
		fmt.Fprintf(table, "The error is %.1f%% on average and %.1f%% at worst, with a bias of %+.1f%%. The interval held the truth in %d of %d runs.\n",
			mean, worst, bias, held, len(counts))
	}
}

// sharesOf returns the percentage of a software's servers on each release.
func sharesOf(servers []stargazer.Server, software string) map[string]float64 {
	servers = slices.DeleteFunc(slices.Clone(servers), func(s stargazer.Server) bool { return s.Software != software })
	shares := map[string]float64{}
	for _, s := range servers {
		shares[s.Release()] += 100 / float64(len(servers))
	}
	return shares
}

// compareReleases takes the truth from the whole census, known names or not.
func compareReleases(ctx context.Context, out *strings.Builder, s *simulation, w *movingWorld) error {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "\nShares of releases in percent, after %d days of warm-up. A row is the release on which our estimate errs most.\n"+
		"date\tsoftware\trelease\ttruth\testimate\tinterval\terror\tplain count\tits worst error\n", *warmUp)
	programs := stargazer.Counts[string]{}
	for _, server := range w.series[0].servers {
		programs[server.Software]++
	}
	common := slices.SortedFunc(maps.Keys(programs), func(a, b string) int { return cmp.Compare(programs[b], programs[a]) })
	followedSoftware, followedRelease, _ := strings.Cut(*follow, " ")
	for _, date := range w.series {
		if err := s.runUntil(ctx, date.at); err != nil {
			return err
		}
		recent, seen, all := s.Recent(), counted(s), w.truth(slices.Collect(maps.Keys(date.servers)))
		for _, software := range common[:min(len(common), commonPrograms)] {
			truth, plain := sharesOf(all, software), sharesOf(seen, software)
			ours := recent.Shares(slices.Values(slices.DeleteFunc(slices.Clone(seen), func(s stargazer.Server) bool { return s.Software != software })),
				stargazer.Server.Release)
			if !ours.Enough() {
				fmt.Fprintf(table, "%s\t%s\tno estimate\t\t\t\t\t\t\n", stargazer.DayOf(date.at).Plus(-1), software)
				continue
			}
			worst := func(share func(string) float64) (release string, off float64) {
				for _, candidate := range slices.Sorted(maps.Keys(truth)) {
					if this := math.Abs(share(candidate) - truth[candidate]); this > off {
						release, off = candidate, this
					}
				}
				return release, off
			}
			release, _ := worst(func(release string) float64 { return 100 * ours.Of(release).Estimate })
			_, plainOff := worst(func(release string) float64 { return plain[release] })
			row := func(release, mark string) {
				got := ours.Of(release)
				fmt.Fprintf(table, "%s\t%s\t%s%s\t%.1f\t%.1f\t%.1f to %.1f\t%+.1f\t%.1f\t%.1f\n", stargazer.DayOf(date.at).Plus(-1), software,
					cmp.Or(release, "unknown"), mark, truth[release], 100*got.Estimate, 100*got.Low, 100*got.High, 100*got.Estimate-truth[release], plain[release], plainOff)
			}
			if row(release, ""); software == followedSoftware {
				row(followedRelease, " (followed)")
			}
		}
	}
	return nil
}
