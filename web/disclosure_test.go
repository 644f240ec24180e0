package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/store/storetest"
)

func withFlags(crawl, publish bool) func(*Config) {
	return func(c *Config) { c.Crawl, c.PublishExchange, c.EventsOn, c.Tap = crawl, publish, true, true }
}

// everyPath fills in each route of the private side, which has them all, so
// that no test misses a new one.
func (f fixture) everyPath(host string) (paths []string) {
	fillings := map[string][]string{"": {""}, "{host}": {host}, "{name}": {"no-such-file"}}
	for _, resource := range (export.Edition{Exchange: true}).Package("", "").Resources {
		fillings["{table}.{format}"] = append(fillings["{table}.{format}"], resource.Path)
	}
	parameter := regexp.MustCompile(`[{*].*[}*]|\*`)
	err := chi.Walk(f.site.Private().(chi.Routes), func(_, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		values := fillings[parameter.FindString(route)]
		if values == nil {
			return fmt.Errorf("the test needs values for %s", route)
		}
		for _, value := range values {
			paths = append(paths, parameter.ReplaceAllString(route, value))
		}
		return nil
	})
	if err != nil {
		f.Fatal(err)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// transcript holds whole answers of a side, each after its request.
type transcript struct {
	side    http.Handler
	answers []string
}

func (t *transcript) ask(method, address, form string, headers ...string) {
	request, answer := httptest.NewRequest(method, address, strings.NewReader(form)), httptest.NewRecorder()
	request.RemoteAddr = "127.0.0.1:9"
	request.Header.Set(forwardedFor, nthClient(len(t.answers)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	t.side.ServeHTTP(answer, request)
	response := answer.Result()
	slices.Sort(response.Header["Allow"])             // the router lists methods in any order
	whole, _ := httputil.DumpResponse(response, true) // a recorder's body cannot fail
	t.answers = append(t.answers, fmt.Sprintln(method, address, form)+string(whole))
}

func (t *transcript) readEverything(f fixture, host string) {
	for _, path := range f.everyPath(host) {
		for _, query := range []string{"", "?host=" + host, "?q=" + host, "?at=2030-01-07", "?day=2030-01-07"} {
			for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodOptions} {
				t.ask(method, path+query, "")
			}
		}
	}
}

func (t *transcript) sendEveryForm(f fixture, host string) {
	for _, path := range f.everyPath(host) {
		for _, accept := range []string{"text/html", "*/*"} {
			t.ask(http.MethodPost, path, "robots=&host="+host, "Accept", accept)
		}
	}
}

func sameAnswers(t *testing.T, got, want []string) {
	t.Helper()
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("this answer\n%.3000s\ndiffers from\n%.3000s", got[i], want[i])
		}
	}
}

func TestNoAnswerTellsAPartnerFromAStranger(t *testing.T) {
	t.Parallel()
	const host = "asked.wild.test"
	// Each database differs only in how it knows the host.
	answers := func(t *testing.T, removedBefore int, partner bool, visits ...stargazer.Report) []string {
		db, hasRecord := storetest.SQLite.Open(t), false
		b, f := countTraffic(t, db), serve(t, db, withFlags(false, false), func(c *Config) {
			c.AsksRemoval = func(context.Context, stargazer.Host) (bool, error) { return hasRecord, nil }
		})
		f.site.removalTime = 0
		for i := range removedBefore {
			db.Must(db.Forget(t.Context(), stargazer.Host(fmt.Sprintf("r%d.wild.test", i))))
		}
		if partner {
			b.count(received(host, "Like", 2), sent(host, 503, 1, 10))
		}
		for _, report := range visits {
			db.Visit(report)
		}
		db.Clock.Set(storetest.Start)
		b.nextDay()

		asked := transcript{side: f.site.Public()}
		asked.readEverything(f, host)
		asked.sendEveryForm(f, host)
		hasRecord = true
		asked.sendEveryForm(f, host)
		asked.sendEveryForm(f, "next.wild.test") // its answer could tell whether the host counted towards the cap
		for _, path := range []string{"/visit-requests", "/removal-requests"} {
			for range maxUnknownRequests + 1 { // past a client's allowance and a domain's
				asked.ask(http.MethodPost, path, "host="+host, forwardedFor, "192.0.2.1")
			}
		}
		asked.readEverything(f, host)

		if admin := f.private(); partner {
			admin.expect("/api/v1/servers/"+host, http.StatusOK, `"opted_out"`)
			admin.lacks("/api/v1/exchange?day=2030-01-07", host)
			db.Clock.Advance(2 * db.Schedule().Revisit)
			if _, err := db.Claim(t.Context(), host); err == nil {
				t.Error("the removed partner may still be visited")
			}
		} else if stored, err := db.ForgottenStrangers(t.Context(), "wild.test"); err != nil || stored != min(removedBefore+2, maxUnvisitedRemovals) {
			t.Errorf("%d strangers are stored as removed (%v)", stored, err)
		}
		return asked.answers
	}
	for _, removedBefore := range []int{0, maxUnvisitedRemovals - 1, maxUnvisitedRemovals} {
		stranger := answers(t, removedBefore, false)
		for _, seen := range []string{"200 OK", "403 Forbidden", "429 Too Many", "removed whatever we held"} {
			if !strings.Contains(strings.Join(stranger, ""), seen) {
				t.Errorf("no answer holds %q", seen)
			}
		}
		for name, visits := range map[string][]stargazer.Report{
			"listed":       {storetest.Described(host, 500)},
			"opted out":    {{Host: host, Outcome: stargazer.KeptOutByName}},
			"hidden":       {{Host: host, Outcome: stargazer.KeptOut}},
			"unreachable":  {{Host: host, Outcome: stargazer.Failed}},
			"an alias":     {storetest.Described("real.test", 500), {Host: host, Outcome: stargazer.PointsElsewhere, PointsTo: "real.test"}},
			"not yet seen": nil,
		} {
			t.Run(fmt.Sprintf("%s after %d removals", name, removedBefore), func(t *testing.T) {
				sameAnswers(t, answers(t, removedBefore, true, visits...), stranger)
			})
		}
	}
}

func TestADiscreetRemovalTakesItsTimeForAStrangerToo(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t), withFlags(false, false), withRecord(true))
	f.site.removalTime = 200 * time.Millisecond
	start := time.Now()
	if f.answered(f.post("/removal-requests", "host=a.test"), http.StatusOK); time.Since(start) < f.site.removalTime {
		t.Errorf("it took only %v", time.Since(start))
	}
}

