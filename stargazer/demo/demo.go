// Package demo gives the demo command something to show: a simulated fediverse
// on loopback, a database filled with half a year of its history, and made-up
// traffic. The visitor and the store are the real ones. Read demo.go first.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"path/filepath"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/visit"
)

// schedule is quick enough to watch.
var schedule = stargazer.Schedule{Pace: 250 * time.Millisecond, Revisit: 2 * time.Minute}

const (
	trafficEvery = time.Second
	// trafficSpeedup makes live traffic faster than the history's, so that each reload shows more.
	trafficSpeedup = 10
	// delaySpeedup shortens each Crawl-delay: Lemmy's minute becomes a tenth of a second.
	delaySpeedup = 600
)

// shortSleepClock tells the true time, but divides every wait by delaySpeedup.
type shortSleepClock struct{ stargazer.SystemClock }

func (c shortSleepClock) Sleep(ctx context.Context, d time.Duration) error {
	return c.SystemClock.Sleep(ctx, d/delaySpeedup)
}

// World is a running simulation. It is the crawler's visitor.
type World struct {
	*visit.Visitor
	Store *store.Store

	dir       string
	log       *slog.Logger
	lab       *lab.Lab
	fediverse *lab.Fediverse
	traffic   *simulatedTraffic
	counter   *exchange.Counter // of the live traffic
}

// Start records the simulated history and starts the servers, with its files in dir.
func Start(ctx context.Context, dir, userAgent string, log *slog.Logger) (*World, error) {
	clock := stargazer.SystemClock{}
	present := clock.Now()
	w := &World{dir: dir, log: log, fediverse: lab.NewFediverse(1, present)}
	w.fediverse.AddLongTail(longTail)
	w.traffic = newTraffic(w.fediverse, w.known(), present)
	err := w.recordHistory(ctx, present)
	if err != nil {
		return nil, fmt.Errorf("play the simulated past: %w", err)
	}
	if w.lab, err = lab.Start(clock); err != nil {
		return nil, err
	}
	w.lab.StopLogging()
	w.lab.Populate(w.fediverse)
	if w.Store, err = w.openStore(ctx, clock); err != nil {
		return nil, errors.Join(err, w.lab.Close())
	}
	w.Visitor, err = visit.New(visit.Config{
		UserAgent: userAgent, Lab: w.lab.Network(), LabPort: int(w.lab.Port()),
		Resolver: w.lab.Resolver(), RootCAs: w.lab.RootCAs(), Clock: shortSleepClock{},
	})
	if err == nil {
		w.counter, err = w.newCounter(w.Store, clock)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *World) openStore(ctx context.Context, clock stargazer.Clock) (*store.Store, error) {
	return store.Open(ctx, store.Config{Dir: w.dir, Schedule: schedule, Clock: clock, TrustsClock: true, Disposable: true})
}

func (w *World) newCounter(db *store.Store, clock stargazer.Clock) (*exchange.Counter, error) {
	return exchange.NewCounter(exchange.Config{Store: db, Clock: clock, Log: w.log, KeyDir: w.KeyDir()})
}

// KeyDir is where the day key lives. The service must share it, as a replica would.
func (w *World) KeyDir() string { return filepath.Join(w.dir, "keys") }

// Trade counts made-up deliveries every second, until the context ends.
func (w *World) Trade(ctx context.Context) {
	for clock := w.counter.Clock; clock.Sleep(ctx, trafficEvery) == nil; {
		now := clock.Now()
		if err := w.counter.Count(ctx, 0, w.traffic.between(now.Add(-trafficSpeedup*trafficEvery), now)); err != nil && ctx.Err() == nil {
			w.log.Error("simulated traffic was not stored", "error", err)
		}
	}
}

// Visit is a real visit, with a made-up location: loopback addresses have none.
func (w *World) Visit(ctx context.Context, plan stargazer.Plan) stargazer.Report {
	report := w.Visitor.Visit(ctx, plan)
	report.Location = w.fediverse.Location(plan.Host)
	return report
}

// Seeds are where the crawl starts.
func (w *World) Seeds() []stargazer.Host { return w.fediverse.Seeds() }

// Network holds the simulated servers' addresses.
func (w *World) Network() netip.Prefix { return w.lab.Network() }

// Close ends the simulation.
func (w *World) Close() error { return errors.Join(w.Store.Close(), w.lab.Close()) }
