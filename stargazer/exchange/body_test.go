package exchange

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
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

// slowBody takes ten seconds for each 64 KiB, and then breaks off. It fails if it outlives its deadline.
type slowBody struct {
	t          *testing.T
	connection *deadlines
	left       int
}

func (b *slowBody) Read(p []byte) (int, error) {
	n := min(len(p), b.left, 64<<10)
	time.Sleep(time.Duration(n) * 10 * time.Second / (64 << 10))
	if left := time.Until(b.connection.at); left <= 0 || left > patience {
		b.t.Errorf("the deadline is %s away", left)
	}
	if b.left -= n; n == 0 {
		return 0, os.ErrDeadlineExceeded
	}
	return n, nil
}

func TestABodyHasTimeForAsLongAsItKeepsArriving(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &Counter{}
		for name, handler := range map[string]http.Handler{"events": c.Events("secret"), "traces": c.Traces("secret"), "tap": NewTap(c, &url.URL{})} {
			for _, length := range []int64{-1, MaxActivityBytes} {
				w := &deadlines{ResponseWriter: httptest.NewRecorder()}
				body := &slowBody{t, w, MaxActivityBytes - 1}
				r := httptest.NewRequest(http.MethodPost, "/inbox", body)
				r.ContentLength, r.Header = length, http.Header{"Authorization": {"Bearer secret"}, "Content-Type": {protobufType}}
				func() {
					defer func() { _ = recover() }() // The tap closes the connection in this way.
					handler.ServeHTTP(w, r)
				}()
				if body.left > 0 {
					t.Errorf("%s left %d bytes unread", name, body.left)
				}
			}
		}
	})
}

func TestADeliveryOfUnknownLengthKeepsOnlyTheMemoryThatItUses(t *testing.T) {
	tap := NewTap(&Counter{}, &url.URL{})
	for i := range 100 {
		r := httptest.NewRequest(http.MethodPost, "/inbox", strings.NewReader(strings.Repeat(" ", 20<<10)))
		r.ContentLength = -1
		if body, err := tap.readAhead(r); err != nil || len(body.bytes) != 20<<10 {
			t.Fatalf("delivery %d was not read: %v", i, err)
		}
	}
}
