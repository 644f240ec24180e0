// Package demo sets the stage for the demo command: a simulated fediverse on
// loopback, and a real visitor and store to go with it.
package demo

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/visit"
)

// schedule is quick enough to watch.
var schedule = stargazer.Schedule{Pace: 20 * time.Millisecond, Revisit: 10 * time.Minute}

// World is a running simulation. It is the crawler's visitor.
type World struct {
	*visit.Visitor
	Store     *store.Store
	lab       *lab.Lab
	fediverse *lab.Fediverse
}

// Start starts the simulation, with its files in dir.
func Start(ctx context.Context, dir, userAgent string) (*World, error) {
	clock := stargazer.SystemClock{}
	network, err := lab.Start(clock)
	if err != nil {
		return nil, err
	}
	network.StopLogging()
	w := &World{lab: network, fediverse: lab.NewFediverse(1, clock.Now())}
	network.Populate(w.fediverse)
	w.Visitor, err = visit.New(visit.Config{
		UserAgent: userAgent, Lab: network.Network(), LabPort: int(network.Port()),
		Resolver: network.Resolver(), RootCAs: network.RootCAs(),
	})
	if err == nil {
		w.Store, err = store.Open(ctx, store.Config{Dir: dir, Schedule: schedule, Disposable: true})
	}
	if err != nil {
		return nil, errors.Join(err, network.Close())
	}
	return w, nil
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
