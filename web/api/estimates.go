package api

import (
	"net/http"

	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

type estimatesJSON struct {
	At        *string                  `json:"at"`
	Servers   *stats.Interval          `json:"servers"`
	Counted   int64                    `json:"counted"`
	Sample    int64                    `json:"sample"`
	Unvisited *int64                   `json:"unvisited"`
	Software  []stats.SoftwareEstimate `json:"software"`
	Provenance
}

// Estimates answers with how many servers there are among the names that we know.
func (a *API) Estimates(w http.ResponseWriter, r *http.Request) error {
	listed, err := a.askedCensus(r, request.ParamsOf(r))
	if err != nil {
		return err
	}
	e, err := a.config.Census.Estimates(r.Context(), listed)
	if err != nil {
		return err
	}
	answer := estimatesJSON{At: timeOrNull(listed.At), Counted: listed.Summary().Servers, Sample: e.Survey.Sample, Provenance: a.config.Provenance}
	if !e.Survey.At.IsZero() {
		answer.Unvisited = &e.Survey.Unvisited
	}
	if e.Enough {
		answer.Servers, answer.Software = &e.Servers, append([]stats.SoftwareEstimate{}, e.Software[:min(len(e.Software), stats.MaxGroups)]...)
	}
	return writeJSON(w, encode(answer))
}
