package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

// promiseRoutes is the whole of a side that shows no census. Every server that
// we know is then a partner of our own, so a route belongs here only if its
// answer is the same whatever the database holds.
func (s *Site) promiseRoutes(r chi.Router) {
	r.Get("/stargazing", s.page(s.promisesPage))
	r.Get("/operators", s.page(s.operatorsPage))
	formRoute(r, "/robots-checks", s.page(s.checkRobots))
	formRoute(r, "/visit-requests", s.request(refuseVisit))
	formRoute(r, "/removal-requests", s.request(s.requestRemoval))
	r.Route("/api", func(r chi.Router) { r.NotFound(s.api(notPublished)) })
	r.Route("/export", func(r chi.Router) { r.NotFound(s.api(notPublished)) })
}

func notPublished(http.ResponseWriter, *http.Request) error {
	return notFound("this observatory publishes no data")
}
