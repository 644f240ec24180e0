package web

import (
	"net/http"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/chart"
	"example.org/stargazer/web/internal/request"
)

// openGroups is how many groups a ranking shows before the rest are folded away.
const openGroups = 12

type hostingPage struct {
	frame
	Summary       census.Summary
	By            stats.Measure
	Located       bool
	World         chart.World
	Concentration census.Concentration

	Networks, Countries, CDNs foldedRanking
}

// foldedRanking is the top of a ranking, and all of it.
type foldedRanking struct{ Top, All ranking }

func folded(rank func(census.Summary, stats.Measure, int) ranking, summary census.Summary, by stats.Measure) foldedRanking {
	return foldedRanking{rank(summary, by, openGroups), rank(summary, by, stats.MaxGroups)}
}

func (s *side) hostingPage(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	by := rankedBy(p, stats.MonthlyActive)
	frame, listed, err := s.censusPage(r, p, "/hosting", "Hosting")
	if err != nil {
		return err
	}
	summary := listed.Summary()
	return s.views.render(w, http.StatusOK, "hosting", hostingPage{
		frame: frame, Summary: summary, By: by, Located: s.config.Located(),
		World: chart.WorldOf(summary.Countries, countryName, frame.countryLink), Concentration: overviewOf(listed).Concentration,
		Networks: folded(frame.networkRanking, summary, by), Countries: folded(frame.countryRanking, summary, by), CDNs: folded(cdnRanking, summary, by),
	})
}
