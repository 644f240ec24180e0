package e2e

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestEachVisitLogsOneLineAndNoAddressIsKept(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		address := netip.MustParseAddr("127.77.66.55") // unlike the service's own, which it logs
		outcomes := map[string]stargazer.Outcome{
			"seed.test": stargazer.Described, "barred.test": stargazer.KeptOutByName, "busy.test": stargazer.RobotsUnread,
			"cut.test": stargazer.RobotsUnread, "expired.test": stargazer.Failed, "moved.test": stargazer.PointsElsewhere,
		}
		var hosts []string
		for host := range outcomes {
			if w.SetAddress(host, address) != nil {
				need.Missing(t, "the whole of 127.0.0.0/8 on loopback")
			}
			hosts = append(hosts, host)
		}
		w.Handle("seed.test", largeSite("The Harbour", append(hosts, address.String())...))
		w.Handle("barred.test", lab.Site{Robots: stargazer.OptOutRules})
		w.Handle("busy.test", lab.Site{Status: http.StatusServiceUnavailable})
		w.Handle("cut.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		w.SetCertificate("expired.test", lab.Expired)
		w.Handle("moved.test", lab.Site{RedirectTo: address.String()})

		s := w.serve("--crawl", "--seed", "seed.test")
		s.until("every visit", func() bool { return len(s.logged("msg=visit ")) >= len(hosts) })
		s.await("seed.test", stargazer.Up)
		answers := s.published()
		for _, host := range hosts {
			_, answer := s.get("/api/v1/servers/" + host)
			answers += answer
		}
		s.stop()

		for host, outcome := range outcomes {
			lines := s.logged(host)
			expect.Equal(t, "lines about "+host, len(lines), 1)
			expect.Contains(t, "the line", strings.Join(lines, ""), "msg=visit ", "outcome="+string(outcome)+" ")
		}
		expect.Contains(t, "the User-Agent", w.Requests()[0].Header.Get("User-Agent"), "Stargazer/", " (+"+publicURL+"/stargazing)")
		lacks(t, "the log", s.output(), address.String(), "level=ERROR")
		lacks(t, "the answers", answers, address.String())
		stored := w.stored()
		expect.Contains(t, "the database", stored, hosts...)
		lacks(t, "the database", stored, address.String(), string(address.AsSlice()))
	})
}

func TestAStopInMidVisitLosesNothingAndRepeatsNoVisit(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testing.T, *service){
		"SIGTERM": func(t *testing.T, s *service) {
			s.stop()
			expect.Contains(t, "the line", strings.Join(s.logged("slow.test"), ""), "outcome=interrupted")
			expect.Equal(t, "the log ends with the stop", strings.HasSuffix(s.log(), "msg=stopped\n"), true)
			lacks(t, "the log", s.log(), "level=ERROR", "level=WARN")
		},
		"SIGKILL": func(_ *testing.T, s *service) { s.kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onEachEngine(t, func(t *testing.T, w *world) {
				slow, _ := holding(t, stargazer.RobotsPath, largeSite("Slow"))
				w.Handle("slow.test", slow)
				w.Handle("first.test", largeSite("First"))
				w.Handle("last.test", largeSite("Last"))
				flags := []string{"--crawl", "--seed", "first.test", "--seed", "slow.test"}
				s := w.serve(flags...)
				s.await("first.test", stargazer.Up)
				s.until("the slow visit", func() bool { return w.visits("slow.test") > 0 })
				end(t, s)

				s = w.serve(append(flags, "--seed", "last.test")...)
				s.await("last.test", stargazer.Up)
				expect.Equal(t, "the title", s.server("first.test").Title, "First")
				expect.Equal(t, "visits to first.test", w.visits("first.test"), 1)
				expect.Equal(t, "visits to slow.test", w.visits("slow.test"), 1)
			})
		})
	}
}

func TestFlagsComeFromTheEnvironment(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	w.Handle("one.test", largeSite("One"))
	w.Handle("two.test", largeSite("Two"))
	w.env = append(w.env, "STARGAZER_CRAWL=true", "STARGAZER_SEED=one.test, two.test",
		"STARGAZER_CONTACT=removals@observatory.test", "STARGAZER_DATA_LICENSE=CC-BY-4.0")
	s := w.serve("--data-license", "CC0-1.0")
	s.await("one.test", stargazer.Up)
	s.await("two.test", stargazer.Up)
	expect.Contains(t, "the page", s.page("/stargazing"), "removals@observatory.test", "CC0-1.0")
}

func TestAFailedStartSaysWhyInOneLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	taken := strings.TrimPrefix(w.serve().url, "http://")
	for _, c := range []struct {
		flag, value string
		code        int
		words       []string
	}{
		{"--pace", "soon", 2, []string{"--pace", `"soon"`, "--help"}},
		{"--seeds", "two\nlines", 2, []string{"--seeds", "no such file"}},
		{"--listen", taken, 1, []string{"in use", "choose another --listen"}},
		{"--admin-listen", taken, 1, []string{"in use", "choose another --admin-listen"}},
		{"--database-url", "postgres://admin:hunter2@127.0.0.1:port/db", 1, []string{"postgres://USER:PASSWORD@HOST/DATABASE"}},
	} {
		// The geo file spares us the notice that locations are unknown.
		p := w.run(w.serveArgs("--geo", w.file("city.mmdb", cityFile(t)), c.flag, c.value)...)
		expect.Equal(t, c.flag+": the exit code", p.wait(), c.code)
		expect.Equal(t, c.flag+": lines", strings.Count(p.output(), "\n"), 1)
		expect.Contains(t, c.flag, p.stderr.String(), c.words...)
		lacks(t, c.flag, p.output(), "hunter2")
	}
}
