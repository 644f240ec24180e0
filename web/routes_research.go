package web

import "github.com/go-chi/chi/v5"

func (s *Site) researchRoutes(r chi.Router) {
	r.Get("/export/servers.csv", s.api(s.exportServers))
	r.Route("/api", func(r chi.Router) {
		r.NotFound(s.api(noSuchRoute))
		r.Get("/v1/servers", s.api(s.listServers))
		r.Get("/v1/servers/{host}", s.api(s.oneServer))
		r.Get("/v1/stats", s.api(s.stats))
		r.Get("/v1/exchange", s.api(s.exchangeAnswer))
	})
}
