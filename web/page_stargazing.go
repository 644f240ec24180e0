package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

const latestVisits = 10

type stargazingPage struct {
	frame
	overview
	Crawl     queue.CrawlState
	Totals    headline
	Summary   census.Summary
	Estimates stats.Estimates
	FreshFor  time.Duration
	Growth    chart.Growth
	World     chart.World
	Located   bool

	Software, Countries, AllCountries, Networks, CDNs ranking

	// These are of the present alone.
	Names    census.NameCounts
	Visits   []stargazer.Visit
	Exchange exchangeSection
	// These are on the private side alone.
	Desk     *desk
	Partners *partnersView
}

// headline is the four totals, as they stood at a time.
type headline struct {
	At      time.Time
	Past    bool
	Figures []figure
}

type figure struct {
	Label string
	Sum   stargazer.Count
	stats.Coverage
	AtLeast bool // it is a sum over the servers that we have read
}

func headlineOf(totals stats.Sums, when when) headline {
	return headline{when.moment, when.Past, []figure{
		{"Servers", stargazer.CountOf(totals.Servers), totals.Coverage, false},
		{"Accounts", totals.Accounts.Sum(), totals.Accounts.Coverage, true},
		{"Monthly active", totals.MonthlyActive.Sum(), totals.MonthlyActive.Coverage, true},
		{"Posts", totals.Posts.Sum(), totals.Posts.Coverage, true},
	}}
}

// overview is the parts of the page that take long to work out, so they are kept with their census.
type overview struct {
	Sky           chart.Sky
	Concentration census.Concentration
	Ages          ranking
}

var overviewOf = census.Once(func(c *census.Census) overview {
	o := c.Overview(chart.SkyServers)
	return overview{chart.SkyOf(o.MostActive), o.Concentration, ageRanking(o.ByAge)}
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

func (s *side) stargazingPage(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), request.ParamsOf(r)
	at := p.At()
	if err := p.Check(); err != nil {
		return err
	}
	crawl, err := s.config.Store.CrawlState(ctx)
	if err != nil {
		return err
	}
	listed, err := s.census.At(ctx, at)
	if err != nil {
		return err
	}
	defer inBackground((*census.Census).Summary, listed)()
	defer inBackground(overviewOf, listed)()
	page := stargazingPage{
		frame: s.frame(r, "Stargazing"), Crawl: crawl,
		FreshFor: stargazer.FreshFor, Located: s.config.Located(),
	}
	if page.When, err = s.when(ctx, "/stargazing", p.Kept(), at, crawl.Now); err != nil {
		return err
	}
	growth, err := s.config.Store.Growth(ctx, page.When.LastWholeDay())
	if err != nil {
		return err
	}
	page.Growth = chart.GrowthOf(growth, page.When.LastWholeDay())
	if !page.When.Past {
		if err := s.addPresent(ctx, &page); err != nil {
			return err
		}
	}
	if page.Estimates, err = s.census.Estimates(ctx, listed); err != nil {
		return err
	}
	page.addSummary(listed.Summary())
	if page.overview = overviewOf(listed); page.Desk != nil {
		page.Desk.Fresh = page.Summary.Listed() == 0
	}
	return s.views.render(w, http.StatusOK, "stargazing", page)
}

func (page *stargazingPage) addSummary(summary census.Summary) {
	page.Summary, page.Totals = summary, headlineOf(summary.Sums, page.When)
	page.World = chart.WorldOf(summary.Countries, countryName)
	page.Networks = ranker{subject: "Network", unknown: "Small or unknown"}.rank(summary.Networks, rankedRows).withRemainder("Behind a CDN", summary)
	page.CDNs = ranker{subject: "CDN"}.rank(summary.CDNs, rankedRows).withRemainder("No CDN seen", summary)
	page.Software = softwareRanking(summary, rankedRows, page.frame)
	page.Countries = countryRanking(summary, rankedRows, page.frame)
	if len(page.Countries.Rows) == rankedRows {
		page.AllCountries = countryRanking(summary, len(summary.Countries), page.frame)
	}
}

func (s *side) addPresent(ctx context.Context, page *stargazingPage) (err error) {
	if page.Names, err = s.census.Names(ctx); err != nil {
		return err
	}
	if page.Private {
		if page.Desk, err = s.desk(ctx, page.Crawl.Now); err != nil {
			return err
		}
		if page.Partners, err = s.partnersAtAGlance(ctx, page.frame); err != nil {
			return err
		}
	}
	if page.Visits, err = s.config.Store.LatestVisits(ctx, latestVisits); err != nil || !s.shows.Exchange {
		return err
	}
	page.Exchange, err = s.exchangeSection(ctx, page.frame, page.Crawl.Now)
	return err
}
