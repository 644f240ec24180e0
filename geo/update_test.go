package geo

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
)

// mirror is an Updater with a loopback server to fetch from.
type mirror struct {
	*Updater
	t *testing.T

	mu    sync.Mutex
	files map[string]http.HandlerFunc // by a name such as city-lite-2030-03
	asked []string
	today time.Time
}

func newMirror(t *testing.T, adminFiles ...string) *mirror {
	// The 31st, because a month before it there is no such day.
	m := &mirror{t: t, files: map[string]http.HandlerFunc{}, today: time.Date(2030, 3, 31, 0, 0, 0, 0, time.UTC)}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.Updater = &Updater{
		Dir: filepath.Join(t.TempDir(), "geo"), BaseURL: server.URL + "/", Locator: open(t, adminFiles...),
		Now: func() time.Time { return m.today }, Log: slog.New(slog.DiscardHandler), UserAgent: "Fixture/1",
		bounds: new(usualBounds),
	}
	return m
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/dbip-"), ".mmdb.gz")
	m.mu.Lock()
	m.asked = append(m.asked, name)
	handler := m.files[name]
	m.mu.Unlock()
	if handler == nil || r.UserAgent() != m.UserAgent {
		handler = http.NotFound
	}
	handler(w, r)
}

func sending(body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }
}

func hanging(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func unavailable(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

func (m *mirror) handle(name string, handler http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.files[name] = handler
}

func (m *mirror) publish(name string, r record) { m.handle(name, sending(packed(database(m.t, r)))) }

// publishMonth offers a month's two files, and returns the place that they give.
func (m *mirror) publishMonth(month string, name text) Place {
	m.publish("city-lite-"+month, city("DE", name))
	m.publish("asn-lite-"+month, network(64496))
	return Place{"DE", string(name), 64496, "Plain Hosting", ""}
}

// update checks the requests that one Update sends.
func (m *mirror) update(want ...string) {
	m.t.Helper()
	expect.NoError(m.t, m.Update(m.t.Context()))
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(m.asked, want) {
		m.t.Errorf("asked for %q, want %q", m.asked, want)
	}
	m.asked = nil
}

// expect checks the running Locator, one opened as after a restart, and that
// Dir holds nothing to spare.
func (m *mirror) expect(want Place) {
	m.t.Helper()
	for _, l := range []*Locator{m.Locator, open(m.t, Downloaded(m.Dir)...)} {
		if got := l.Locate(here, nil); got != want {
			m.t.Errorf("place = %+v, want %+v", got, want)
		}
	}
	if entries, _ := os.ReadDir(m.Dir); len(entries) != len(Downloaded(m.Dir)) {
		m.t.Errorf("the folder holds %v", entries)
	}
}

func TestUpdateFetchesOnlyWhatMayBeNewer(t *testing.T) {
	m := newMirror(t)
	february := m.publishMonth("2030-02", "Ulm")
	m.update("city-lite-2030-03", "city-lite-2030-02", "asn-lite-2030-03", "asn-lite-2030-02")
	m.expect(february)

	m.publish("country-lite-2030-03", country("FR"))
	m.update("city-lite-2030-03", "asn-lite-2030-03")
	m.expect(february)

	march := m.publishMonth("2030-03", "Jena")
	m.update("city-lite-2030-03", "asn-lite-2030-03")
	m.expect(march)

	m.Locator = open(t)
	m.update()
	m.expect(march)
}

func TestCountryStandsInUntilThereIsACityFile(t *testing.T) {
	m := newMirror(t)
	m.publish("country-lite-2030-03", country("FR"))
	if err := m.Update(t.Context()); err == nil || !strings.Contains(err.Error(), "no asn file for 2030-03 or 2030-02") {
		t.Errorf("error = %v", err)
	}
	m.expect(Place{Country: "FR"})

	m.today = m.today.AddDate(0, 0, 1)
	april := m.publishMonth("2030-04", "Ulm")
	expect.NoError(t, m.Update(t.Context()))
	m.expect(april)
}

func TestAFailedUpdateKeepsTheOldFile(t *testing.T) {
	good := database(t, city("DE", "Jena"))
	damaged := bytes.Replace(good, make([]byte, 16), bytes.Repeat([]byte{1}, 16), 1) // the gap after the search tree
	for _, c := range []struct {
		want    string
		handler http.HandlerFunc
	}{
		{"answered 503", unavailable},
		{"invalid header", sending([]byte("<html>Accept the licence</html>"))},
		{"unexpected EOF", sending(packed(good)[:100])},
		{"not a whole .mmdb", sending(packed(good[:100]))},
		{"damaged", sending(packed(damaged))},
		{"no city file", sending(packed(database(t, network(64497))))},
		{"more than 65536 bytes", sending(packed(make([]byte, 1<<20)))},
		{"deadline", hanging},
		{"sent nothing", hanging},
		{"sent nothing for 50ms", func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(packed(good)[:100])
			_ = http.NewResponseController(w).Flush()
			hanging(w, r)
		}},
	} {
		t.Run(c.want, func(t *testing.T) {
			m := newMirror(t)
			old := m.publishMonth("2030-01", "Ulm")
			m.today = m.today.AddDate(0, -2, 0)
			expect.NoError(t, m.Update(t.Context()))

			m.today = m.today.AddDate(0, 2, 0)
			m.handle("city-lite-2030-03", c.handler)
			m.publish("country-lite-2030-03", country("FR"))
			m.bounds.bytes = 64 << 10
			if c.want == "deadline" {
				m.bounds.timeout = 50 * time.Millisecond
			}
			if strings.Contains(c.want, "sent nothing") {
				m.bounds.silence = 50 * time.Millisecond
			}
			if err := m.Update(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("error = %v", err)
			}
			m.expect(old)
		})
	}
}

func TestErrorsNameNoAddress(t *testing.T) {
	m := newMirror(t)
	m.handle("city-lite-2030-03", func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(interface{ SetLinger(int) error }).SetLinger(0)
		_ = conn.Close()
	})
	if err := m.Update(t.Context()); err == nil || !strings.Contains(err.Error(), "reset") || strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("error = %v", err)
	}
}

