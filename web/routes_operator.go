package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

func (s *Site) operatorRoutes(r chi.Router) {
	r.Get("/operators", s.page(s.operatorsPage))
	formRoute(r, "/operators/look-up", s.page(s.lookUp))
	formRoute(r, "/robots-checks", s.page(s.checkRobots))
	formRoute(r, "/visit-requests", s.request(s.requestVisit))
	formRoute(r, "/removal-requests", s.request(s.requestRemoval))
}

// formRoute takes a form, and leads whoever opens its address to the form's page.
func formRoute(r chi.Router, path string, form http.HandlerFunc) {
	r.Post(path, form)
	r.Get(path, func(w http.ResponseWriter, r *http.Request) { seeOther(w, rootOf(r)+"operators") })
}

// seeOther leaves the address relative, which http.Redirect does not.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}
