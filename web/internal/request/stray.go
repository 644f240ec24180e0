package request

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"
)

// MeantAddress returns the address that was meant, relative to the site's root,
// if a request's path ends in a stray slash or punctuation. Our User-Agent, for
// one, has a bracket straight after its link.
func MeantAddress(routes chi.Routes, r *http.Request) (address string, stray bool) {
	exists := func(path string) bool { return routes.Match(chi.NewRouteContext(), http.MethodGet, path) }
	meant := "/" + strings.TrimRight(strings.TrimPrefix(r.URL.Path, "/"), Punctuation+"/ ")
	if r.Method != http.MethodGet && r.Method != http.MethodHead || meant == r.URL.Path || !exists(meant) {
		return "", false
	}
	// A software's name may end in punctuation, and an index page in a slash.
	if exists(r.URL.Path) && !strings.HasPrefix(meant, "/servers/") {
		return "", false
	}
	folder, last := path.Split(meant[1:])
	query := url.Values{}
	for name, values := range r.URL.Query() {
		for _, value := range values {
			query.Add(WithoutPeople(name), WithoutPeople(value))
		}
	}
	return (&url.URL{Path: WithoutPeople(folder) + WithoutPeople(last), RawQuery: query.Encode()}).String(), true
}
