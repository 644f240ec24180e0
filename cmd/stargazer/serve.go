package main

import (
	"context"
	"errors"
	"flag"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"

	"example.org/stargazer/geo"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/visit"
)

func serveCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var s settings
	s.declare(flags)
	return func(ctx context.Context, _ []string) error {
		s.eventsToken = strings.TrimSpace(p.getenv("STARGAZER_EVENTS_TOKEN"))
		if err := s.check(); err != nil {
			return err
		}
		err := p.serve(ctx, s)
		if errors.Is(err, store.ErrPartnersArePrivate) {
			return usagef("nothing was changed: the servers in this database are your server's partners, and --crawl would list them in public. "+
				"Either add --publish-exchange, which also publishes the exchange of past days. "+
				"Or give the crawl a new --data or --database-url, and first carry removals over with: %s", s.carryRemovals())
		}
		if ctx.Err() != nil && errors.Is(err, context.Canceled) { // stopped while it started
			return nil
		}
		return err
	}
}

func (p program) serve(ctx context.Context, s settings) error {
	seeds, directory, err := p.readSeeds(s)
	if err != nil {
		return err
	}
	geoDir := filepath.Join(s.dir, "geo")
	locator, err := geo.Open(append(s.geoFiles, geo.Downloaded(geoDir)...)...)
	if err != nil {
		return usagef("--geo: %w", err)
	}
	defer locator.Close()
	userAgent := stargazer.UserAgent(version, s.publicURL)
	visitor, err := visit.New(visit.Config{
		UserAgent: userAgent, Lab: s.lab, LabPort: s.labPort, Resolver: s.resolver,
		Locate: func(address netip.Addr, header http.Header) stargazer.Location {
			return stargazer.Location(locator.Locate(address, header))
		},
	})
	if err != nil {
		return usagef("--lab: %w", err)
	}
	config := s.config()
	config.Schedule, config.OwnHost = s.schedule, s.ownHost()
	config.Suits = func(h queue.CrawlHistory) bool { return !s.crawl || h.MayCrawl(s.publishExchange) }
	db, err := s.open(ctx, config)
	if err != nil {
		return err
	}
	defer db.Close()

	service := service{program: p, settings: s, store: db, visitor: visitor, seeds: seeds, directory: directory, located: locator.Loaded}
	if s.geoUpdate {
		updater := &geo.Updater{Dir: geoDir, BaseURL: s.geoURL, Locator: locator, Log: p.log, UserAgent: userAgent}
		service.jobs = append(service.jobs, updater.Run)
		if !locator.Loaded() {
			service.beforeCrawl = func(ctx context.Context) { p.awaitGeo(ctx, updater) }
		}
	}
	return service.run(ctx)
}

// awaitGeo holds back the first visits, since a server that is visited without
// a geo file has no place until its next visit, a week later.
func (p program) awaitGeo(ctx context.Context, updater *geo.Updater) {
	p.log.Info("visits wait for the first download of geo files, so that servers get their place", "at_most", geo.FirstWait)
	if err := updater.Wait(ctx); err == nil {
		p.log.Info("the geo files are ready, and visits start")
	} else if ctx.Err() == nil {
		p.log.Warn("visits start while the download is still being tried; a server visited meanwhile may have no place until its next visit", "error", err)
	}
}
