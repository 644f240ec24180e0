package web

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/visit"
)

// post sends a form as curl does, with headers given as names and values.
func (f fixture) post(path, form string, headers ...string) answer {
	f.Helper()
	request, err := http.NewRequestWithContext(f.Context(), http.MethodPost, f.server.URL+path, strings.NewReader(form))
	if err != nil {
		f.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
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
	return answer{status: response.StatusCode, header: response.Header, body: string(body)}
}

// answered checks an answer's status, that it holds each text, and that it names nobody.
func (f fixture) answered(got answer, status int, texts ...string) {
	f.Helper()
	if got.status != status || strings.Contains(got.body, "alice") {
		f.Fatalf("status %d, want %d: %.300s", got.status, status, got.body)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			f.Errorf("no %q in %.300s", text, got.body)
		}
	}
}

const forwardedFor = "X-Forwarded-For"

func nthClient(n int) string { return fmt.Sprintf("2001:db8:%x::1", n) }

func withRecord(present bool) func(*Config) {
	return func(c *Config) {
		c.AsksRemoval = func(context.Context, stargazer.Host) (bool, error) { return present, nil }
	}
}

func TestAnOperatorLearnsWhyAndOnlyTheHostIsKept(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		visitAs(db, "a.test", 1234, func(r *stargazer.Report) {
			r.Peers, r.Steps = []stargazer.Host{"peer.test"}, []stargazer.Step{{Path: "/nodeinfo/<i>", Status: 203, Note: "A note."}}
		})
		db.Visit(stargazer.Report{Host: "b.test", Outcome: stargazer.Failed, Reason: "The connection was refused."})
		db.Exec("INSERT INTO hosts (host, domain, partner_until, partner_due) VALUES ('partner.test', 'partner.test', 2000000000000, 0)")
		f := serve(t, db)
		for _, typed := range []string{"A.test", "@alice@a.test", " https://a.test/@alice/1 "} {
			form := "host=" + url.QueryEscape(typed)
			for _, got := range []answer{f.fetch("/operators?" + form), f.post("/operators/look-up", form)} {
				f.answered(got, http.StatusOK, "</bdi> is listed", "1,234", "/nodeinfo/&lt;i&gt;", "203", "A note.", "14 Jan 2030, 12:01:00")
			}
		}
		f.expect("/operators?host=b.test", http.StatusOK, "is not listed", "The connection was refused.", "14 Jan 2030, 12:02:00")
		f.answered(f.fetch("/operators?host=@alice"), http.StatusBadRequest, "Type the server’s name")
		f.answered(f.post("/operators/look-up", "host=@alice"), http.StatusBadRequest, "Type the server’s name")

		for _, name := range []string{"peer.test", "partner.test"} {
			for _, path := range []string{"/operators?host=", "/servers/", "/servers?q="} {
				if known := f.fetch(path + name).body; strings.ReplaceAll(known, name, "nobody.test") != f.fetch(path+"nobody.test").body {
					t.Errorf("%s tells %s from an unknown name", path, name)
				}
			}
		}
	})
}

