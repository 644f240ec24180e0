package main

import (
	"context"
	"fmt"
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

var daysCompared = []int{7, 28}

func replay(ctx context.Context, from origin) error {
	all, err := readSeries(*series)
	if err != nil {
		return err
	}
	fmt.Printf("A simulation over %d censuses, in which each server changes at a seeded moment between two dates.\n", len(all))
	if from = from.orSeedOf(all[0].world); *doubts {
		return printDoubts(ctx, all, from)
	}
	begin := func(seed int64, at time.Time) (*simulation, *movingWorld, error) {
		clock := lab.NewClock(at)
		w := &movingWorld{series: all, seed: seed, clock: clock, known: map[stargazer.Host]bool{}}
		for _, host := range from.Hosts {
			w.known[host] = true
		}
		s, err := newSimulation(ctx, w, clock, from, seed)
		return s, w, err
	}
	var runs errgroup.Group
	runs.SetLimit(runtime.GOMAXPROCS(0))
	var releases strings.Builder
	if *warmUp > 0 {
		runs.Go(func() error {
			s, w, err := begin(*releaseSeed, all[0].at.AddDate(0, 0, -*warmUp))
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
			for _, days := range daysCompared {
				if err == nil {
					err = s.runUntil(ctx, all[0].at.AddDate(0, 0, days))
					counts[i] = append(counts[i], countResultOf(s, float64(len(w.knownServers()))))
				}
			}
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		return err
	}
	printCounts("Servers among the known names", daysCompared, counts)
	fmt.Print(releases.String())
	return nil
}

type countResult struct {
	truth, plain float64
	stats.Interval
}

func countResultOf(s *simulation, truth float64) countResult {
	return countResult{truth, float64(len(counted(s))), s.Survey.Estimates(s.Listed, s.clock.Now()).Servers}
}

func counted(s *simulation) []stargazer.Server {
	return slices.DeleteFunc(slices.Collect(s.Listed), func(server stargazer.Server) bool { return !server.Counted(s.clock.Now()) })
}

func printCounts(subject string, marks []int, counts [][]countResult) {
	if len(counts) == 0 {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	defer table.Flush()
	for mark, days := range marks {
		fmt.Fprintf(table, "\n%s after day %d\nseed\ttruth\tplain count\testimate\tinterval\terror\n", subject, days)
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
