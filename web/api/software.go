package api

import (
	"net/http"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

type softwareJSON struct {
	Name string  `json:"name"`
	At   *string `json:"at"`
	totalsJSON
	RecentBasis recentBasisJSON `json:"recent_basis"`
	UpToDate    *upToDateJSON   `json:"up_to_date"`
	Branches    []branchJSON    `json:"branches"`
	Releases    []releaseJSON   `json:"releases"`
	Provenance
}

type upToDateJSON struct {
	Servers int64           `json:"servers"`
	Of      int64           `json:"of"`
	Recent  *stats.Interval `json:"recent"`
}

type recentBasisJSON struct {
	From   *string `json:"from"`
	To     *string `json:"to"`
	Large  int64   `json:"large"`
	Sample int64   `json:"sample"`
	Rest   int64   `json:"rest"`
}

type branchJSON struct {
	Branch        *string         `json:"branch"`
	Servers       int64           `json:"servers"`
	MonthlyActive stargazer.Count `json:"monthly_active"`
	Recent        *stats.Interval `json:"recent"`
}

type releaseJSON struct {
	Release *string `json:"release"`
	branchJSON
	Behind *string `json:"behind"`
}

// Software answers with one software's servers by branch and by release.
func (a *API) Software(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	name := strings.ToLower(p.PathText("name"))
	listed, err := a.askedCensus(r, p)
	if err != nil {
		return err
	}
	all, err := a.config.Census.Releases(r.Context(), listed, name)
	if err != nil {
		return err
	}
	if all.Servers == 0 || name == "" {
		return request.NotFound("no counted server runs software of this name")
	}
	answer := softwareJSON{
		Name: name, At: timeOrNull(listed.At), totalsJSON: totalsJSONOf(all.Sums),
		RecentBasis: recentBasisJSON{timeOrNull(all.Recent.From), timeOrNull(all.Recent.At), all.Recent.Large, all.Recent.Sample, all.Recent.Rest},
		Provenance:  a.config.Provenance,
	}
	if current, known := all.Counts.UpToDate(); known > 0 {
		answer.UpToDate = &upToDateJSON{current, known, all.RecentlyUpToDate}
	}
	for _, g := range all.Branches {
		answer.Branches = append(answer.Branches, branchJSON{orNull(g.Name), g.Servers, g.MonthlyActive.Sum(), g.Recent})
	}
	for _, g := range all.Releases {
		counts := branchJSON{orNull(clean.BranchOf(g.Name)), g.Servers, g.MonthlyActive.Sum(), g.Recent}
		answer.Releases = append(answer.Releases, releaseJSON{orNull(g.Name), counts, orNull(g.Behind)})
	}
	return writeJSON(w, encode(answer))
}
