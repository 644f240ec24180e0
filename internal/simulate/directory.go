package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	seedfiles "example.org/stargazer/stargazer/seeds"
)

// origin is what a simulated crawl starts from.
type origin struct{ seedfiles.List }

func readStart() (from origin, err error) {
	read := func(r io.Reader) (err error) {
		from.List, err = seedfiles.Read(r, stargazer.Names{})
		return err
	}
	if *directory != "" {
		if err := unpack(*directory, read); err != nil {
			return from, fmt.Errorf("-directory: %w", err)
		}
	}
	if *namesOnly {
		from.Sizes = nil
	}
	if *firstHost != "" && *directory == "" {
		from.Hosts = []stargazer.Host{stargazer.Host(*firstHost)}
	}
	return from, nil
}

// orSeedOf starts from the owner of the longest peer list, if nothing else was asked for.
func (o origin) orSeedOf(w *world) origin {
	if len(o.Hosts) == 0 {
		o.Hosts = []stargazer.Host{w.longestList()}
	}
	return o
}

func (o origin) give(ctx context.Context, crawler *crawl.Crawler) error {
	first, names := seedfiles.Split(o.List)
	return crawler.Seed(ctx, first, names)
}

// startFromDirectory compares the order of visits with plain ones, and the estimates with the whole census.
func startFromDirectory(ctx context.Context, w *world, from origin) error {
	fmt.Printf("A simulation: %d live servers with %d monthly active accounts, %d lists, and a directory of %d names, %d with sizes.\n",
		len(w.servers), w.active, len(w.lists), len(from.Hosts), len(from.Sizes))
	var runs errgroup.Group
	runs.SetLimit(runtime.GOMAXPROCS(0))
	runs.Go(func() error { return followDirectory(ctx, w, from) })
	marks, truth := []int{1, 7}, 0.0
	for host, server := range w.servers {
		if !server.Suspect() && !w.keepsOut(host) {
			truth++
		}
	}
	counts := make([][]countResult, *seeds)
	for i := range counts {
		runs.Go(func() error {
			s, err := newSimulation(ctx, w, lab.NewClock(start), from, int64(i+1))
			for _, days := range marks {
				if err == nil {
					err = s.runUntil(ctx, start.AddDate(0, 0, days))
					counts[i] = append(counts[i], countResultOf(s, truth))
				}
			}
			return err
		})
	}
	err := runs.Wait()
	if err == nil {
		printCounts("Servers in the whole census", marks, counts)
	}
	return err
}

func followDirectory(ctx context.Context, w *world, from origin) error {
	s, err := newSimulation(ctx, w, lab.NewClock(start), from, 1)
	var forecasts []string
	complete := "not complete by the last day"
	for days := 1; days <= *length && err == nil; days++ {
		err = s.runUntil(ctx, start.AddDate(0, 0, days))
		switch progress, _ := s.DirectoryProgress(ctx); { // In memory it cannot fail.
		case progress.Complete() && strings.HasPrefix(complete, "not"):
			complete = fmt.Sprint("complete on day ", days)
		case days%7 == 1 && !progress.Complete():
			forecasts = append(forecasts, fmt.Sprintf("%.0f (said on day %d)", progress.CompleteAt(stargazer.Promised, s.clock.Now()).Sub(start).Hours()/24, days))
		}
	}
	if err != nil {
		return err
	}
	printComparison(w, "the directory", s.visits, []baseline{
		{"in the file's order", [][]visit{w.walk(from.Hosts, listOrders["real"])}},
		{"oracle", [][]visit{w.walk(from.Hosts, w.largestFirst)}},
	})
	if *misses {
		printMisses(w, s.visits)
	}
	fmt.Printf("The first census was %s. The forecast was day %s.\n", complete, strings.Join(forecasts, ", "))
	return nil
}
