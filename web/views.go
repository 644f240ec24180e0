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
	"sync"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/templates"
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

// allViews never change, so all sites share them.
var allViews = sync.OnceValues(parseViews)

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
			page.When = carriedDate(r)
			if err := s.views.render(w, refused.Status, "error", page); err != nil {
				request.LogFailure(s.config.Log, r, err)
				http.Error(w, refused.Message, refused.Status)
			}
		}
	}
}

// render writes a whole page or nothing. The page's struct embeds a frame.
func (v views) render(w http.ResponseWriter, status int, name string, page any) error {
	return v.write(w, status, "text/html; charset=utf-8", name, "layout.html", page)
}

func (v views) write(w http.ResponseWriter, status int, contentType, name, outermost string, page any) error {
	var body bytes.Buffer
	if err := v.pages[name].ExecuteTemplate(&body, outermost, page); err != nil {
		return fmt.Errorf("render the page %s: %w", name, err)
	}
	request.Send(w, status, contentType, body.Bytes())
	return nil
}

func (s *serving) static(w http.ResponseWriter, r *http.Request) {
	file, ok := s.views.static[chi.URLParam(r, "name")]
	if !ok {
		file = s.fresh(noSuchRoute)
	}
	file.ServeHTTP(w, r)
}
