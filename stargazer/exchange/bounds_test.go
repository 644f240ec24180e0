package exchange_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestAStalledBodyGivesUpItsRoomToAnHonestOne(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	_, tap := r.tapped(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
	large := delivery("/inbox", strings.Repeat(" ", exchange.MaxActivityBytes-len(like))+like)
	closed := make(chan bool, 20)
	for range cap(closed) { // more than there is room for
		conn, err := net.Dial("tcp", tap.Listener.Addr().String())
		r.Must(err)
		defer conn.Close()
		go func() {
			_, _ = io.WriteString(conn, large[:len(large)-1])
			_, _ = io.Copy(io.Discard, conn)
			closed <- true
		}()
	}
	select {
	case <-closed:
	case <-time.After(20 * time.Second):
		t.Fatal("all the stalled bodies are held")
	}
	for range 20 { // each must give its room back
		if answer := send(t, tap, large); !strings.HasPrefix(answer, "HTTP/1.1 200") {
			t.Fatal(answer)
		}
	}
	if got := r.awaitReceived(t, firstDay, 20); got.Received["Like"] != 20 || got.Accounts != 1 || got.Refused.Sum() != 0 {
		t.Errorf("%+v", got)
	}
}

func TestEventsOfUnknownLengthCountWholeOrNotAtAll(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	handler, lines := r.counter.Events("secret"), eventLines(0, 1000)
	longLine := strings.Repeat(" ", exchange.MaxEventsBytes-len(goodLine)) + goodLine
	var all sync.WaitGroup
	for name, c := range map[string]struct {
		body   io.Reader
		status int
	}{
		"small":             {strings.NewReader(goodLine), http.StatusOK},
		"large":             {bytes.NewReader(lines), http.StatusOK},
		"one line of limit": {strings.NewReader(longLine), http.StatusOK},
		"over the limit":    {strings.NewReader(longLine + "\n"), http.StatusRequestEntityTooLarge},
		"broken off":        {io.MultiReader(bytes.NewReader(lines), iotest.ErrReader(io.ErrUnexpectedEOF)), http.StatusServiceUnavailable},
	} {
		all.Go(func() {
			request, answer := httptest.NewRequest(http.MethodPost, "/events", io.NopCloser(c.body)), httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer secret")
			if handler.ServeHTTP(answer, request); answer.Code != c.status {
				t.Errorf("%s: %d %s", name, answer.Code, answer.Body)
			}
		})
	}
	all.Wait()
	if got := r.day(firstDay).Received.Sum(); got != 1002 {
		t.Errorf("%d were counted", got)
	}
}
