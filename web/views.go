package web

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/templates"
	"example.org/stargazer/web/api"
	"example.org/stargazer/web/internal/request"
)

// views holds a template set for each page, and the static files.
type views struct {
	pages  map[string]*template.Template
	static map[string]http.Handler // by a name that changes with the content
}

// sheetName is the one style sheet that is served: the file of that name, then
// every other .css file.
const sheetName = "style.css"

func parseViews() (views, error) {
	v := views{pages: map[string]*template.Template{}, static: map[string]http.Handler{}}
	addresses := map[string]string{}
	publish := func(name string, content []byte) {
		stamped := fmt.Sprintf("%.6x-%s", sha256.Sum256(content), name)
		v.static[stamped] = fixed(mime.TypeByExtension(path.Ext(name)), "public, max-age=31536000, immutable", content)
		addresses[name] = "static/" + stamped
	}
	var sheet []byte
	statics, _ := fs.Glob(templates.Files, "static/*") // it fails only for a bad pattern
	for _, file := range statics {
		content, err := templates.Files.ReadFile(file)
		switch name := path.Base(file); {
		case err != nil:
			return v, err
		case name == sheetName: // the others build on it
			sheet = append(content, sheet...)
		case path.Ext(name) == ".css":
			sheet = append(sheet, content...)
		default:
			publish(name, content)
		}
	}
	publish(sheetName, sheet)
	pages, _ := fs.Glob(templates.Files, "pages/*.html")
	for _, file := range pages {
		page := template.New("layout.html").Funcs(wording).Funcs(template.FuncMap{"static": func(name string) string { return addresses[name] }})
		if _, err := page.ParseFS(templates.Files, "layout.html", "parts/*.html", file); err != nil {
			return v, err
		}
		v.pages[strings.TrimSuffix(path.Base(file), ".html")] = page
	}
	return v, nil
}

type errorPage struct {
	frame
	*request.Refusal
}

var errorTitles = map[int]string{
	http.StatusBadRequest: "We could not read that", http.StatusNotFound: "Page not found",
	http.StatusTooManyRequests: "Please wait a moment", http.StatusServiceUnavailable: "Please wait a moment",
}

// page runs a handler, and shows its errors as pages.
func (s *side) page(handle request.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			refused := request.RefusalFor(s.config.Log, w, r, err)
			page := errorPage{s.frame(r, cmp.Or(errorTitles[refused.Status], "Something went wrong")), refused}
			if at, err := census.ParseAt(r.URL.Query().Get("at")); err == nil {
				page.When.At = atText(at)
			}
			if err := s.views.render(w, refused.Status, "error", page); err != nil {
				request.LogFailure(s.config.Log, r, err)
				http.Error(w, refused.Message, refused.Status)
			}
		}
	}
}

// render writes a whole page or nothing. The page's struct embeds a frame.
func (v views) render(w http.ResponseWriter, status int, name string, page any) error {
	var body bytes.Buffer
	if err := v.pages[name].Execute(&body, page); err != nil {
		return fmt.Errorf("render the page %s: %w", name, err)
	}
	request.Send(w, status, "text/html; charset=utf-8", body.Bytes())
	return nil
}

func (s *serving) static(w http.ResponseWriter, r *http.Request) {
	file, ok := s.views.static[chi.URLParam(r, "name")]
	if !ok {
		file = s.fresh(noSuchRoute)
	}
	file.ServeHTTP(w, r)
}

// frame is what the layout needs on every page.
type frame struct {
	api.Provenance
	Title    string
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
		Provenance: s.provenance(), Title: title, Root: rootOf(r.URL.EscapedPath()),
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
	return f.When.link(f.PublicURL+path, f.When.Kept)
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
