package web

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/temoto/robotstxt"

	"example.org/stargazer/stargazer/store/storetest"
)

func TestAKeptPageEndsWithAnOptOutThatAnotherProcessStored(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		db.Clock.Advance(48 * time.Hour)
		f := serve(t, db)
		paths := []string{"/stargazing", "/servers", "/servers/a.test", "/api/v1/servers", "/servers?at=2030-01-08"}
		for _, path := range paths {
			f.expect(path, http.StatusOK, "a.test")
		}
		db.Exec("UPDATE servers SET title = 'Changed'") // No revision tells of this, so it proves that the page was kept.
		f.lacks("/servers/a.test", "Changed")
		db.Must(db.Forget(t.Context(), "a.test"))
		for _, path := range paths {
			if body := f.fetch(path).body; strings.Contains(body, "Title of") || path != "/servers/a.test" && strings.Contains(body, "a.test") {
				t.Errorf("%s still shows the server", path)
			}
		}
	})
}

func TestParametersThatOtherSitesAddAreIgnored(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	f := serve(t, db)
	for _, path := range []string{"/stargazing?", "/servers?q=a&", "/servers/a.test?", "/software?", "/method?", "/operators?", "/exchange?", "/api/v1/stats?", "/export/servers.csv?"} {
		if plain := f.expect(path, http.StatusOK); f.expect(path+"fbclid=x&utm_source=y&gclid&ref=z", http.StatusOK) != plain {
			t.Errorf("%s differs", path)
		}
	}
	f.expect("/servers?sofware=x", http.StatusBadRequest)
}

// stuckReader takes no byte until the test ends.
type stuckReader struct {
	http.ResponseWriter
	began chan<- struct{}
	ctx   context.Context
}

func (s *stuckReader) Write([]byte) (int, error) {
	if s.began != nil {
		s.began <- struct{}{}
		s.began = nil
	}
	<-s.ctx.Done()
	return 0, s.ctx.Err()
}

func TestOneClientsSlowExportsShutOutOnlyItself(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	f, began := serve(t, db), make(chan struct{}, exportsInAll+1)
	download := func(ctx context.Context, w http.ResponseWriter) {
		defer func() { _ = recover() }() // A download that breaks off ends in http.ErrAbortHandler.
		f.server.Config.Handler.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodGet, "/export/servers.csv", nil))
	}
	for range exportsInAll + 1 {
		go download(t.Context(), &stuckReader{httptest.NewRecorder(), began, t.Context()})
	}
	for range exportsEach {
		<-began
	}
	f.expect("/export/servers.csv", http.StatusOK, "a.test")
	impatient, giveUp := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer giveUp()
	own := httptest.NewRecorder()
	if download(impatient, own); own.Code != http.StatusTooManyRequests || own.Header().Get("Retry-After") == "" {
		t.Errorf("the slow client's next export got %d", own.Code)
	}
}

func TestOurOwnRobotsKeepsCrawlersOutOfDatesAndFilters(t *testing.T) {
	t.Parallel()
	rules, err := robotstxt.FromString(serve(t, storetest.SQLite.Open(t)).expect("/robots.txt", http.StatusOK))
	for path, allowed := range map[string]bool{
		"/stargazing": true, "/servers/a.test": true, "/export/": true,
		"/stargazing?at=2030-01-01": false, "/servers?page=2": false, "/export/snapshots.csv": false,
	} {
		if err != nil || rules.TestAgent(path, "anybot") != allowed {
			t.Errorf("%s should be allowed: %v (%v)", path, allowed, err)
		}
	}
}

func TestContentCodingAndRevalidationFollowHTTP(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	f := serve(t, db)
	sheet := regexp.MustCompile(`/static/\w+-style.css`).FindString(f.fetch("/stargazing").body)
	public := f.site.Public()
	ask := func(path, header, value string) *httptest.ResponseRecorder {
		got, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
		r.Header.Set(header, value)
		public.ServeHTTP(got, r)
		return got
	}
	for _, path := range []string{"/stargazing", "/api/v1/stats", "/export/servers.csv", "/export/servers.jsonl", "/robots.txt", sheet} {
		for accepted, coding := range map[string]string{"": "", "gzip": "gzip", "br, GZIP;q=0.5": "gzip", "gzip;q=0": "", "deflate": ""} {
			if got := ask(path, "Accept-Encoding", accepted).Header(); got.Get("Content-Encoding") != coding || !slices.Equal(got["Vary"], []string{"Accept-Encoding"}) {
				t.Errorf("%s for %q: %v", path, accepted, got)
			}
		}
		whole := ask(path, "Accept-Encoding", "gzip").Header()
		if again := ask(path, "If-None-Match", whole.Get("ETag")); again.Code != http.StatusNotModified || again.Header().Get("Cache-Control") != whole.Get("Cache-Control") {
			t.Errorf("%s again: %d, %v", path, again.Code, again.Header())
		}
	}
}
