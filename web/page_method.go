package web

import (
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

type methodPage struct {
	frame
	Edition  export.Edition // as asked for
	HasData  bool           // a server had been described by the time that is cited
	FirstDay bool           // but no day of the census was over

	CitedEdition export.Edition // of a time whose data no longer grows
	Cited        stargazer.Day
	CitedAt      string
	CitedAddress string

	Rules countingRules
}

// Files returns a table of an edition in every format.
func (methodPage) Files(table export.Table, edition export.Edition) (files []export.File) {
	for _, format := range export.Formats {
		files = append(files, export.File{Table: table, Format: format, Edition: edition})
	}
	return files
}

// ServersFile is the name of the download that the page's query reads.
func (p methodPage) ServersFile() string {
	return export.File{Table: export.Servers, Format: export.Parquet, Edition: p.CitedEdition}.Name()
}

// DownReasons returns the codes of down_reason.
func (methodPage) DownReasons() any { return stargazer.DownReasons }

// countingRules holds the numbers by which totals are made, for the text that states them.
type countingRules struct {
	FreshFor, TailRest, LongestRest                                                                                         time.Duration
	RecentWindow, EarlierBy, FirstWeeks                                                                                     time.Duration
	WideUseDomains, WideUsePercent, ManyDomains, NewcomersPerWitness, LongestSkip, BranchesUntilLeft, DomainsToTellDeserted int
	LargeServers, SurveyPercent, OwnStratumFrom, LeastSample, LeastRecentSample                                             int64
	stargazer.Thresholds
}

func (s *side) methodPage(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	at := p.At()
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return err
	}
	edition := export.Edition{At: at, License: s.config.DataLicense, Simulated: s.config.Simulated, Exchange: s.shows.Exchange}.AsOf(now)
	listed, err := s.census.At(r.Context(), time.Time{})
	if err != nil {
		return err
	}
	cited, first := edition, listed.FirstSeen()
	if cited.At.IsZero() {
		if cited.At = stargazer.DayOf(now).Plus(-1).End(); first.After(cited.At) { // No day is over yet, but a moment that has passed is as stable.
			cited.At = stargazer.Later(now.Truncate(time.Minute), first)
		}
	}
	revisit := s.config.Store.Schedule().Revisit
	page := methodPage{
		frame: s.frame(r, "Data and method"), Edition: edition,
		HasData: !first.IsZero() && !first.After(cited.At), FirstDay: stargazer.DayOf(first) > stargazer.LastDayBy(cited.At),
		CitedEdition: cited, Cited: stargazer.DayOf(cited.At), CitedAt: cited.AtText(), CitedAddress: s.publicAddress("/method" + cited.Query()),
		Rules: countingRules{
			FreshFor: stargazer.FreshFor, TailRest: queue.TailRest * revisit, LongestRest: queue.LongestRest * revisit,
			LargeServers: queue.LargeServers, Thresholds: stargazer.Believable(), RecentWindow: stats.RecentWindow(s.config.Store.Schedule()),
			EarlierBy: stats.EarlierBy(s.config.Store.Schedule()), FirstWeeks: s.config.Store.Schedule().FirstWeeks(),
			WideUseDomains: stats.WideUseDomains, WideUsePercent: stats.WideUsePercent, ManyDomains: stats.ManyDomains,
			NewcomersPerWitness: stats.NewcomersPerWitness, LongestSkip: stats.LongestSkip, BranchesUntilLeft: stats.BranchesUntilLeft,
			DomainsToTellDeserted: stats.DomainsToTellDeserted,
			SurveyPercent:         stats.SurveyPercent, OwnStratumFrom: stats.OwnStratumFrom,
			LeastSample: stats.LeastSample, LeastRecentSample: stats.LeastRecentSample,
		},
	}
	if page.When, err = s.when(r.Context(), "/method", p.Kept(), at, now); err != nil {
		return err
	}
	return s.views.render(w, http.StatusOK, "method", page)
}
