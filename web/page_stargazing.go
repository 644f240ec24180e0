package web

import (
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
)

const latestVisits = 10

type stargazingPage struct {
	frame
	Crawl               stargazer.CrawlState
	Figures             []figure
	Summary             stargazer.Summary
	FreshFor            time.Duration
	Software, Countries ranking
	Located             bool
	Visits              []stargazer.Visit
	Exchange            exchangeSection
	Promises            promises
}

// figure is a headline total.
type figure struct {
	Label string
	stargazer.Total
}

func (s *Site) stargazing(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	crawl, err := s.config.Store.CrawlState(ctx)
	if err != nil {
		return err
	}
	census, err := s.censuses.current(ctx, crawl.Now)
	if err != nil {
		return err
	}
	visits, err := s.config.Store.LatestVisits(ctx, latestVisits)
	if err != nil {
		return err
	}
	page := s.frame(r, "Stargazing")
	exchange, err := s.exchangeSection(ctx, page, crawl.Now)
	if err != nil {
		return err
	}
	summary := census.summary()
	return s.views.render(w, http.StatusOK, "stargazing", stargazingPage{
		frame: page, Crawl: crawl, Summary: summary, FreshFor: stargazer.FreshFor,
		Figures: []figure{
			{"Servers", stargazer.Total{Sum: stargazer.CountOf(summary.Servers), Basis: summary.Basis}},
			{"Accounts", summary.Accounts},
			{"Monthly active", summary.MonthlyActive},
			{"Posts", summary.Posts},
		},
		Software: softwareRanking(summary), Countries: countryRanking(summary), Located: s.config.Located(),
		Visits: visits, Exchange: exchange, Promises: s.promises(),
	})
}
