package web

import (
	"context"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const latestVisits = 10

type stargazingPage struct {
	frame
	overview
	When     when
	Crawl    stargazer.CrawlState
	Totals   headline
	Summary  stargazer.Summary
	FreshFor time.Duration
	Growth   growthCharts
	World    worldMap
	Located  bool
	Promises promises

	Software, Countries, AllCountries, Networks, CDNs ranking

	// These are of the present alone.
	Names    namesKnown
	Visits   []stargazer.Visit
	Exchange exchangeSection
}

// headline is the four totals, as they stood at a time.
type headline struct {
	At      time.Time
	Past    bool
	Figures []figure
}

type figure struct {
	Label string
	stargazer.Total
}

func headlineOf(totals stargazer.Totals, when when) headline {
	return headline{when.moment, when.Past, []figure{
		{"Servers", stargazer.Total{Sum: stargazer.CountOf(totals.Servers), Basis: totals.Basis}},
		{"Accounts", totals.Accounts},
		{"Monthly active", totals.MonthlyActive},
		{"Posts", totals.Posts},
	}}
}

type namesKnown struct {
	store.Reach
	KeptOut int64
}

func countNames(db *store.Store) *memo[namesKnown] {
	return newMemo(db, func(ctx context.Context, _ time.Time) (names namesKnown, err error) {
		if names.Reach, err = db.Reach(ctx); err == nil {
			names.KeptOut, err = db.KeptOut(ctx)
		}
		return names, err
	})
}

func (s *Site) stargazing(w http.ResponseWriter, r *http.Request) error {
	ctx, p := r.Context(), paramsOf(r)
	at := p.at()
	if p.fault != nil { // not check: links to the promises must survive the parameters that other sites add
		return p.fault
	}
	crawl, err := s.config.Store.CrawlState(ctx)
	if err != nil {
		return err
	}
	census, err := s.censuses.at(ctx, at)
	if err != nil {
		return err
	}
	defer startOn(census.summary)()
	defer startOn(census.overview)()
	page := stargazingPage{
		frame: s.frame(r, "Stargazing"), When: whenOf(r, at, crawl.Now), Crawl: crawl,
		FreshFor: stargazer.FreshFor, Located: s.config.Located(), Promises: s.promises(),
	}
	growth, err := s.config.Store.Growth(ctx, page.When.Day)
	if err != nil {
		return err
	}
	page.Growth = growthChartsOf(growth, page.When.Day)
	if !page.When.Past {
		if err := s.addPresent(ctx, &page); err != nil {
			return err
		}
	}
	page.addSummary(census.summary())
	page.overview = census.overview()
	return s.views.render(w, http.StatusOK, "stargazing", page)
}

func (page *stargazingPage) addSummary(summary stargazer.Summary) {
	page.Summary, page.Totals = summary, headlineOf(summary.Totals, page.When)
	page.World, page.Networks, page.CDNs = worldMapOf(summary.Countries), networkRanking(summary), cdnRanking(summary)
	page.Software = softwareRanking(summary, rankedRows, page.frame, page.When)
	page.Countries = countryRanking(summary, rankedRows, page.frame, page.When)
	if len(page.Countries.Rows) == rankedRows {
		page.AllCountries = countryRanking(summary, len(summary.Countries), page.frame, page.When)
	}
}

func (s *Site) addPresent(ctx context.Context, page *stargazingPage) (err error) {
	if page.Names, err = s.names.get(ctx, page.Crawl.Now); err != nil {
		return err
	}
	if page.Visits, err = s.config.Store.LatestVisits(ctx, latestVisits); err != nil || !s.shows.Exchange {
		return err
	}
	page.Exchange, err = s.exchangeSection(ctx, page.frame, page.Crawl.Now)
	return err
}