func TestTheRobotsBoxSaysWhatAVisitWouldDo(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t))
	doing := regexp.MustCompile(`(read|leave) it<`)
	for _, c := range []struct{ robots, paths, says string }{
		{"", "rrrrrr", "We would visit"},
		{stargazer.OptOutRules, "rlllll", "erase your server"},
		{"User-agent: *\nDisallow: /nodeinfo/", "rrllll", "hide your server"},
		{"User-agent: *\nCrawl-delay: 601", "rlllll", "longer Crawl-delay"},
		{"User-agent: *\nDisallow: /\nUser-agent: stargazer\nDisallow: /api/v1/instance/\nCrawl-delay: 5", "rrrrrl", "wait 5 seconds"},
		{"User-agent: archiver\nDisallow: /\n#</textarea>", "rrrrrr", "#&lt;/textarea&gt;"},
		{strings.Repeat("#\n", stargazer.MaxRobotsBytes/2) + stargazer.OptOutRules, "rrrrrr", "first 512 KiB"},
	} {
		got, paths := f.post("/robots-checks", "robots="+url.QueryEscape(c.robots)), ""
		f.answered(got, http.StatusOK, c.says)
		for _, verb := range doing.FindAllString(got.body, -1) {
			paths += verb[:1]
		}
		if paths != c.paths {
			t.Errorf("%.60q: %s, want %s", c.robots, paths, c.paths)
		}
	}
	barsUsers := "robots=" + url.QueryEscape("User-agent: *\nDisallow: /users\nDisallow: /nodeinfo/") + "&nodeinfo="
	f.answered(f.post("/robots-checks", barsUsers+"/users/a/nodeinfo"), http.StatusOK, "not follow your NodeInfo link")
	f.answered(f.post("/robots-checks", barsUsers+"https://a.test//nodeinfo/2.0"), http.StatusOK, "hide your server")
	f.answered(f.post("/robots-checks", barsUsers+"/journal/wp-json/nodeinfo/2.1"), http.StatusOK, "We would visit, and list")
	f.answered(f.post("/robots-checks", "robots=&nodeinfo=x"), http.StatusBadRequest, "Type one such as /nodeinfo/2.0")
	f.answered(f.post("/robots-checks", "robots="+strings.Repeat("a", maxRobotsForm)), http.StatusRequestEntityTooLarge, "2.0 MiB")
}

func TestAVisitRequestWaitsOutTheWeek(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(stargazer.Report{Host: "out.test", Outcome: stargazer.KeptOutByName})
		db.Visit(storetest.Described("a.test", 500))
		requested := func(want string) {
			t.Helper()
			due, err := db.Due(t.Context(), queue.RequestedLane, db.Clock.Now(), false, 10)
			if db.Must(err); fmt.Sprint(due) != want {
				t.Errorf("due: %v, want %s", due, want)
			}
		}
		mute := serve(t, db, func(c *Config) { c.PublicURL = "" })
		mute.answered(mute.post("/visit-requests", "host=a.test"), http.StatusForbidden, "makes no visits")
		off := serve(t, db, func(c *Config) { c.Crawl = false })
		for _, host := range []string{"new.test", "out.test"} {
			off.answered(off.post("/visit-requests", "host="+host), http.StatusForbidden, "only for a server that is listed")
		}
		off.answered(off.post("/visit-requests", "host=@alice@a.test"), http.StatusAccepted, "not start before 2030-01-14T12:02:00Z")
		requested("[]")

		f := serve(t, db)
		f.answered(f.post("/visit-requests", "host=new.test", "Accept", "text/html"), http.StatusAccepted, "<h1>", "has been requested")
		f.answered(f.post("/visit-requests", "host=out.test"), http.StatusAccepted)
		requested("[new.test]")
		db.Clock.Advance(db.Schedule().Revisit)
		requested("[new.test out.test a.test]")
	})
}

func TestAVisitRequestThatIsHeldBackGetsTheTrueDate(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for i := range stargazer.MissesPerDomain {
		db.Visit(stargazer.Report{Host: stargazer.Host(fmt.Sprintf("n%d.busy.test", i)), Outcome: stargazer.Failed})
	}
	db.Visit(stargazer.Report{Host: "hidden.test", Outcome: stargazer.KeptOut})
	db.Visit(stargazer.Report{Host: "resting.test", Outcome: stargazer.RobotsUnread, RetryAfter: 20 * 24 * time.Hour})
	f := serve(t, db)
	f.answered(f.post("/visit-requests", "host=new.busy.test"), http.StatusAccepted, "not start before 2030-01-14T12:01:00Z")
	f.answered(f.post("/visit-requests", "host=hidden.test"), http.StatusAccepted, "at least 7 days after any earlier visit")
	f.answered(f.post("/visit-requests", "host=resting.test"), http.StatusAccepted, "not start before 2030-01-27T12:07:00Z")
	f.expect("/operators?host=hidden.test", http.StatusOK, "401 or 403", "To come back")
	db.Exec("UPDATE state SET blind_until = $1", db.Clock.Now().UnixMilli()) // as a restore elsewhere does
	for _, host := range []string{"fresh.test", "hidden.test"} {
		f.answered(f.post("/visit-requests", "host="+host), http.StatusAccepted, "not start before 2030-01-14T12:07:00Z")
	}
}

