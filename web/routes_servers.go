package web

import "github.com/go-chi/chi/v5"

func (s *Site) serverRoutes(r chi.Router) {
	r.Get("/servers", s.page(s.serversPage))
	r.Get("/servers/{host}", s.page(s.serverPage))
}
