package web

import (
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// promises holds the values that the crawler works by, for the text that states them.
type promises struct {
	stargazer.Schedule
	Visiting, Crawl, VisitsPartners bool
	UserAgent, Contact              string
	Token, OptOutRules              string

	OptOutLabel, OptOutValue string

	RobotsPath, WellKnownPath, InstanceV2Path, InstanceV1Path, PeersPath string

	MaxRobotsBytes, MaxDocumentBytes, MaxPeersBytes uint64
	RequestTimeout, MaxCrawlDelay                   time.Duration

	MaxRedirects, MissesPerDomain, MissesPerLiveServer, SmallBelow, PrivateDays int64
}

func (s *side) promises() promises {
	return promises{
		Schedule: s.config.Store.Schedule(), Visiting: s.config.PublicURL != "", Crawl: s.config.Crawl, VisitsPartners: s.config.visitsPartners(),
		UserAgent: stargazer.UserAgent(s.config.Version, s.config.PublicURL), Contact: s.config.Contact,
		Token: stargazer.Token, OptOutRules: stargazer.OptOutRules,
		OptOutLabel: stargazer.OptOutLabel, OptOutValue: stargazer.OptOutValue,

		RobotsPath: stargazer.RobotsPath, WellKnownPath: stargazer.WellKnownPath,
		InstanceV2Path: stargazer.InstanceV2Path, InstanceV1Path: stargazer.InstanceV1Path, PeersPath: stargazer.PeersPath,

		MaxRobotsBytes: stargazer.MaxRobotsBytes, MaxDocumentBytes: stargazer.MaxDocumentBytes, MaxPeersBytes: stargazer.MaxPeersBytes,
		RequestTimeout: stargazer.RequestTimeout, MaxCrawlDelay: stargazer.MaxCrawlDelay,

		MaxRedirects: stargazer.MaxRedirects, MissesPerDomain: stargazer.MissesPerDomain,
		MissesPerLiveServer: stargazer.MissesPerLiveServer, SmallBelow: stargazer.SmallBelow, PrivateDays: traffic.PrivateDays,
	}
}

// promisesPage is the front page of a side that shows no census.
func (s *side) promisesPage(w http.ResponseWriter, r *http.Request) error {
	return s.views.render(w, http.StatusOK, "promises", s.frame(r, "Stargazing"))
}
