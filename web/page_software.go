package web

import (
	"cmp"
	"net/http"
	"strings"

	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/web/internal/request"
)

// softwareRows bounds the page, since servers name their own software and versions.
const softwareRows = 300

type softwarePage struct {
	frame
	When    when
	Name    string // empty on the list of all software
	Totals  headline
	Ranking ranking
	Servers string // the link to its servers
}

// softwarePage takes the name as a parameter, since it may hold any character.
func (s *side) softwarePage(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	name, at := strings.ToLower(p.Text("name")), p.At()
	now, err := p.CheckNow(s.config.Store)
	if err != nil {
		return err
	}
	listed, err := s.census.At(r.Context(), at)
	if err != nil {
		return err
	}
	page := softwarePage{frame: s.frame(r, "Software"), When: whenOf("/software", r.URL.Query(), at, now)}
	if name == "" {
		page.Ranking = softwareRanking(listed.Summary(), softwareRows, page.frame, page.When)
	} else {
		totals, versions := census.Versions(listed.All, name, listed.At)
		if totals.Servers > 0 { // or anyone could write our heading by making a link
			page.Name = name
		}
		page.Title, page.Totals = cmp.Or(page.Name, page.Title), headlineOf(totals, page.When)
		page.Ranking = ranker{subject: "Version", unknown: "Unknown"}.rank(versions, softwareRows)
		page.Servers = linkBy(page.Root+"servers", "software", page.When)(name)
	}
	page.Ranking.Sums = true
	return s.views.render(w, http.StatusOK, "software", page)
}
