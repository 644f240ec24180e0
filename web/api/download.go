package api

import (
	"maps"
	"net/http"
	"time"
)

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
