package exchange_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var firstDay = stargazer.DayOf(storetest.Start)

// rig is a counter on a real store and a simulated clock.
type rig struct {
	*storetest.DB
	t       testing.TB
	counter *exchange.Counter
	keys    string
	log     lockedBuffer
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func newRig(t testing.TB, db *storetest.DB) *rig {
	r := &rig{DB: db, t: t, keys: filepath.Join(t.TempDir(), "keys")}
	r.restart()
	return r
}

func (r *rig) replica(keys string) *exchange.Counter {
	r.t.Helper()
	counter, err := exchange.NewCounter(exchange.Config{
		Store: r.Store, Clock: r.Clock, Names: stargazer.Names{Lab: true}, KeyDir: keys, Log: slog.New(slog.NewTextHandler(&r.log, nil)),
	})
	r.Must(err)
	return counter
}

// restart loses whatever was only in memory.
func (r *rig) restart() {
	r.counter = r.replica(r.keys)
	r.flush()
}

func (r *rig) flush() { r.t.Helper(); r.Must(r.counter.Flush(r.t.Context())) }

func (r *rig) nextDay() {
	r.Clock.Advance(24 * time.Hour)
	r.flush()
}

func (r *rig) day(day stargazer.Day) traffic.ExchangeDay {
	r.t.Helper()
	counted, err := r.PrivateExchange(r.t.Context(), day)
	r.Must(err)
	return counted
}

func (r *rig) count(events ...exchange.Event) {
	r.t.Helper()
	r.Must(r.counter.Count(r.t.Context(), 0, events))
}

func from(host stargazer.Host, actor string) exchange.Event {
	return exchange.Event{Host: host, Actor: actor, Type: "Create", Status: http.StatusAccepted}
}

// post sends events, with headers as pairs of name and value.
func (r *rig) post(body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodPost, "/events", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer secret")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	answer := httptest.NewRecorder()
	r.counter.Events("secret").ServeHTTP(answer, request)
	return answer
}

// holds reports whether the log, or any file of the data or the keys, has the bytes.
func (r *rig) holds(secret []byte) bool {
	r.t.Helper()
	for _, dir := range []string{r.keys, r.Config.Dir} {
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			content, err := os.ReadFile(filepath.Join(dir, file.Name()))
			if r.Must(err); bytes.Contains(content, secret) {
				return true
			}
		}
	}
	return strings.Contains(r.log.String(), string(secret))
}
