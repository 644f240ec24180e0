package web

import (
	"net/http"

	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/web/api"
)

type apiIndexPage struct {
	frame
	Routes []api.Route
}

func (s *serving) apiIndexPage(w http.ResponseWriter, r *http.Request) error {
	routes, err := s.data.Routes()
	if err != nil {
		return err
	}
	return s.views.render(w, http.StatusOK, "api_index", apiIndexPage{s.frame(r, "The API"), routes})
}

type exportIndexPage struct {
	frame
	Tables  []export.Table
	Formats []export.Format
}

func (s *side) exportIndexPage(w http.ResponseWriter, r *http.Request) error {
	tables := export.Edition{Exchange: s.shows.Exchange}.Tables()
	return s.views.render(w, http.StatusOK, "export_index", exportIndexPage{s.frame(r, "Export files"), tables, export.Formats})
}
