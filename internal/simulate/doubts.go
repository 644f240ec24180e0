package main

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
)

// laterBy is how long after the series' last date the census of -population was taken.
const laterBy = 42 * day

// printDoubts replays the series through the real store, which knows which domains are new.
// It lists every server that was ever suspect for its swings, its new domain or its few posts.
func printDoubts(ctx context.Context, all []dated, from origin) error {
	if *population != "" {
		later, err := readWorld(filepath.Join(*population, "servers.tsv.gz"), filepath.Join(*population, "peers"))
		if err != nil {
			return err
		}
		all = append(all, dated{later, all[len(all)-1].at.Add(laterBy)})
	}
	last := all[len(all)-1]
	largest := slices.Collect(maps.Keys(last.servers))
	last.largestFirst(largest)
	return withStore(ctx, all[0].at.AddDate(0, 0, -*warmUp), func(db *store.Store, clock *lab.Clock) error {
		w := &movingWorld{series: all, seed: 1, clock: clock, known: map[stargazer.Host]bool{}}
		crawler, err := crawl.New(ctx, crawl.Config{Store: db, Visitor: w, Clock: clock, Log: slog.New(slog.DiscardHandler), Discover: true})
		if err == nil {
			_, err = db.AdoptFlags(ctx, true, false)
		}
		if err == nil {
			err = from.give(ctx, crawler)
		}
		for err == nil && clock.Now().Before(last.at) {
			err = crawler.Step(ctx)
		}
		if err != nil {
			return err
		}
		held := map[stargazer.Host]bool{}
		for s, err := range db.Snapshots(ctx, time.Time{}) {
			if err != nil {
				return err
			}
			fewPosts := s.Suspicion == stargazer.NoSignOfLife && s.Accounts.N < stargazer.Believable().ManyAccounts
			if !held[s.Host] && (fewPosts || s.Suspicion == stargazer.Swinging || s.Suspicion == stargazer.OnNewDomain) {
				held[s.Host] = true
				fmt.Printf("%s (%s, number %d by active accounts) from %s, with %d accounts, %d active and %d posts: %s\n", s.Host, s.Software,
					slices.Index(largest, s.Host)+1, stargazer.DayOf(s.ObservedAt), s.Accounts.N, s.MonthlyActive.N, s.Posts.N, s.Suspicion)
			}
		}
		fmt.Println(len(held), "servers were held back.")
		return nil
	})
}
