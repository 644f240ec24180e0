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

	"example.org/stargazer/internal/memstore"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
)

const day = 24 * time.Hour

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

type visit struct {
	host  stargazer.Host
	lane  queue.Lane
	after time.Duration // since the start
}

func withStore(ctx context.Context, from time.Time, work func(*store.Store, *lab.Clock) error) error {
	dir, err := os.MkdirTemp("", "stargazer-simulation-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	clock := lab.NewClock(from)
	db, err := store.Open(ctx, store.Config{Dir: dir, Clock: clock, TrustsClock: true, Disposable: true})
	if err != nil {
		return err
	}
	defer db.Close()
	return work(db, clock)
}

// simulation is the product's own crawler on a simulated clock, with its store in memory.
type simulation struct {
	*memstore.Store
	clock    *lab.Clock
	crawler  *crawl.Crawler
	visits   []visit
	readings map[stargazer.Host][]stargazer.Snapshot // oldest first
}

func newSimulation(ctx context.Context, visitor crawl.Visitor, clock *lab.Clock, from origin, seed int64) (s *simulation, err error) {
	s = &simulation{Store: memstore.New(clock, seed), clock: clock, readings: map[stargazer.Host][]stargazer.Snapshot{}}
	began := clock.Now()
	s.crawler, err = crawl.New(ctx, crawl.Config{
		Store: s.Store, Visitor: visitor, Clock: clock, Log: slog.New(slog.DiscardHandler), Discover: true,
		Observe: func(lane queue.Lane, report stargazer.Report) {
			s.visits = append(s.visits, visit{report.Host, lane, clock.Now().Sub(began)})
			if report.Outcome == stargazer.Described && *series != "" {
				reading := stargazer.Snapshot{Server: stargazer.Server{Description: report.Description}, ObservedAt: clock.Now()}
				s.readings[report.Host] = append(s.readings[report.Host], reading)
			}
		},
	})
	return s, errors.Join(err, from.give(ctx, s.crawler))
}

func (s *simulation) runUntil(ctx context.Context, end time.Time) (err error) {
	for err == nil && s.clock.Now().Before(end) {
		err = s.crawler.Step(ctx)
	}
	return err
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
func (w *world) walk(first []stargazer.Host, arrange func([]stargazer.Host)) (visits []visit) {
	queue, known := slices.Clone(first), map[stargazer.Host]bool{}
	for _, host := range first {
		known[host] = true
	}
	arrange(queue)
	for after := time.Duration(0); len(queue) > 0 && after < time.Duration(*length)*day; after += stargazer.Promised.Pace {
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