func TestDamageOnDiskIsMended(t *testing.T) {
	m := newMirror(t)
	expect.NoError(t, os.Mkdir(m.Dir, 0o700))
	for _, name := range []string{"downloaded-city-2030-03.mmdb", "downloading-1.part"} {
		expect.NoError(t, os.WriteFile(filepath.Join(m.Dir, name), []byte("cut off"), 0o600))
	}
	m.Locator = open(t, Downloaded(m.Dir)...)
	want := m.publishMonth("2030-03", "Ulm")
	expect.NoError(t, m.Update(t.Context()))
	m.expect(want)
}

func TestTheAdminsFileStaysAndWins(t *testing.T) {
	own := filepath.Join(t.TempDir(), "dbip-city-lite-2029-01.mmdb")
	expect.NoError(t, os.WriteFile(own, database(t, city("FR", "Lyon")), 0o600))
	m := newMirror(t, own)
	m.Dir = filepath.Dir(own)
	m.publishMonth("2030-03", "Ulm")
	expect.NoError(t, m.Update(t.Context()))
	if got := m.Locator.Locate(here, nil); got.City != "Lyon" || got.ASN != 64496 {
		t.Errorf("place = %+v", got)
	}
	open(t, own)
}

func TestRunSwapsFilesUnderLookups(t *testing.T) {
	m := newMirror(t)
	m.publishMonth("2030-01", "Ulm")
	var month atomic.Int64
	month.Store(1)
	m.Now = func() time.Time { return time.Date(2030, time.Month(month.Load()), 1, 0, 0, 0, 0, time.UTC) }
	m.bounds.interval = time.Millisecond
	expect.NoError(t, m.Update(t.Context()))

	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { m.Run(ctx) })
	for _, next := range []string{"2030-02", "2030-03", "2030-04", "2030-05"} {
		want := m.publishMonth(next, text(next))
		month.Add(1)
		for got := (Place{}); got != want; {
			if got = m.Locator.Locate(here, nil); got.Country != "DE" || got.ASN == 0 || ctx.Err() != nil {
				t.Fatalf("waiting for %s: place = %+v", next, got)
			}
		}
	}
}

