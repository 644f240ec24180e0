package web

import (
	"io"
	"net/http"
	"time"

	"example.org/stargazer/stargazer/export"
)

// stallTimeout is how long a client may take over one piece of a download.
const stallTimeout = time.Minute

// download is a streamed file. Its headers wait for the first byte, so that an
// early failure can still be answered as one.
type download struct {
	w                 http.ResponseWriter
	name, contentType string
	begun             bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", d.contentType)
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
	}
	// This takes the place of the server's limit on a whole answer.
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(stallTimeout))
	return d.w.Write(p)
}

func (s *Site) exportServers(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	at := p.at()
	if err := p.check(); err != nil {
		return err
	}
	return s.stream(w, r, export.Servers.Name+".csv", "text/csv; charset=utf-8", func(file io.Writer) error {
		return export.Servers.WriteCSV(file, s.config.Store.Servers(r.Context(), at))
	})
}

func (s *Site) stream(w http.ResponseWriter, r *http.Request, name, contentType string, write func(io.Writer) error) error {
	file := &download{w: w, name: name, contentType: contentType}
	err := write(file)
	if err != nil && file.begun {
		s.logFailure(r, err)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler) // cuts the connection, so that the file does not look complete
	}
	return err
}
