package api

import (
	"net/http"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

type statsJSON struct {
	At *string `json:"at"`
	totalsJSON
	Uncounted census.Uncounted `json:"uncounted"`
	Software  []groupJSON      `json:"software"`
	Countries []groupJSON      `json:"countries"`
	Networks  []groupJSON      `json:"networks"`
	CDNs      []groupJSON      `json:"cdns"`
	Provenance
}

type totalsJSON struct {
	Servers       int64           `json:"servers"`
	Accounts      stargazer.Count `json:"accounts"`
	MonthlyActive stargazer.Count `json:"monthly_active"`
	Posts         stargazer.Count `json:"posts"`
	Basis         basesJSON       `json:"basis"`
}

type basesJSON struct {
	Servers       basisJSON `json:"servers"`
	Accounts      basisJSON `json:"accounts"`
	MonthlyActive basisJSON `json:"monthly_active"`
	Posts         basisJSON `json:"posts"`
}

type basisJSON struct {
	Servers int64   `json:"servers"`
	Oldest  *string `json:"oldest_reading"`
	Newest  *string `json:"newest_reading"`
}

type groupJSON struct {
	Name *string `json:"name"`
	ASN  uint32  `json:"asn,omitempty"`
	totalsJSON
}

func totalsJSONOf(t stats.Sums) totalsJSON {
	basis := func(b stats.Coverage) basisJSON {
		return basisJSON{b.Servers, timeOrNull(b.Oldest()), timeOrNull(b.Newest())}
	}
	return totalsJSON{
		Servers: t.Servers, Accounts: t.Accounts.Sum(), MonthlyActive: t.MonthlyActive.Sum(), Posts: t.Posts.Sum(),
		Basis: basesJSON{basis(t.Coverage), basis(t.Accounts.Coverage), basis(t.MonthlyActive.Coverage), basis(t.Posts.Coverage)},
	}
}

func groupsJSONOf(groups []stats.NamedSums) []groupJSON {
	all := make([]groupJSON, min(len(groups), stats.MaxGroups))
	for i := range all {
		all[i] = groupJSON{orNull(groups[i].Name), groups[i].ASN, totalsJSONOf(groups[i].Sums)}
	}
	return all
}

// Stats answers with the totals of the census.
func (a *API) Stats(w http.ResponseWriter, r *http.Request) error {
	listed, err := a.askedCensus(r, request.ParamsOf(r))
	if err != nil {
		return err
	}
	summary := listed.Summary()
	return writeJSON(w, encode(statsJSON{
		At: timeOrNull(summary.At), totalsJSON: totalsJSONOf(summary.Sums), Uncounted: summary.Uncounted,
		Software: groupsJSONOf(summary.Software), Countries: groupsJSONOf(summary.Countries), CDNs: groupsJSONOf(summary.CDNs),
		Networks: groupsJSONOf(summary.Networks), Provenance: a.config.Provenance,
	}))
}

type exchangeJSON struct {
	Day      stargazer.Day `json:"day"`
	Finished bool          `json:"finished"`
	partners.Traffic
	Capped         stargazer.Flag     `json:"capped"`
	Partial        stargazer.Flag     `json:"partial"`
	CountedMinutes stargazer.Count    `json:"counted_minutes"`
	Servers        []partners.Traffic `json:"servers"`
	Others         partners.Traffic   `json:"others"`
	Provenance
}

// Exchange answers with a day of our own server's exchange.
func (a *API) Exchange(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	date := p.Day()
	now, err := p.CheckNow(a.config.Store)
	if err != nil {
		return err
	}
	day, err := a.config.Partners.Exchange(r.Context(), a.config.Side, date, now)
	if err != nil {
		return err
	}
	return writeJSON(w, encode(exchangeJSON{
		Day: day.Day, Finished: !day.Unfinished, Traffic: day.Total, Capped: stargazer.Flag{Yes: day.Capped, Known: day.Counted},
		Partial: day.Partial, CountedMinutes: day.CountedMinutes, Servers: day.Servers, Others: day.Others, Provenance: a.config.Provenance,
	}))
}
