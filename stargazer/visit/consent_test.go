package visit

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestOnlyWordPressOwnNoIndexIsPassedOver(t *testing.T) {
	const link = `<https://a.test/wp-json/>; rel="https://api.w.org/"`
	for lines, want := range map[string]stargazer.Outcome{
		"noindex": stargazer.Described, "noindex|noai, noimageai": stargazer.Described,
		"none": stargazer.KeptOut, "noindex, nofollow": stargazer.KeptOut, "stargazer: noindex": stargazer.KeptOut,
		"noindex|noindex": stargazer.KeptOut, "noindex, noindex": stargazer.KeptOut, "noindex|none": stargazer.KeptOut,
	} {
		rest := func(answer http.HandlerFunc) http.HandlerFunc {
			for line := range strings.SplitSeq(lines, "|") {
				answer = with("X-Robots-Tag", line, answer)
			}
			return with("Link", link, answer)
		}
		expect.Equal(t, lines, newWorld(t, routes{wellKnown: rest(linkTo(linked)), linked: rest(body(nodeInfoJSON))}).visit().Outcome, want)
	}
}

func TestAWebPageEndsNoOptOut(t *testing.T) {
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		ends   bool
	}{
		"a bot wall":                 {body("<!doctype html>\n<title>One moment</title>"), false},
		"a wall that quotes us":      {body("<pre>\nUser-Agent: " + userAgent + "\n</pre>"), false},
		"a wall below a CDN's rules": {body("User-agent: *\nAllow: /\n<!doctype html>"), false},
		"an empty page":              {with("Content-Type", "text/html", body("")), false},
		"a wall in JSON":             {body(`{"challenge": true}`), false},
		"a wall with no body":        {status(http.StatusAccepted), false},
		"sent to the home page":      {redirect("/"), false},
		"an empty file":              {body(""), true},
		"comments and a sitemap":     {body("# Welcome\nSitemap: https://a.test/map.xml\n"), true},
		"a file that allows all":     {body("User-agent: *\nDisallow:\nstray words"), true},
		"no file":                    {status(http.StatusNotFound), true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, routes{robotsPath: c.answer})
			w.expect(stargazer.Described, wholeVisit...)
			w.plan.Wishes = stargazer.Wishes{NoHistory: true}
			expect.Equal(t, "no history", w.expect(stargazer.Described, wholeVisit...).NoHistory, !c.ends)
			if w.plan.Wishes.OptedOut = true; c.ends {
				w.expect(stargazer.Described, wholeVisit...)
			} else {
				w.expect(stargazer.KeptOut, robotsPath)
			}
		})
	}
}

func TestRetryAfterIsReported(t *testing.T) {
	const day = 24 * time.Hour
	for value, want := range map[string]time.Duration{
		"2592000": 30 * day, "Wed, 21 Jan 2026 00:00:00 GMT": 20 * day, "99999999999999999999": stargazer.MaxRetryAfter,
		"soon": 0, "-5": 0, "Mon, 01 Jan 2001 00:00:00 GMT": 0,
	} {
		busy := with("Date", "Thu, 01 Jan 2026 00:00:00 GMT", with("Retry-After", value, status(http.StatusTooManyRequests)))
		expect.Equal(t, value, newWorld(t, routes{robotsPath: busy}).expect(stargazer.RobotsUnread, robotsPath).RetryAfter, want)
	}
	resting := routes{v2: with("Retry-After", "86400", status(http.StatusServiceUnavailable))}
	expect.Equal(t, "after the description", newWorld(t, resting).expect(stargazer.Described, wholeVisit[:4]...).RetryAfter, day)
}

func TestARehearsalAgreesWithARealVisit(t *testing.T) {
	links := slices.Concat(nodeInfoPaths, forbiddenLinks, []string{
		"https://a.test//nodeinfo//2.0", "/journal/nodeinfo/2.0", "https://a.test/?rest_route=%2Fnodeinfo%2F2.0", "/nodeinfo/./2.0#top", wellKnown,
	})
	lines := []string{
		"User-agent: *", "User-agent: Stargazer", "User-agent: archiver", "User-agent: other", "", "Crawl-delay: 5", "Crawl-delay: 900",
		"Allow: /", "Disallow: /", "Disallow: /nodeinfo/", "Disallow: /api", "Disallow: /users", "Disallow: /*?", "Disallow: /*/nodeinfo/", "Allow: /.well-known",
	}
	w := newWorld(t, routes{})
	expect.Property(t, func(t *rapid.T) {
		text := "User-agent: *\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 6).Draw(t, "lines"), "\n")
		link := rapid.SampledFrom(links).Draw(t, "link")
		w.Handle(host, http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
			known := routes{robotsPath: body(text), wellKnown: linkTo(link), v2: status(404), v1: body(v1JSON), peers: body("[]")}
			if known[r.RequestURI] == nil || r.RequestURI == link {
				known[r.RequestURI] = body(nodeInfoJSON)
			}
			known.ServeHTTP(answer, r)
		}))
		earlier := len(w.Requests())
		w.plan.Memory = stargazer.Memory{}
		report := w.visit()
		var asked []string
		for _, request := range w.Requests()[earlier:] {
			asked = append(asked, request.Path)
		}
		got := Rehearse(t.Context(), []byte(text), link, true)
		if got.Outcome != report.Outcome || got.NoHistory != report.NoHistory || !slices.Equal(got.Read, asked) {
			t.Fatalf("the rehearsal gives %s after %q, the visit %s after %q", got.Outcome, got.Read, report.Outcome, asked)
		}
	})
}
