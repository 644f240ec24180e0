package api

import (
	"context"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/store/storetest"
)

// endless is a store whose census goes on until it is told to fail.
type endless struct {
	export.Source
	failAfter int
	ended     chan struct{}
}

func (e endless) Servers(context.Context, time.Time) iter.Seq2[stargazer.Server, error] {
	return func(yield func(stargazer.Server, error) bool) {
		defer func() { e.ended <- struct{}{} }()
		for rows := 1; yield(stargazer.Server{Host: "a.test"}, nil); rows++ {
			if rows == e.failAfter {
				yield(stargazer.Server{}, io.ErrUnexpectedEOF)
				return
			}
		}
	}
}

// fixture serves the exports of an endless store on loopback.
type fixture struct {
	*testing.T
	server *httptest.Server
}

func serveEndless(t *testing.T, failAfter int, patience time.Duration) (f fixture, ended chan struct{}) {
	db, ended := storetest.SQLite.Open(t), make(chan struct{}, 6)
	a := New(Config{Store: db.Store, Census: census.NewReader(db.Store), Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	a.source, a.patience = endless{a.source, failAfter, ended}, patience
	router := chi.NewRouter()
	router.Handle("/endless/{table}.{format}", a.Serve(a.Export))
	f = fixture{t, httptest.NewServer(router)}
	t.Cleanup(f.server.Close)
	return f, ended
}

type answer struct {
	status int
	header http.Header
}

func (f fixture) request(method, path string) answer {
	got := httptest.NewRecorder()
	f.server.Config.Handler.ServeHTTP(got, httptest.NewRequest(method, path, nil))
	return answer{got.Code, got.Header()}
}

// begin starts a download, and reads none of it.
func (f fixture) begin(path string) (status int, body io.ReadCloser) {
	f.Helper()
	response, err := f.server.Client().Get(f.server.URL + path)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func TestADownloadThatBreaksOffSaysSoAndCutsTheConnection(t *testing.T) {
	t.Parallel()
	f, _ := serveEndless(t, 1000, readerPatience)
	for _, path := range []string{"/endless/servers.csv", "/endless/servers.jsonl"} {
		_, body := f.begin(path)
		if content, err := io.ReadAll(body); err == nil || !strings.HasSuffix(string(content), export.BrokenOff) {
			t.Errorf("%s: %d bytes, error %v", path, len(content), err)
		}
	}
	if got := f.request(http.MethodGet, "/endless/servers.parquet"); got.status != http.StatusInternalServerError || got.header.Get("ETag") != "" {
		t.Errorf("failing before the first byte: status %d, headers %v", got.status, got.header)
	}
}

func TestAStalledReaderIsDropped(t *testing.T) {
	t.Parallel()
	f, ended := serveEndless(t, 0, time.Second)
	_, body := f.begin("/endless/servers.jsonl")
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Fatal("the export still waits")
	}
	if _, err := io.Copy(io.Discard, body); err == nil {
		t.Error("the download looks complete")
	}
}

// slowLine takes that many bytes a second, until its deadline.
type slowLine struct {
	http.ResponseWriter
	speed    time.Duration
	deadline time.Time
}

func (l *slowLine) SetWriteDeadline(deadline time.Time) error { l.deadline = deadline; return nil }

func (l *slowLine) Write(p []byte) (int, error) {
	if time.Sleep(time.Duration(len(p)) * time.Second / l.speed); time.Now().After(l.deadline) {
		return 0, context.DeadlineExceeded
	}
	return len(p), nil
}

func TestATrickleIsDroppedAndASlowLineIsNot(t *testing.T) {
	t.Parallel()
	for speed, want := range map[time.Duration]bool{slowestReader: false, slowestReader / 2: true} {
		synctest.Test(t, func(t *testing.T) {
			d := &download{w: &slowLine{ResponseWriter: httptest.NewRecorder(), speed: speed}, patience: readerPatience}
			for start, piece := time.Now(), make([]byte, 4096); time.Since(start) < 3*readerPatience && !d.dropped; {
				_, _ = d.Write(piece)
			}
			if d.dropped != want {
				t.Errorf("at %d bytes a second: dropped %v", speed, d.dropped)
			}
		})
	}
}
