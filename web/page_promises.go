package web

import "net/http"

// promisesPage is the front page of a side that shows no census.
type promisesPage struct {
	frame
	Promises promises
}

func (s *Site) promisesPage(w http.ResponseWriter, r *http.Request) error {
	return s.views.render(w, http.StatusOK, "promises", promisesPage{s.frame(r, "Stargazing"), s.promises()})
}
