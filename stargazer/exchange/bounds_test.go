package exchange_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestAFullTapPassesALargeDeliveryOnUnread(t *testing.T) {
	r := newRig(t, storetest.SQLite.Open(t))
	large := strings.Repeat(" ", exchange.MaxActivityBytes-len(like)) + like
	arrived, release := make(chan int64), make(chan struct{})
	_, tap := r.tapped(func(_ http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		arrived <- size
		<-release
	})
	var senders sync.WaitGroup
	deliver := func(body string) {
		senders.Go(func() { send(t, tap, delivery("/inbox", body)) })
		if size := <-arrived; size != int64(len(body)) {
			t.Errorf("%d of %d bytes arrived", size, len(body))
		}
	}
	for range 17 { // one more than there is room for
		deliver(large)
	}
	deliver(like)
	close(release)
	senders.Wait()
	if got := r.awaitReceived(t, firstDay, 18); got.Received["Like"] != 17 || got.Received[traffic.OtherActivity] != 1 || !got.LowerBound {
		t.Errorf("%+v", got)
	}
	deliver(large)
	senders.Wait()
	if got := r.awaitReceived(t, firstDay, 19); got.Received["Like"] != 18 {
		t.Errorf("the room was not given back: %+v", got)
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
