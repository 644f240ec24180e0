package web

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer/export"
)

// maxExports is how many exports one side streams at a time. Each costs a
// core's time and its own buffers, but holds no connection to the database
// while it waits for its reader.
const maxExports = 3

var errTooManyExports = &refusal{
	Status: http.StatusServiceUnavailable, Message: "too many exports are under way; try again in half a minute", retryAfter: 30 * time.Second,
}

// exports serves the files of one side.
type exports struct {
	*Site
	source   export.Source
	places   chan struct{}
	patience time.Duration
}

func (s *Site) newExports() exports {
	return exports{s, s.config.Store, make(chan struct{}, maxExports), readerPatience}
}

// edition reads the parameters of an export, and also returns the present time.
func (s *Site) edition(r *http.Request) (export.Edition, time.Time, error) {
	p := paramsOf(r)
	edition := export.Edition{At: p.at(), License: s.config.DataLicense, Simulated: s.config.Simulated, Exchange: s.shows.Exchange}
	if err := p.check(); err != nil {
		return edition, time.Time{}, err
	}
	now, err := s.config.Store.Now(r.Context())
	return edition.AsOf(now), now, err
}

// publicAddress is the whole URL of a page about the census, or empty if the
// public has no such page.
func (s *Site) publicAddress(path string) string {
	if s.config.PublicURL == "" || !s.config.public().Census {
		return ""
	}
	return strings.TrimRight(s.config.PublicURL, "/") + path
}

func (s *Site) dataPackage(w http.ResponseWriter, r *http.Request) error {
	edition, _, err := s.edition(r)
	if err != nil {
		return err
	}
	return writeTagged(w, r, edition.Package(s.publicAddress("/method")))
}

func (e exports) file(w http.ResponseWriter, r *http.Request) error {
	table, isTable := export.Edition{Exchange: e.shows.Exchange}.TableNamed(chi.URLParam(r, "table"))
	format, isFormat := export.FormatNamed(chi.URLParam(r, "format"))
	if !isTable || !isFormat {
		return notFound("there is no such file; datapackage.json lists them")
	}
	edition, _, err := e.edition(r)
	if err != nil {
		return err
	}
	file := export.File{Table: table, Format: format, Edition: edition}
	state, err := file.State(r.Context(), e.source)
	if err != nil {
		return err
	}
	tag := tagOf(append(state, e.config.Version...))
	if notModified(w, r, tag) {
		return nil
	}
	out := &download{w: w, header: headerOf(file, tag), patience: e.patience}
	if r.Method == http.MethodHead {
		out.begin()
		return nil
	}
	select {
	case e.places <- struct{}{}:
		defer func() { <-e.places }()
	default:
		return errTooManyExports
	}
	if err = file.Write(r.Context(), out, e.source); err == nil || !out.begun {
		return err
	}
	if !out.dropped {
		e.logFailure(r, err)
		_, _ = io.WriteString(out, export.BrokenOff)
		_ = http.NewResponseController(w).Flush()
	}
	panic(http.ErrAbortHandler) // cuts the connection, so that HTTP too tells of the failure
}

func headerOf(file export.File, tag string) http.Header {
	contentType := file.Format.MediaType
	if strings.HasPrefix(contentType, "text/") {
		contentType += "; charset=utf-8"
	}
	description := "<datapackage.json" + file.Query() + ">"
	links := []string{
		description + `; rel="describedby"`,
		fmt.Sprintf(`<%s>; rel="via"; title="%s under %s"`, export.DBIP.URL, export.DBIP.Text, export.DBIP.License),
	}
	if file.License != "" {
		links = append(links, fmt.Sprintf(`%s; rel="license"; title=%+q`, description, file.License))
	}
	return http.Header{
		"Content-Type": {contentType}, "Content-Disposition": {`attachment; filename="` + file.Name() + `"`},
		"Etag": {tag}, "Link": {strings.Join(links, ", ")},
	}
}
