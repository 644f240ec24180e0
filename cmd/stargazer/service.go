package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/monitor"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/web"
)

// service is what serve and demo both run.
type service struct {
	program
	settings  settings
	store     *store.Store
	visitor   visitor
	seeds     []stargazer.Host
	directory queue.Directory
	located   func() bool
	simulated bool
	public    net.Listener            // in place of settings.listen
	private   net.Listener            // in place of settings.adminListen
	jobs      []func(context.Context) // each runs until the context ends
	// beforeCrawl, if set, returns when the first visit may start.
	beforeCrawl func(context.Context)
}

type visitor interface {
	crawl.Visitor
	AsksRemoval(context.Context, stargazer.Host) (bool, error)
}

// A side is one of the service's listeners.
type side struct {
	name, flag, address string
	handler             http.Handler
	listener            net.Listener
}

const (
	// shutdownGrace is how long requests under way get to finish at a stop.
	shutdownGrace = 5 * time.Second
	tidyEvery     = time.Hour
)

func (s service) run(ctx context.Context) error {
	if err := s.store.Shrink(ctx); err != nil { // The free room is reused all the same.
		s.log.Warn("the database file was not shrunk", "error", err)
	}
	counter, tap, err := s.exchange()
	if err != nil {
		return err
	}
	public := &side{name: "public", flag: "--listen", address: s.settings.listen, listener: s.public}
	private := &side{name: "private", flag: "--admin-listen", address: s.settings.adminListen, listener: s.private}
	tapSide := &side{name: "tap", flag: "--tap-listen", address: s.settings.tapListen}
	sides := []*side{public, private, tapSide}
	// The page is up before the first visit, whose User-Agent points to it.
	for _, side := range sides {
		if side.address != "" && side.listener == nil {
			if side.listener, err = net.Listen("tcp", side.address); err != nil {
				return fmt.Errorf("%w; choose another %s", err, side.flag)
			}
			defer side.listener.Close()
		}
	}
	// This comes last, so that a start which fails does not mark the database as one that has crawled.
	crawled, err := s.store.AdoptFlags(ctx, s.settings.crawl, s.settings.publishExchange)
	if err != nil {
		return err
	}
	site, err := web.New(web.Config{
		Store: s.store, Names: s.settings.names(), Version: version, PublicURL: s.settings.publicURL,
		SiteName: s.settings.siteName, Contact: s.settings.contact, DataLicense: s.settings.dataLicense, Crawl: s.settings.crawl, Crawled: crawled,
		Simulated: s.simulated, Located: s.located, AsksRemoval: s.visitor.AsksRemoval, Log: s.log,
		TrustedProxies: s.settings.trustedProxies, PublishExchange: s.settings.publishExchange,
		Tap: tap != nil, Events: counter.Events(s.settings.eventsToken), Traces: counter.Traces(s.settings.eventsToken),
		EventsOn: s.settings.takesEvents(), Faults: counter.Faults,
		Seeded: len(s.seeds)+len(s.directory) > 0, GeoUpdate: s.settings.geoUpdate, Notifies: s.settings.notifyURL != "",
	})
	if err != nil {
		return err
	}
	watch := monitor.New(s.store, version)
	public.handler, private.handler, tapSide.handler = site.Public(), watch.Before(site.Private()), tap

	group, ctx := errgroup.WithContext(ctx)
	for _, side := range sides {
		if side.listener != nil {
			s.log.Info("listening", "side", side.name, "url", "http://"+side.listener.Addr().String()+"/")
			group.Go(func() error { return side.serve(ctx) })
		}
	}
	s.logSetup(ctx, site)
	notifier := &monitor.Notifier{
		Store: s.store.Reserved(), Clock: stargazer.SystemClock{}, Log: s.log, Webhook: s.settings.notifyURL,
		Counting: s.settings.counts(), Tapping: tap != nil,
	}
	group.Go(func() error {
		if err := s.crawl(ctx, watch); ctx.Err() == nil {
			return err
		}
		return nil
	})
	for _, job := range append(s.jobs, s.tidy, s.scrub, s.keepTime, notifier.Run) {
		group.Go(func() error { job(ctx); return nil })
	}
	defer s.log.Info("stopped")
	// The counter outlives the listeners, to store their last deliveries.
	var counting sync.WaitGroup
	defer counting.Wait()
	lastCount, stopCounting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopCounting()
	counting.Go(func() { counter.Run(lastCount) })
	return group.Wait()
}

func (s service) logSetup(ctx context.Context, site *web.Site) {
	parts, err := site.Setup(ctx)
	if err != nil {
		return // The crawl and the pages report a database that fails.
	}
	if s.settings.adminListen == "" && s.private == nil {
		parts = append(parts, web.Part{Name: "Private side", Words: "Off. Give --admin-listen 127.0.0.1:8081 to see partners, notices and today's exchange."})
	}
	for _, part := range parts {
		s.log.Info(part.Name + ": " + part.Words)
	}
}

func (s service) crawl(ctx context.Context, watch *monitor.Monitor) error {
	if s.settings.publicURL == "" {
		return s.store.SetStalled(ctx, false) // No visit would ever end an earlier run's stall.
	}
	crawler, err := crawl.New(ctx, crawl.Config{
		Store: s.store.Reserved(), Visitor: s.visitor, Clock: stargazer.SystemClock{}, Log: s.log, Discover: s.settings.crawl,
		Observe: watch.Visited,
	})
	if err == nil {
		err = crawler.Seed(ctx, s.seeds, s.directory)
	}
	if err == nil {
		if s.beforeCrawl != nil {
			s.beforeCrawl(ctx)
		}
		watch.Watch(crawler.Health)
		crawler.Run(ctx)
	}
	return err
}

func (s service) scrub(ctx context.Context) {
	s.store.KeepScrubbed(ctx, stargazer.SystemClock{}, func(err error) { s.log.Error("erased text is still in the files", "error", err) })
}

func (s service) tidy(ctx context.Context) {
	for (stargazer.SystemClock{}).Sleep(ctx, tidyEvery) == nil {
		if err := s.store.Tidy(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("old rows were not tidied away", "error", err)
		}
	}
}

func (s side) serve(ctx context.Context) error {
	server := &http.Server{
		Handler: s.handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError), // its lines hold clients' addresses
	}
	stopped := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(stopped)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(grace) != nil {
			_ = server.Close()
		}
	})
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve the %s side: %w", s.name, err)
	}
	<-stopped
	return nil
}
