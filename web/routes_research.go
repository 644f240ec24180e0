package web

import (
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.org/stargazer/stargazer/export"
)

func (s *Site) researchRoutes(r chi.Router) {
	r.Get("/method", s.page(s.method))
	r.Route("/export", s.newExports().routes)
	r.Route("/api", func(r chi.Router) {
		r.Use(s.crossOrigin)
		r.NotFound(s.api(noSuchRoute))
		r.Get("/v1/openapi.json", s.api(s.describeAPI))
		r.Get("/v1/servers", s.api(s.listServers))
		r.Get("/v1/servers/{host}", s.api(s.oneServer))
		r.Get("/v1/servers/{host}/history", s.api(s.historyAnswer))
		r.Get("/v1/stats", s.api(s.stats))
		if s.shows.Exchange {
			r.Get("/v1/exchange", s.api(s.exchangeAnswer))
		}
	})
}

func (e exports) routes(r chi.Router) {
	r.Use(e.crossOrigin, middleware.Compress(5, export.JSONL.MediaType))
	r.NotFound(e.api(noSuchRoute))
	r.Get("/datapackage.json", e.api(e.dataPackage))
	r.Get("/{table}.{format}", e.api(e.file))
}
