package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

func (s *Site) operatorRoutes(r chi.Router) {
	r.Get("/operators", s.page(s.operatorsPage))
	for path, form := range map[string]http.HandlerFunc{
		"/operators/look-up": s.page(s.lookUp),
		"/robots-checks":     s.page(s.checkRobots),
		"/visit-requests":    s.request(s.requestVisit),
		"/removal-requests":  s.request(s.requestRemoval),
	} {
		r.Post(path, form)
		r.Get(path, func(w http.ResponseWriter, r *http.Request) { seeOther(w, rootOf(r)+"operators") })
	}
}

// seeOther leaves the address relative, which http.Redirect does not.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}