func TestASlowDownloadIsNotTakenForAHungOne(t *testing.T) {
	m := newMirror(t)
	want := m.publishMonth("2030-03", "Ulm")
	m.bounds.silence = 500 * time.Millisecond
	content := packed(database(t, city("DE", "Ulm")))
	m.handle("city-lite-2030-03", func(w http.ResponseWriter, _ *http.Request) {
		for part := range slices.Chunk(content, len(content)/30) {
			_, _ = w.Write(part)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(m.bounds.silence / 20)
		}
	})
	expect.NoError(t, m.Update(t.Context()))
	m.expect(want)
}

func TestRetriesBackOffToADay(t *testing.T) {
	for failures, want := range map[int]time.Duration{
		0: 24 * time.Hour, 1: 30 * time.Second, 2: time.Minute, 5: 8 * time.Minute, 13: 24 * time.Hour, 1000: 24 * time.Hour,
	} {
		if got := usualBounds.pause(failures); got != want {
			t.Errorf("after %d failures: %s, want %s", failures, got, want)
		}
	}
}

func TestWaitLastsUntilTheFilesOnOfferAreLoaded(t *testing.T) {
	cities, networks := sending(packed(database(t, city("DE", "Ulm")))), sending(packed(database(t, network(64496))))
	thirdTime := func(fail, succeed http.HandlerFunc) http.HandlerFunc {
		var tries atomic.Int64
		return func(w http.ResponseWriter, r *http.Request) {
			if tries.Add(1) < 3 {
				fail(w, r)
			} else {
				succeed(w, r)
			}
		}
	}
	whole := Place{"DE", "Ulm", 64496, "Plain Hosting", ""}
	for name, c := range map[string]struct {
		city, asn http.HandlerFunc
		want      Place // empty if the wait runs out
	}{
		"both come at once":      {cities, networks, whole},
		"cities fail twice":      {thirdTime(unavailable, cities), networks, whole},
		"networks fail twice":    {cities, thirdTime(unavailable, networks), whole},
		"no networks on offer":   {cities, nil, Place{Country: "DE", City: "Ulm"}},
		"the mirror is empty":    {nil, nil, Place{}},
		"the mirror stays down":  {unavailable, unavailable, Place{}},
		"the mirror never sends": {hanging, hanging, Place{}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMirror(t)
			m.handle("city-lite-2030-03", c.city)
			m.handle("asn-lite-2030-03", c.asn)
			m.bounds.retry, m.bounds.wait = 10*time.Millisecond, 20*time.Second
			runsOut := c.want == Place{}
			if runsOut {
				m.bounds.wait = 100 * time.Millisecond
			}
			var running sync.WaitGroup
			t.Cleanup(running.Wait)
			running.Go(func() { m.Run(t.Context()) })
			err := m.Wait(t.Context())
			if got := m.Locator.Locate(here, nil); got != c.want || (err != nil) != runsOut {
				t.Errorf("place = %+v, error = %v, want %+v", got, err, c.want)
			}
		})
	}
}

func TestRealCountryFile(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(need.Samples(t), "geo", "dbip-country-lite-2025-01.mmdb.gz"))
	expect.NoError(t, err)
	m := newMirror(t)
	m.today = time.Date(2025, 1, 15, 0, 0, 0, 0, time.UTC)
	m.handle("country-lite-2025-01", sending(content))
	m.publish("asn-lite-2025-01", network(64496))
	expect.NoError(t, m.Update(t.Context()))
	for want, addresses := range map[string]string{
		"DE": "88.198.0.1 ::ffff:88.198.0.1 2a01:4f8::1",
		"FR": "51.75.0.1",
		"JP": "133.242.0.1",
		"US": "8.8.8.8",
		"AU": "1.1.1.1",
		"CA": "104.16.0.1 172.67.0.1 2606:4700::1 151.101.1.1",
		"":   "192.0.0.8 127.0.0.1 10.0.0.1 192.0.2.1 2001:db8::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := m.Locator.Locate(netip.MustParseAddr(address), nil).Country; got != want {
				t.Errorf("%s is in %q, want %q", address, got, want)
			}
		}
	}
}
