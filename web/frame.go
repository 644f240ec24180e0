package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/web/api"
)

// frame is what the layout needs on every page.
type frame struct {
	api.Provenance
	Title    string
	SiteName string // who runs this observatory; empty if the admin has not said
	Root     string // the way from this page to the site's root; every link starts with it
	Section  string // the first part of the path
	Version  string
	Private  bool
	Promises promises
	When     when // the moment shown, which links carry on

	// These are for link previews.
	PublicURL string // with no slash at its end
	path      string // from the site's root; empty if it is not the same for every reader

	Shows  disclosure // on this side
	Public disclosure // on the public side, which the promises speak of
}

func (s *side) frame(r *http.Request, title string) frame {
	var path string
	if pattern := chi.RouteContext(r.Context()).RoutePattern(); pattern == r.URL.Path && r.Method != http.MethodPost {
		path = pattern
	}
	return frame{
		Provenance: s.provenance(), Title: title, SiteName: s.config.SiteName, Root: rootOf(r.URL.EscapedPath()),
		Section: firstSegment(r), Version: s.config.Version, Private: s.name == stargazer.Private, Shows: s.shows, Public: s.config.public(),
		Promises: s.promises(), PublicURL: strings.TrimRight(s.config.PublicURL, "/"), path: path,
	}
}

// Address is the page's whole URL, or empty if it has none. It never repeats a
// path as it was typed, since that may hold a handle.
func (f frame) Address() string {
	path := cmp.Or(f.When.path, f.path)
	if f.PublicURL == "" || path == "" {
		return ""
	}
	return f.When.ranged(f.PublicURL+path, f.When.Kept)
}

func (s *side) provenance() api.Provenance {
	return api.Provenance{Attribution: export.DBIP, License: s.config.DataLicense, Simulated: s.config.Simulated}
}

// firstSegment returns the first part of a request's path.
func firstSegment(r *http.Request) string {
	section, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return section
}

// rootOf returns the relative address of the site's root from a path.
func rootOf(path string) string {
	depth := max(strings.Count(path, "/")-1, 0)
	return "./" + strings.Repeat("../", min(depth, maxDepth))
}

// maxDepth keeps the answer to a long, wrong path small.
const maxDepth = 16
