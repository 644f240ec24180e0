package web

import (
	"cmp"
	"net/http"
	"strings"

	"example.org/stargazer/stargazer"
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
func (s *Site) softwarePage(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	name, at := strings.ToLower(p.text("name")), p.at()
	if err := p.check(); err != nil {
		return err
	}
	now, err := s.config.Store.Now(r.Context())
	if err != nil {
		return err
	}
	census, err := s.censuses.at(r.Context(), at)
	if err != nil {
		return err
	}
	page := softwarePage{frame: s.frame(r, "Software"), When: whenOf(r, at, now)}
	if name == "" {
		page.Ranking = softwareRanking(census.summary(), softwareRows, page.frame, page.When)
	} else {
		totals, versions := stargazer.Versions(census.servers, name, census.at)
		if totals.Servers > 0 { // a link must not put words of its own into our heading
			page.Name = name
		}
		page.Title, page.Totals = cmp.Or(page.Name, page.Title), headlineOf(totals, page.When)
		page.Ranking = ranker{subject: "Version", unknown: "Unknown"}.rank(versions, softwareRows)
		page.Servers = linkBy(page.Root+"servers", "software", page.When)(name)
	}
	page.Ranking.Sums = true
	return s.views.render(w, http.StatusOK, "software", page)
}
