package web

import (
	"net/http"

	"example.org/stargazer/stargazer"
)

type statsJSON struct {
	At *string `json:"at"`
	totalsJSON
	Uncounted uncountedJSON `json:"uncounted"`
	Software  []groupJSON   `json:"software"`
	Countries []groupJSON   `json:"countries"`
	CDNs      []groupJSON   `json:"cdns"`
	provenance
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

type uncountedJSON struct {
	Down    int64 `json:"down"`
	Gone    int64 `json:"gone"`
	Suspect int64 `json:"suspect"`
	Stale   int64 `json:"stale"`
}

type groupJSON struct {
	Name *string `json:"name"`
	totalsJSON
}

func totalsJSONOf(t stargazer.Totals) totalsJSON {
	basis := func(b stargazer.Basis) basisJSON {
		return basisJSON{b.Servers, timeOrNull(b.Oldest), timeOrNull(b.Newest)}
	}
	return totalsJSON{
		Servers: t.Servers, Accounts: t.Accounts.Sum, MonthlyActive: t.MonthlyActive.Sum, Posts: t.Posts.Sum,
		Basis: basesJSON{basis(t.Basis), basis(t.Accounts.Basis), basis(t.MonthlyActive.Basis), basis(t.Posts.Basis)},
	}
}

// maxGroups bounds an answer, since servers name their own software. It is
// above the number of countries.
const maxGroups = 500

func groupsJSONOf(groups []stargazer.Group) []groupJSON {
	all := make([]groupJSON, min(len(groups), maxGroups))
	for i := range all {
		all[i] = groupJSON{orNull(groups[i].Name), totalsJSONOf(groups[i].Totals)}
	}
	return all
}

func (s *Site) stats(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	at := p.at()
	if err := p.check(); err != nil {
		return err
	}
	census, err := s.censuses.at(r.Context(), at)
	if err != nil {
		return err
	}
	summary := census.summary()
	return writeTagged(w, r, statsJSON{
		At: timeOrNull(summary.At), totalsJSON: totalsJSONOf(summary.Totals), Uncounted: uncountedJSON(summary.Uncounted),
		Software: groupsJSONOf(summary.Software), Countries: groupsJSONOf(summary.Countries), CDNs: groupsJSONOf(summary.CDNs),
		provenance: s.provenance(),
	})
}
