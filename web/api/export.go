package api

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/web/internal/pagecache"
	"example.org/stargazer/web/internal/request"
)

// edition reads the time of an export, from its parameters unless its name gives one.
func (a *API) edition(r *http.Request, named time.Time) (export.Edition, error) {
	p, about := request.ParamsOf(r), a.config.Provenance
	edition := export.Edition{At: p.At(), License: about.License, Simulated: about.Simulated, Exchange: a.config.Exchange}
	now, err := p.CheckNow(a.config.Store)
	if err == nil && !named.IsZero() {
		if !edition.At.IsZero() {
			return edition, request.BadParameter("at", "cannot be given with a file name that has a date", "Give the date either in the name or in at.")
		}
		edition.At = named
	}
	return edition.AsOf(now), err
}

// DataPackage answers with the description of the export files.
func (a *API) DataPackage(w http.ResponseWriter, r *http.Request) error {
	return a.dataPackage(w, r, time.Time{})
}

func (a *API) dataPackage(w http.ResponseWriter, r *http.Request, named time.Time) error {
	edition, err := a.edition(r, named)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `inline; filename="`+edition.PackageName()+`"`)
	return writeJSON(w, encode(edition.Package(a.config.MethodURL, a.config.SiteName)))
}

// Export streams one table in one format. It also serves the data package under a dated name.
func (a *API) Export(w http.ResponseWriter, r *http.Request) error {
	stem, named, isName := export.SplitName(chi.URLParam(r, "table"))
	if isName && stem == export.PackageStem && chi.URLParam(r, "format") == "json" {
		return a.dataPackage(w, r, named)
	}
	table, isTable := export.Edition{Exchange: a.config.Exchange}.TableNamed(stem)
	format, isFormat := export.FormatNamed(chi.URLParam(r, "format"))
	if !isName || !isTable || !isFormat {
		return request.NotFound("there is no such file; datapackage.json lists them")
	}
	edition, err := a.edition(r, named)
	if err != nil {
		return err
	}
	file := export.File{Table: table, Format: format, Edition: edition}
	state, err := file.State(r.Context(), a.source)
	if err != nil {
		return err
	}
	tag := pagecache.TagOf(append(state, a.config.Version...))
	if pagecache.NotModified(w, r, tag) {
		return nil
	}
	out := &download{w: w, header: headerOf(file, tag), patience: a.patience}
	if r.Method == http.MethodHead {
		out.begin()
		return nil
	}
	if err = file.Write(r.Context(), out, a.source); err == nil || !out.begun {
		return err
	}
	if !out.dropped {
		request.LogFailure(a.config.Log, r, err)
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

// A client is dropped once it has fallen readerPatience behind a pace of
// slowestReader bytes a second. With only a deadline for each write, a very slow
// client could occupy one of the few exports for days.
const (
	readerPatience = time.Minute
	slowestReader  = 32 << 10
)

// download is a streamed file. Its header waits for the first byte, so that an
// early failure can still be answered as one.
type download struct {
	w              http.ResponseWriter
	header         http.Header
	patience       time.Duration
	behind         time.Duration
	begun, dropped bool
}

func (d *download) begin() {
	d.begun = true
	maps.Copy(d.w.Header(), d.header)
}

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begin()
	}
	start, due := time.Now(), time.Duration(len(p))*time.Second/slowestReader
	_ = http.NewResponseController(d.w).SetWriteDeadline(start.Add(due + d.patience - d.behind))
	n, err := d.w.Write(p)
	d.behind = max(d.behind+time.Since(start)-due, 0)
	d.dropped = d.dropped || err != nil
	return n, err
}
