package web

import (
	"net/http"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/web/internal/request"
)

const latestVisits = 10

type crawlPage struct {
	frame
	Summary  census.Summary
	Ages     ranking
	FreshFor time.Duration

	// These are of the present alone.
	Crawl  queue.CrawlState
	Names  census.NameCounts
	Visits []stargazer.Visit
}

func (s *side) crawlPage(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	frame, listed, err := s.censusPage(r, request.ParamsOf(r), "/crawl", "The crawl")
	if err != nil {
		return err
	}
	page := crawlPage{frame: frame, Summary: listed.Summary(), Ages: ageRanking(overviewOf(listed).ByAge), FreshFor: stargazer.FreshFor}
	if !page.When.Past {
		if page.Crawl, err = s.config.Store.CrawlState(ctx); err != nil {
			return err
		}
		if page.Names, err = s.census.Names(ctx); err != nil {
			return err
		}
		if page.Visits, err = s.config.Store.LatestVisits(ctx, latestVisits); err != nil {
			return err
		}
		page.Visits = slices.DeleteFunc(page.Visits, func(v stargazer.Visit) bool { return !listed.Featured(v.Host) })
	}
	return s.views.render(w, http.StatusOK, "crawl", page)
}

func ageRanking(ages []int64) ranking {
	r := ranking{Subject: "Age of the reading", Longest: slices.Max(ages), OnlyServers: true}
	for i, servers := range ages {
		label := "Older, and left out"
		if i < len(census.ReadingAges) {
			label = "Under " + exactly(census.ReadingAges[i])
		}
		if i > 0 && i < len(census.ReadingAges) {
			label = exactly(census.ReadingAges[i-1]) + " to " + exactly(census.ReadingAges[i])
		}
		r.Rows, r.Whole.Servers = append(r.Rows, rankingRow{Label: label, Servers: servers, Bar: servers}), r.Whole.Servers+servers
	}
	return r
}
