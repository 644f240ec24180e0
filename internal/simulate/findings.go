package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
)

// found counts the live servers visited in the first days, and their active accounts.
func (w *world) found(visits []visit, days int) (servers int, active int64) {
	seen := map[stargazer.Host]bool{}
	for _, v := range visits {
		if _, live := w.servers[v.host]; live && !w.keepsOut(v.host) && !seen[v.host] && v.after < time.Duration(days)*day {
			seen[v.host], servers, active = true, servers+1, active+w.activeOn(v.host)
		}
	}
	return servers, active
}

func printRefreshes(w *world, visits []visit, listed []stargazer.Server, days int) {
	last, longest := map[stargazer.Host]time.Duration{}, map[stargazer.Host]time.Duration{}
	for _, v := range visits {
		if before, again := last[v.host]; again {
			longest[v.host] = max(longest[v.host], v.after-before)
		}
		last[v.host] = v.after
	}
	slices.SortFunc(listed, func(a, b stargazer.Server) int {
		return cmp.Or(cmp.Compare(b.Activity(), a.Activity()), cmp.Compare(a.Host, b.Host))
	})
	largest := listed[:min(len(listed), queue.LargeServers)]
	var wait time.Duration
	for _, server := range largest {
		wait = max(wait, longest[server.Host], time.Duration(days)*day-last[server.Host])
	}
	fmt.Printf("Of the %d largest listed, none went more than %.2f days without a visit.\n", len(largest), wait.Hours()/24)
}

func printMisses(w *world, visits []visit) {
	spent, visited, named := map[string]int{}, map[stargazer.Host]bool{}, map[stargazer.Host]bool{}
	for _, v := range visits {
		result := "dead"
		if _, live := w.servers[v.host]; live {
			result = "live"
		}
		spent[string(v.lane)+", "+result]++
		visited[v.host] = true
		if w.lists[v.host] != nil && v.lane != queue.LargeLane && v.lane != queue.TailLane {
			fmt.Printf("  the list of %s was reached after %.1f days\n", v.host, v.after.Hours()/24)
			for _, peer := range w.lists[v.host] {
				named[peer] = true
			}
		}
	}
	for _, use := range slices.Sorted(maps.Keys(spent)) {
		fmt.Printf("  %6d visits: %s\n", spent[use], use)
	}
	for _, inList := range []bool{true, false} {
		var servers, active int64
		for host := range w.servers {
			if !visited[host] && named[host] == inList {
				servers, active = servers+1, active+w.activeOn(host)
			}
		}
		fmt.Printf("  %6d servers with %.1f%% of active accounts were missed; named by a list that was read: %t\n",
			servers, 100*float64(active)/float64(w.active), inList)
	}
}

// printTotals records every server of the census through the store.
func printTotals(ctx context.Context, w *world) error {
	return withStore(ctx, start, func(db *store.Store, clock *lab.Clock) error {
		for _, host := range slices.Sorted(maps.Keys(w.servers)) {
			clock.Advance(stargazer.Promised.Pace)
			claim, err := db.Claim(ctx, host)
			if err == nil {
				err = db.SaveVisit(ctx, claim, w.Visit(ctx, stargazer.Plan{Host: host}))
			}
			if err != nil {
				return err
			}
		}
		listed, err := listedServers(ctx, db)
		if err != nil {
			return err
		}
		totals := census.Summarize(slices.Values(listed), clock.Now())
		suspects := slices.DeleteFunc(slices.Clone(listed), func(s stargazer.Server) bool { return !s.Suspect() })
		fmt.Printf("%d servers listed, %d aliases, %d accounts, %d monthly active accounts, %d suspect:\n",
			len(listed), len(w.servers)-len(listed), totals.Accounts.Sum().N, totals.MonthlyActive.Sum().N, len(suspects))
		reasons, named := map[stargazer.Suspicion]int{}, ""
		for _, server := range suspects {
			if reasons[server.Suspicion]++; server.Suspicion != stargazer.RandomCounts {
				named += fmt.Sprintf("  %s, %d accounts: %s\n", server.Host, server.Accounts.N, server.Suspicion)
			}
		}
		for _, reason := range slices.Sorted(maps.Keys(reasons)) {
			fmt.Printf("  %3d: %s\n", reasons[reason], reason)
		}
		fmt.Print("The suspects, but for GoToSocial's random counts:\n", named)
		return nil
	})
}