// followLinks reads every page and file that a side leads to, now and
// on one past date, and fails on a link that leads nowhere.
func (f fixture) followLinks() map[string]string {
	link, pages := regexp.MustCompile(`(href="|action="|"path":")([^"]*)"`), map[string]string{}
	var anchors []*url.URL
	for waiting := []string{"/stargazing", "/stargazing?at=2030-01-07", "/operators?host=a.test"}; len(waiting) > 0; waiting = waiting[1:] {
		address := waiting[0]
		if _, read := pages[address]; read {
			continue
		}
		pages[address] = f.expect(address, http.StatusOK)
		from, _ := url.Parse(address)
		for _, found := range link.FindAllStringSubmatch(pages[address], -1) {
			to, err := from.Parse(found[2])
			if err != nil || to.IsAbs() || to.RawQuery != "" && !slices.Contains([]string{"at=2030-01-07", "day=2030-01-07"}, to.RawQuery) {
				continue
			}
			if found[1] == `action="` {
				f.expect(to.RequestURI(), http.StatusOK)
				continue
			}
			if waiting = append(waiting, to.RequestURI()); to.Fragment != "" {
				anchors = append(anchors, to)
			}
		}
	}
	for _, to := range anchors {
		if !strings.Contains(pages[to.RequestURI()], `id="`+to.Fragment+`"`) {
			f.Errorf("%s leads nowhere", to)
		}
	}
	return pages
}

func TestEachSideOffersWhatItsFlagsAllowAndSaysSo(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b := countTraffic(t, db)
	db.Visit(storetest.Described("a.test", 500))
	b.count(received("a.test", "Like", 2))
	b.nextDay()
	offers := func(f fixture, want disclosure) {
		f.Helper()
		pages := f.followLinks()
		for path, offered := range map[string]bool{
			"/servers/a.test": want.Census, "/method": want.Census, "/export/servers.csv": want.Census, "/api/v1/openapi.json": want.Census,
			"/exchange?day=2030-01-07": want.Exchange, "/api/v1/exchange?day=2030-01-07": want.Exchange, "/export/exchange.parquet": want.Exchange,
		} {
			if _, linked := pages[path]; linked != offered || (f.fetch(path).status == http.StatusOK) != offered {
				f.Errorf("%s: linked %v, status %d, want it offered: %v", path, linked, f.fetch(path).status, offered)
			}
		}
		for _, path := range []string{"/api/v1/openapi.json", "/export/datapackage.json"} {
			if strings.Contains(strings.ToLower(f.fetch(path).body), "exchange") != want.Exchange {
				f.Errorf("%s is wrong about the exchange", path)
			}
		}
	}
	const open, closed = "What we record of a listed server is public", "Only our admin sees any of it"
	const published, withheld = "Only finished days are public", "None of this is public"
	for name, c := range map[string]struct {
		crawl, publish bool
		public         disclosure
		promises       []string
		told           string
	}{
		"neither flag":     {false, false, disclosure{}, []string{closed, withheld}, "only the promises and the ways out. <code>--publish-exchange"},
		"crawl":            {true, false, disclosure{Census: true}, []string{open, withheld}, "but no exchange. <code>--publish-exchange"},
		"publish-exchange": {false, true, everything, []string{open, published}, "because of <code>--publish-exchange"},
		"both flags":       {true, true, everything, []string{open, published}, "because of <code>--publish-exchange"},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, db, withFlags(c.crawl, c.publish))
			offers(f, c.public)
			f.expect("/stargazing", http.StatusOK, c.promises...)
			f.lacks("/stargazing", "--publish-exchange")

			admin := f.private()
			offers(admin, everything)
			admin.expect("/stargazing", http.StatusOK, append(c.promises, c.told)...)
			if cited := strings.Contains(admin.fetch("/method").body, "https://sky.example/method"); cited != c.public.Census {
				t.Errorf("the citation names the public page: %v", cited)
			}
		})
	}
}