func TestAnAccountDomainLeadsToItsServer(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for _, host := range []stargazer.Host{"claimant.test", "social.split.test"} {
		visitAs(db, host, int64(10*len(host)), func(r *stargazer.Report) { r.OwnDomain, r.Description.Software = "split.test", string(host[:6]) })
	}
	f := serve(t, db, withRecord(true))
	const link = `servers/social.split.test"`
	f.answered(f.post("/operators/look-up", "host=@alice@split.test"), http.StatusOK, link)
	f.answered(f.fetch("/servers?q=@alice@split.test"), http.StatusOK, "leads to", link)
	f.expect("/servers/split.test", http.StatusNotFound, link)
	f.expect("/api/v1/servers/split.test", http.StatusNotFound, "social.split.test")
	f.answered(f.post("/removal-requests", "host=@alice@split.test"), http.StatusOK, "The server behind it is erased too")
	f.expect("/servers/social.split.test", http.StatusOK, "opted_out")
}

func TestAServersPageShowsTheAdminsWord(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	f := serve(t, db)
	for ruling, words := range map[stargazer.Ruling]string{stargazer.Doubted: "doubts its counts", stargazer.Trusted: "vouches for its counts"} {
		_, err := db.Rule(t.Context(), "a.test", ruling)
		db.Must(err)
		f.expect("/servers/a.test", http.StatusOK, words)
	}
}

func TestRemovalFollowsTheRecordInDNS(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		world, err := lab.Start(db.Clock)
		db.Must(err)
		defer world.Close()
		visitor, err := visit.New(visit.Config{UserAgent: "test", Lab: world.Network(), LabPort: int(world.Port()), Resolver: world.Resolver()})
		db.Must(err)
		var log strings.Builder
		f := serve(t, db, func(c *Config) { c.AsksRemoval, c.Log = visitor.AsksRemoval, slog.New(slog.NewTextHandler(&log, nil)) })
		world.Handle("a.test", lab.Site{})
		db.Visit(storetest.Described("a.test", 500))
		before := string(db.Dump())

		world.SetTXT("_stargazer.a.test", "something else")
		f.answered(f.post("/removal-requests", "host=a.test"), http.StatusForbidden, "no TXT record")
		f.answered(f.post("/removal-requests", "host=unknown.test"), http.StatusForbidden, "_stargazer.unknown.test")
		world.SetTXT("_stargazer.a.test", "opt-out")
		world.SetOutage(lab.ServFail)
		f.answered(f.post("/removal-requests", "host=a.test"), http.StatusServiceUnavailable, "cannot tell")
		if after := string(db.Dump()); after != before {
			t.Fatalf("refused requests changed\n%s\nto\n%s", before, after)
		}

		world.SetOutage(lab.NoOutage)
		f.answered(f.post("/removal-requests", "host=@alice@a.test"), http.StatusOK, "We have removed a.test")
		f.expect("/servers/a.test", http.StatusOK, "opted_out")
		if db.Config.Dir != "" {
			db.Must(db.Scrub(t.Context())) // The service does this in the background.
			files, err := filepath.Glob(filepath.Join(db.Config.Dir, "*.db*"))
			if db.Must(err); len(files) == 0 {
				t.Fatal("no database files")
			}
			for _, file := range files {
				content, err := os.ReadFile(file)
				if db.Must(err); strings.Contains(string(content), "Title of a.test") {
					t.Errorf("%s still holds the title", file)
				}
			}
		}
		f.answered(f.post("/visit-requests", "host=a.test"), http.StatusForbidden, "was removed on request")
		db.Clock.Advance(2 * db.Schedule().Revisit)
		if _, err := db.Claim(t.Context(), "a.test"); err == nil || f.catalogue("at=2030-01-07") != "" {
			t.Errorf("it is still listed, or may be visited (%v)", err)
		}
		f.server.Close()
		if len(world.Requests()) > 0 || log.Len() > 0 {
			t.Errorf("requests %v, log %s", world.Requests(), &log)
		}
	})
}

