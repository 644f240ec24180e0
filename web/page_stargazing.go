package web

import (
	"context"
	"net/http"
	"sync"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

// topRows is how many groups a ranking on the front page names.
const topRows = 5

type stargazingPage struct {
	frame
	Sky       chart.Sky
	Crawl     queue.CrawlState
	Totals    headline
	Summary   census.Summary
	Estimates stats.Estimates
	Located   bool

	Software, Countries, Networks, CDNs ranking

	// These are of the present alone.
	Names    census.NameCounts
	Exchange exchangeSection
	Desk     *desk // on the private side alone
}

// overview takes long to work out, so it is kept with its census.
type overview struct {
	census.Overview
	sky chart.Sky
}

var overviewOf = census.Once(func(c *census.Census) overview {
	o := c.Overview(chart.SkyServers)
	sky := chart.SkyOf(o.MostActive)
	o.MostActive = nil
	return overview{o, sky}
})

// inBackground starts on a figure that census.Once keeps. A panic there is raised
// again by the figure's next use, where it ends one request and not the process.
func inBackground[T any](figure func(*census.Census) T, c *census.Census) (wait func()) {
	var working sync.WaitGroup
	working.Go(func() {
		defer func() { _ = recover() }()
		figure(c)
	})
	return working.Wait
}

// censusPage starts a page about the census at the time asked for. Read any other parameters first, since it checks them all.
func (s *side) censusPage(r *http.Request, p *request.Params, path, title string) (frame, *census.Census, error) {
	page, at := s.frame(r, title), p.At()
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return page, nil, err
	}
	if page.When, err = s.when(r.Context(), path, p.Kept(), at, now); err != nil {
		return page, nil, err
	}
	listed, err := s.census.At(r.Context(), at)
	return page, listed, err
}

func (s *side) stargazingPage(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	frame, listed, err := s.censusPage(r, request.ParamsOf(r), "/stargazing", "Stargazing")
	if err != nil {
		return err
	}
	defer inBackground((*census.Census).Summary, listed)()
	defer inBackground(overviewOf, listed)()
	page := stargazingPage{frame: frame, Located: s.config.Located()}
	if page.Estimates, err = s.census.Estimates(ctx, listed); err != nil {
		return err
	}
	page.Summary, page.Sky = listed.Summary(), overviewOf(listed).sky
	if page.Totals, err = s.headlineOfAll(ctx, frame, page.Summary); err != nil {
		return err
	}
	page.Software, page.Countries = frame.softwareRanking(page.Summary, stats.Servers, topRows), frame.countryRanking(page.Summary, stats.Servers, topRows)
	page.Networks, page.CDNs = frame.networkRanking(page.Summary, stats.MonthlyActive, topRows), cdnRanking(page.Summary, stats.MonthlyActive, topRows)
	if !page.When.Past {
		if err := s.addPresent(ctx, &page); err != nil {
			return err
		}
	}
	return s.views.render(w, http.StatusOK, "stargazing", page)
}

// headlineOfAll takes the change from the stored growth. That is by whole days, so a past time of day gets none.
func (s *side) headlineOfAll(ctx context.Context, page frame, summary census.Summary) (headline, error) {
	days, err := s.config.Store.Growth(ctx, page.When.Day)
	var before stats.Totals
	var changes stats.Changes
	for _, day := range days {
		if page.When.Day.Since(day.Day) < stats.UsualDays {
			changes = changes.Plus(day.Changes)
		} else {
			before = before.After(day.Changes)
		}
	}
	// Today's row already holds the readings that will be too old by midnight.
	changes.Servers.Moved = summary.Servers - before[stats.Servers] - changes.Servers.Found
	h := page.headlineOf(summary.Sums, changes, nil)
	if page.When.Clock != "" {
		h.Changes = ""
	}
	return h, err
}

func (s *side) addPresent(ctx context.Context, page *stargazingPage) (err error) {
	if page.Crawl, err = s.config.Store.CrawlState(ctx); err != nil {
		return err
	}
	if page.Names, err = s.census.Names(ctx); err != nil {
		return err
	}
	if page.Private {
		if page.Desk, err = s.desk(ctx, page.Crawl); err == nil {
			page.Desk.Fresh = page.Desk.Fresh && page.Summary.Listed() == 0
		}
	} else if s.shows.Exchange {
		page.Exchange, err = s.exchangeSection(ctx, page.frame, page.Crawl.Now)
	}
	return err
}
