package web

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// fixture is a site on loopback over a real store.
type fixture struct {
	*testing.T
	site   *Site
	server *httptest.Server
}

func serve(t *testing.T, db *storetest.DB, changes ...func(*Config)) fixture {
	t.Helper()
	config := Config{
		Store: db.Store, Names: stargazer.Names{Lab: true}, Version: "1.2.3", PublicURL: "https://sky.example",
		Crawl: true, PublishExchange: true, Located: func() bool { return true }, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	for _, change := range changes {
		change(&config)
	}
	site, err := New(config)
	db.Must(err)
	server := httptest.NewServer(site.Public())
	t.Cleanup(server.Close)
	return fixture{t, site, server}
}

type answer struct {
	status int
	header http.Header
	body   string
	zipped bool
}

func (f fixture) fetch(path string) answer {
	f.Helper()
	response, err := f.server.Client().Get(f.server.URL + path)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		f.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(body), response.Uncompressed}
}

// expect checks an answer's status and that it holds each text, and returns it.
func (f fixture) expect(path string, status int, texts ...string) string {
	f.Helper()
	got := f.fetch(path)
	if got.status != status {
		f.Fatalf("%s: status %d, want %d: %.300s", path, got.status, status, got.body)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			f.Errorf("%s lacks %q: %.300q", path, text, got.body)
		}
	}
	return got.body
}

func (f fixture) lacks(path string, texts ...string) {
	f.Helper()
	body := f.expect(path, http.StatusOK)
	for _, text := range texts {
		if strings.Contains(body, text) {
			f.Errorf("%s holds %q", path, text)
		}
	}
}

// hosts returns the names in a list of servers, and its cursor.
func (f fixture) hosts(query string) (hosts, next string) {
	f.Helper()
	var list struct {
		Servers []struct{ Host string }
		Next    string
	}
	if err := json.Unmarshal([]byte(f.expect("/api/v1/servers?"+query, http.StatusOK)), &list); err != nil {
		f.Fatal(err)
	}
	for _, server := range list.Servers {
		hosts += " " + server.Host
	}
	return strings.TrimSpace(hosts), list.Next
}

var dataRoutes = []string{"/api/v1/servers", "/api/v1/stats", "/export/servers.csv"}

func TestAnswersAreCompressedUnderAStrictPolicy(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t))
	style := regexp.MustCompile(`href="\.(/static/[^"]+css)"`).FindStringSubmatch(f.expect("/", http.StatusOK))[1]
	for _, path := range append([]string{"/stargazing", style, "/nowhere"}, dataRoutes...) {
		got := f.fetch(path)
		policy := got.header.Get("Content-Security-Policy")
		if !got.zipped || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || got.header.Get("Set-Cookie") != "" {
			t.Errorf("%s: compressed %v, headers %v", path, got.zipped, got.header)
		}
		if kept := got.header.Get("Cache-Control") != "no-cache"; kept != (path == style) {
			t.Errorf("%s: Cache-Control %q", path, got.header.Get("Cache-Control"))
		}
	}
}

func TestWrongAddressesGetAnAnswerOfTheirKind(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t), func(c *Config) { c.Simulated = true })
	f.expect("/no/such/page", http.StatusNotFound, "<h1>Page not found", `href="./../../stargazing"`, "This is a simulation")
	f.expect("/static/style.css", http.StatusNotFound)
	f.expect("/api/v2/servers", http.StatusNotFound, `{"error":`)
}

func TestOurFailuresAreLoggedAndNotShown(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	var log strings.Builder
	f := serve(t, db, func(c *Config) { c.Log = slog.New(slog.NewTextHandler(&log, nil)) })
	db.Must(db.Close())
	for _, path := range append([]string{"/stargazing", "/api/v1/servers/@alice@a.test", "/api/v1/servers?q=alice"}, dataRoutes...) {
		if body := f.expect(path, http.StatusInternalServerError, "on our side"); strings.Contains(body, "sql") {
			t.Errorf("%s: %s", path, body)
		}
	}
	f.server.Close()
	if !strings.Contains(log.String(), "database is closed") || strings.Contains(log.String(), "alice") {
		t.Errorf("log: %s", &log)
	}
}

func TestReadersMissNoChange(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		var readers sync.WaitGroup
		for i := range 15 {
			readers.Go(func() { f.expect("/stargazing", http.StatusOK) })
			db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), int64(100+i)))
		}
		readers.Wait()
		f.expect("/api/v1/stats", http.StatusOK, `Z","servers":15,`)
	})
}

func TestASideWithNoCensusHasOnlyTheRoutesThatWereOpened(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t), withFlags(false, false), func(c *Config) { c.Events = http.NotFoundHandler() })
	var got []string
	for _, route := range f.site.Public().(chi.Routes).Routes() {
		got = append(got, route.Pattern)
	}
	slices.Sort(got)
	if want := []string{"/", "/operators", "/removal-requests", "/robots-checks", "/robots.txt", "/stargazing", "/static/{name}", "/visit-requests"}; !slices.Equal(got, want) {
		t.Errorf("the routes are %q", got)
	}
	if closed := (&side{f.site, stargazer.Public, disclosure{}}); closed.has(route{handler: http.NotFoundHandler()}) {
		t.Error("a route that names no audience is open")
	}
}
