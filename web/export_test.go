package web

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/store/storetest"
)

// request is fetch with a method, and headers as pairs of name and value.
func (f fixture) request(method, path string, headers ...string) answer {
	f.Helper()
	request, err := http.NewRequest(method, f.server.URL+path, nil)
	if err != nil {
		f.Fatal(err)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	response, err := f.server.Client().Do(request)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		f.Fatal(err)
	}
	return answer{status: response.StatusCode, header: response.Header, body: string(body), zipped: response.Uncompressed}
}

func exportPaths() (paths []string) {
	for _, resource := range (export.Edition{Exchange: true}).Package("").Resources {
		paths = append(paths, "/export/"+resource.Path)
	}
	return paths
}

func TestAPastDateKeepsItsBytesButForRemovals(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, f := openBooks(t, db), serve(t, db)
		for _, host := range []stargazer.Host{"a.test", "b.test", "leaving.test"} {
			db.Visit(storetest.Described(host, 500))
			b.count(received(host, "Create", 2))
		}
		b.nextDay()
		before := map[string]string{}
		for _, path := range exportPaths() {
			before[path] = f.expect(path+"?at=2030-01-07", http.StatusOK)
		}
		db.Visit(storetest.Described("a.test", 600))
		db.Visit(stargazer.Report{Host: "b.test", Outcome: stargazer.Failed})
		db.Visit(storetest.Described("new.test", 700))
		b.count(received("new.test", "Like", 1))
		for range stargazer.PrivateDays + 2 {
			b.nextDay()
		}
		for path, body := range before {
			if f.fetch(path+"?at=2030-01-07").body != body || f.fetch(path).body == body {
				t.Errorf("%s changed in the past, or not in the present", path)
			}
			if f.fetch(path+"?at=2099-01-01").body != f.fetch(path).body {
				t.Errorf("%s differs in the future", path)
			}
		}
		db.Must(db.Forget(t.Context(), "leaving.test"))
		for path, body := range before {
			if got := f.fetch(path + "?at=2030-01-07").body; got == body || strings.Contains(got, "leaving.test") {
				t.Errorf("%s still holds a server that left", path)
			}
		}
	})
}

func TestTheExchangeExportIsPublicOnBothSides(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, public := openBooks(t, db), serve(t, db)
		db.Visit(storetest.Described("large.test", 500))
		db.Visit(storetest.Described("small.test", 5))
		b.count(received("large.test", "Create", 3), received("small.test", "Like", 2))
		b.nextDay()
		b.count(sent("large.test", 202, 2, 100), sent("large.test", 503, 1, 400), received("undescribed.test", "Like", 1))
		b.nextDay()
		b.count(received("large.test", "Like", 777))
		const header = "day,host,received,sent,failed,mean_duration_ms,accounts,accounts_lower_bound,day_accounts,day_accounts_lower_bound,capped\n"
		const first = "2030-01-07,large.test,3,,,,3,false,5,false,false\n2030-01-07,others,2,,,,2,true,5,false,false\n"
		const second = "2030-01-08,large.test,0,3,1,200,0,false,1,false,false\n2030-01-08,others,1,0,0,,1,true,1,false,false\n"
		for _, side := range []fixture{public, public.private()} {
			for at, want := range map[string]string{
				"": first + second, "2030-01-09": first + second, "2030-01-08T23:59:59Z": first, "2030-01-07": first, "2030-01-06": "",
			} {
				if got := side.expect("/export/exchange.csv?at="+at, http.StatusOK); got != header+want {
					t.Errorf("at %q:\n%s", at, got)
				}
			}
		}
	})
}

func TestTheDataPackageLeadsToItsFiles(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(24 * time.Hour)
	f := serve(t, db, func(c *Config) { c.DataLicense = "CC0-1.0" })
	body := f.expect("/export/datapackage.json?at=2030-01-07", http.StatusOK, `"licenses":[{"name":"CC0-1.0"}]`, "IP geolocation by DB-IP",
		`"version":"2030-01-07"`, `"primaryKey":["host","observed_at"]`, `{"name":"day","type":"date","description":"The day`)
	var described export.Package
	db.Must(json.Unmarshal([]byte(body), &described))
	if len(described.Resources) != 9 {
		t.Fatalf("%d resources", len(described.Resources))
	}
	for _, resource := range described.Resources {
		got := f.fetch("/export/" + resource.Path)
		const links = `<datapackage.json?at=2030-01-07>; rel="describedby", <https://db-ip.com>; rel="via"; title="IP geolocation by DB-IP under CC BY 4.0", ` +
			`<datapackage.json?at=2030-01-07>; rel="license"; title="CC0-1.0"`
		if !strings.HasPrefix(got.header.Get("Content-Type"), resource.MediaType) || got.header.Get("Link") != links {
			t.Errorf("%s: headers %v", resource.Path, got.header)
		}
		if got.zipped != (resource.Format != "parquet") {
			t.Errorf("%s: compressed %v", resource.Path, got.zipped)
		}
	}
	f.expect("/export/datapackage.json?at=2030-01-07T15:00:00.5%2B02:00", http.StatusOK, `"servers.csv?at=2030-01-07T13:00:00.5Z"`)
	serve(t, db).lacks("/export/datapackage.json", `"licenses"`, "?at=")
}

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

func serveEndless(t *testing.T, failAfter int, patience time.Duration) (f fixture, ended chan struct{}) {
	f, ended = serve(t, storetest.SQLite.Open(t)), make(chan struct{}, 2*maxExports)
	exports := f.site.newExports()
	exports.source, exports.patience = endless{exports.source, failAfter, ended}, patience
	router := f.site.routes()
	router.Route("/endless", exports.routes)
	f.server = httptest.NewServer(router)
	f.server.Client().Transport.(*http.Transport).DisableCompression = true // or the sockets would take long to fill
	t.Cleanup(f.server.Close)
	return f, ended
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
	f, _ := serveEndless(t, 1000, readerPatience)
	for _, path := range []string{"/endless/servers.csv", "/endless/servers.jsonl"} {
		_, body := f.begin(path)
		if content, err := io.ReadAll(body); err == nil || !strings.HasSuffix(string(content), export.BrokenOff) {
			t.Errorf("%s: %d bytes, error %v", path, len(content), err)
		}
	}
	if got := f.fetch("/endless/servers.parquet"); got.status != http.StatusInternalServerError || got.header.Get("ETag") != "" {
		t.Errorf("failing before the first byte: status %d, headers %v", got.status, got.header)
	}
}

func TestExportsAreBoundedAndLeaveRoomForTheRest(t *testing.T) {
	f, _ := serveEndless(t, 0, time.Hour)
	var last io.Closer
	for range maxExports {
		_, last = f.begin("/endless/servers.jsonl")
	}
	if status, _ := f.begin("/endless/servers.csv"); status != http.StatusServiceUnavailable {
		t.Fatalf("one too many: status %d", status)
	}
	if got := f.fetch("/endless/servers.csv"); got.header.Get("Retry-After") != "30" {
		t.Errorf("one too many: headers %v", got.header)
	}
	if got := f.request(http.MethodHead, "/endless/servers.csv"); got.status != http.StatusOK || got.header.Get("ETag") == "" {
		t.Errorf("HEAD: status %d, headers %v", got.status, got.header)
	}
	f.expect("/api/v1/stats", http.StatusOK)
	_ = last.Close()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if status, _ := f.begin("/endless/servers.csv"); status == http.StatusOK {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("a reader that left keeps its place")
		}
	}
}

func TestAStalledReaderIsDropped(t *testing.T) {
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
