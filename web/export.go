package web

import (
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
	file := &download{w: w, name: export.Servers.Name + ".csv", contentType: "text/csv; charset=utf-8"}
	err := export.Servers.WriteCSV(file, s.config.Store.Servers(r.Context(), at))
	if err != nil && file.begun {
		s.logFailure(r, err)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler) // cuts the connection, so that the file does not look complete
	}
	return err
}
