package exchange

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// deadlines is a connection that only notes its read deadline.
type deadlines struct {
	http.ResponseWriter
	at time.Time
}

func (d *deadlines) SetReadDeadline(at time.Time) error {
	d.at = at
	return nil
}

func TestEveryWayInGivesABodyADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &Counter{}
		for name, handler := range map[string]http.Handler{"events": c.Events("secret"), "traces": c.Traces("secret"), "tap": NewTap(c, &url.URL{})} {
			for length, want := range map[int64]time.Duration{-1: patience, 100: patience, MaxActivityBytes: 2 * patience} {
				w, r := &deadlines{ResponseWriter: httptest.NewRecorder()}, httptest.NewRequest(http.MethodPost, "/inbox", iotest.ErrReader(os.ErrDeadlineExceeded))
				r.ContentLength = length
				func() {
					defer func() { _ = recover() }() // The tap closes the connection in this way.
					handler.ServeHTTP(w, r)
				}()
				if got := time.Until(w.at); got != want {
					t.Errorf("%s gives %d bytes %s, want %s", name, length, got, want)
				}
			}
		}
	})
}