func TestMadeUpNamesUnderOneDomainAreBounded(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("real.wild.test", 500))
		db.Visit(stargazer.Report{Host: "out.wild.test", Outcome: stargazer.KeptOutByName})
		f := serve(t, db, withRecord(true))
		for i := range maxUnvisitedRemovals {
			f.answered(f.post("/removal-requests", fmt.Sprintf("host=r%d.wild.test", i), forwardedFor, nthClient(i)), http.StatusOK)
		}
		f = serve(t, db, withRecord(true)) // a restart forgives nothing
		f.answered(f.post("/removal-requests", "host=more.wild.test"), http.StatusForbidden, "never visited")
		f.expect("/servers/more.wild.test", http.StatusNotFound)

		for i := range maxUnknownRequests {
			f.answered(f.post("/visit-requests", fmt.Sprintf("host=v%d.wild.test", i), forwardedFor, nthClient(i)), http.StatusAccepted)
		}
		f.answered(f.post("/visit-requests", "host=more.wild.test"), http.StatusTooManyRequests, "under this domain")
		for _, host := range []string{"real.wild.test", "other.test"} {
			f.answered(f.post("/visit-requests", "host="+host), http.StatusAccepted)
			f.answered(f.post("/removal-requests", "host="+host), http.StatusOK)
		}
	})
}

func TestFormsAreLimitedPerClientAndInAll(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db, withRecord(false))
	for path, limit := range map[string]formLimit{"/visit-requests": visitLimit, "/removal-requests": removalLimit, "/robots-checks": robotsLimit} {
		granted := func(tries int, client func(int) string) (n int) {
			for i := range tries {
				got := f.post(path, "host=a.test&robots=", forwardedFor, client(i))
				if got.status != http.StatusTooManyRequests {
					n++
				} else if wait, err := time.ParseDuration(got.header.Get("Retry-After") + "s"); err != nil || wait <= 0 || wait > limit.client.interval {
					t.Fatalf("%s: Retry-After %v, %v", path, wait, err)
				}
			}
			return n
		}
		forger := func(i int) string { return fmt.Sprintf("%s, 2001:db8:ffff::%x", nthClient(i), i) }
		one := granted(limit.all.burst, forger)
		site := granted(100, func(i int) string { return fmt.Sprintf("2001:db8:eeee:%x::1", i) })
		others := granted(limit.all.burst, nthClient)
		db.Clock.Advance(limit.client.interval)
		later := granted(3, forger)
		if one != limit.client.burst || site != clientsPerSite*one || one+site+others != limit.all.burst || later != 1 {
			t.Errorf("%s: %d for one client, %d for one site, %d for others, %d later", path, one, site, others, later)
		}
	}
}

func TestTheLimiterForgetsClients(t *testing.T) {
	t.Parallel()
	l, now := newLimiter(), time.Duration(0)
	for i := range 5000 {
		now += 100 * time.Millisecond
		l.take(now, allowance{nthClient(i), rate{5, time.Minute}}, allowance{"all", rate{10, time.Second}})
		if most := 1 + 10 + 60; len(l.refilled) > most {
			t.Fatalf("%d allowances are remembered", len(l.refilled))
		}
	}
}

