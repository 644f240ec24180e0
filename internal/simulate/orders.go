package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
)

const day = 24 * time.Hour

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type visit struct {
	host  stargazer.Host
	lane  stargazer.Lane
	after time.Duration // since the start
}

func withStore(ctx context.Context, work func(*store.Store, *lab.Clock) error) error {
	dir, err := os.MkdirTemp("", "stargazer-simulation-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	clock := lab.NewClock(start)
	db, err := store.Open(ctx, store.Config{Dir: dir, Clock: clock, Disposable: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return work(db, clock)
}

// crawlWorld returns the visits of the product's own crawler, and the servers that it lists.
func crawlWorld(ctx context.Context, w *world, seed stargazer.Host, days int) (visits []visit, listed []stargazer.Server, err error) {
	err = withStore(ctx, func(db *store.Store, clock *lab.Clock) error {
		crawler, err := crawl.New(ctx, crawl.Config{
			Store: db, Visitor: w, Clock: clock, Log: slog.New(slog.DiscardHandler), Discover: true,
			Observe: func(lane stargazer.Lane, report stargazer.Report) {
				visits = append(visits, visit{report.Host, lane, clock.Now().Sub(start)})
			},
		})
		err = errors.Join(err, db.Seed(ctx, []stargazer.Host{seed}))
		for err == nil && clock.Now().Sub(start) < time.Duration(days)*day {
			err = crawler.Step(ctx)
		}
		if err != nil {
			return err
		}
		listed, err = listedServers(ctx, db)
		return err
	})
	return visits, listed, err
}

func listedServers(ctx context.Context, db *store.Store) (listed []stargazer.Server, err error) {
	for server, err := range db.Servers(ctx, time.Time{}) {
		if err != nil {
			return nil, err
		}
		listed = append(listed, server)
	}
	return listed, nil
}

// walk returns the visits of a plain queue, which is put in order by arrange whenever it grows.
func (w *world) walk(seed stargazer.Host, days int, arrange func([]stargazer.Host)) (visits []visit) {
	queue, known := []stargazer.Host{seed}, map[stargazer.Host]bool{seed: true}
	for after := time.Duration(0); len(queue) > 0 && after < time.Duration(days)*day; after += stargazer.Promised.Pace {
		host := queue[0]
		queue, visits = queue[1:], append(visits, visit{host: host, after: after})
		for _, peer := range w.lists[host] {
			if !known[peer] {
				known[peer], queue = true, append(queue, peer)
			}
		}
		if w.lists[host] != nil {
			arrange(queue)
		}
	}
	return visits
}

var listOrders = map[string]func([]stargazer.Host){
	"real":     func([]stargazer.Host) {},
	"reversed": slices.Reverse[[]stargazer.Host],
	"shuffled": func(list []stargazer.Host) { shuffler(1, uint64(len(list)))(list) },
}

func shuffler(seed1, seed2 uint64) func([]stargazer.Host) {
	random := rand.New(rand.NewPCG(seed1, seed2))
	return func(queue []stargazer.Host) {
		random.Shuffle(len(queue), func(i, j int) { queue[i], queue[j] = queue[j], queue[i] })
	}
}

// largestFirst is the best order possible, since it looks the answers up in the census.
func (w *world) largestFirst(queue []stargazer.Host) {
	worth := func(host stargazer.Host) int64 {
		if _, live := w.servers[host]; !live {
			return -1
		}
		return w.activeOn(host)
	}
	slices.SortStableFunc(queue, func(a, b stargazer.Host) int { return cmp.Compare(worth(b), worth(a)) })
}