func TestBadFormsAreRefused(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t), withRecord(true))
	for _, path := range []string{"/visit-requests", "/removal-requests"} {
		for _, form := range []string{"", "host=", "host=@alice", "host=%zzalice", "host=a.test&host=b.test", "host=printer.local"} {
			f.answered(f.post(path, form), http.StatusBadRequest)
			f.answered(f.post(path, form, "Accept", "text/html"), http.StatusBadRequest, "callout refused")
		}
		f.answered(f.post(path, "host=a.test&x="+strings.Repeat("x", maxHostForm)), http.StatusRequestEntityTooLarge)
		f.answered(f.post(path, "host=a.test", "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "another site")
		f.expect(path+"?host=a.test", http.StatusOK, "Your server, and us")
	}
	f.expect("/operators?host=a.test", http.StatusOK, "is not listed", "Its turn may come much later")
	multipart := "--b\r\nContent-Disposition: form-data; name=host\r\n\r\na.test\r\n--b--\r\n"
	f.answered(f.post("/visit-requests", multipart, "Content-Type", "multipart/form-data; boundary=b"), http.StatusAccepted)
}

func TestOnlyOurOwnPagesMaySendAForm(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t))
	for name, c := range map[string]struct {
		site, origin string
		status       int
	}{
		"our page":                       {"same-origin", "null", http.StatusOK},
		"our page over plain HTTP":       {"", "null", http.StatusOK},
		"no browser":                     {"", "", http.StatusOK},
		"another site":                   {"cross-site", "null", http.StatusForbidden},
		"another host of our domain":     {"same-site", "null", http.StatusForbidden},
		"another site in an old browser": {"", "https://other.example", http.StatusForbidden},
	} {
		if got := f.post("/robots-checks", "robots=", "Sec-Fetch-Site", c.site, "Origin", c.origin); got.status != c.status {
			t.Errorf("%s: status %d, want %d", name, got.status, c.status)
		}
	}
}

func clientBehind(peer string, proxies []netip.Prefix, headers ...string) string {
	r := httptest.NewRequest(http.MethodPost, "/", nil)
	r.RemoteAddr, r.Header[forwardedFor] = peer, headers
	return clientOf(r, proxies).String()
}

func TestOnlyProxiesNameTheClient(t *testing.T) {
	t.Parallel()
	named := []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("198.51.100.0/24")}
	for name, c := range map[string]struct{ got, want string }{
		"no proxy":              {clientBehind("192.0.2.1:9", nil, "192.0.2.2"), "192.0.2.1"},
		"no header":             {clientBehind("[::1]:9", nil), "::1"},
		"a private proxy":       {clientBehind("10.0.0.1:9", nil, "192.0.2.2, 192.0.2.3"), "192.0.2.3"},
		"a private client":      {clientBehind("127.0.0.1:9", nil, "192.0.2.2, 10.0.0.5"), "10.0.0.5"},
		"two lines, and a port": {clientBehind("127.0.0.1:9", nil, "192.0.2.2", "[::ffff:192.0.2.3]:80"), "192.0.2.3"},
		"rubbish at the end":    {clientBehind("127.0.0.1:9", nil, "192.0.2.2, unknown"), "127.0.0.1"},
		"named proxies":         {clientBehind("127.0.0.1:9", named, "192.0.2.2, 192.0.2.3, 198.51.100.7"), "192.0.2.3"},
		"only proxies":          {clientBehind("127.0.0.1:9", named, "198.51.100.7"), "198.51.100.7"},
		"a proxy not named":     {clientBehind("10.0.0.1:9", named, "192.0.2.2"), "10.0.0.1"},
	} {
		if c.got != c.want {
			t.Errorf("%s: %s, want %s", name, c.got, c.want)
		}
	}
}

func FuzzForwardedFor(f *testing.F) {
	f.Add("192.0.2.9, [::1")
	f.Add(",,fe80::1%")
	f.Fuzz(func(t *testing.T, forged string) {
		if got := clientBehind("127.0.0.1:9", nil, forged+", 192.0.2.1"); got != "192.0.2.1" {
			t.Errorf("the client passed for %s", got)
		}
	})
}
