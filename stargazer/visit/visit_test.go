package visit

import (
	"context"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/robots"
)

var wholeVisit = []string{robotsPath, wellKnown, linked, v2, peers}

func TestPlainVisit(t *testing.T) {
	w := newWorld(t, routes{robotsPath: with("Set-Cookie", "id=1", body("")), linked: with("X-Place", "DE", body(nodeInfoJSON))})
	t.Setenv("HTTPS_PROXY", "http://"+netip.AddrPortFrom(loopback, w.Port()).String())
	w.config.Locate = func(address netip.Addr, header http.Header) stargazer.Location {
		expect.Equal(t, "address", address, loopback)
		return stargazer.Location{Country: header.Get("X-Place")}
	}
	arrivals := 0
	w.plan.Arrived = func() { arrivals++ }

	want := stargazer.Report{
		Host: host, Outcome: stargazer.Described, OwnDomain: "accounts.test", Peers: []stargazer.Host{"b.test", "c.test"},
		Location: stargazer.Location{Country: "DE"},
		Description: stargazer.Description{
			Software: "mastodon", Version: "4.4.3", Title: "Harbour", Languages: "en de", OpenRegistrations: stargazer.FlagOf(true),
			Accounts: stargazer.CountOf(500), MonthlyActive: stargazer.CountOf(80), Posts: stargazer.CountOf(9000), PeerCount: stargazer.CountOf(2),
		},
	}
	for _, path := range wholeVisit {
		want.Steps = append(want.Steps, stargazer.Step{Path: path, Status: 200})
	}
	expect.Equal(t, "report", cmp.Diff(want, w.expect(stargazer.Described, wholeVisit...)), "")
	expect.Equal(t, "arrivals", arrivals, 1)
	expect.Equal(t, "DNS queries", len(w.Queries()), 0)
	for _, request := range w.Requests() {
		expect.Equal(t, "method", request.Method, "GET")
		expect.Equal(t, "User-Agent", request.Header.Get("User-Agent"), userAgent)
		expect.Equal(t, "headers", strings.Join(slices.Sorted(maps.Keys(request.Header)), " "), "Accept Accept-Encoding Connection User-Agent")
	}

	w.plan.ReadPeers = false
	w.expect(stargazer.Described, wholeVisit[:4]...)
}

func TestOutcomesAndRequests(t *testing.T) {
	type paths = []string
	withV1 := paths{robotsPath, wellKnown, linked, v2, v1, peers}
	for name, c := range map[string]struct {
		site    routes
		outcome stargazer.Outcome
		asked   paths
	}{
		"named group bars all":        {routes{robotsPath: body(stargazer.OptOutRules)}, stargazer.KeptOutByName, wholeVisit[:1]},
		"named group bars the link":   {routes{robotsPath: body("User-agent: stargazer\nDisallow: /nodeinfo")}, stargazer.KeptOutByName, wholeVisit[:2]},
		"star bars all":               {routes{robotsPath: body("User-agent: *\nDisallow: /")}, stargazer.KeptOut, wholeVisit[:1]},
		"indexer bars the link":       {routes{robotsPath: body("User-agent: *\nAllow: /nodeinfo/2\nUser-agent: indexer\nDisallow: /nodeinfo")}, stargazer.KeptOut, wholeVisit[:2]},
		"named group lifts the rest":  {routes{robotsPath: body("User-agent: *\nUser-agent: indexer\nDisallow: /\nUser-agent: Stargazer\nAllow: /")}, stargazer.Described, wholeVisit},
		"API barred":                  {routes{robotsPath: body("User-agent: *\nDisallow: /api")}, stargazer.Described, wholeVisit[:3]},
		"v2 barred":                   {routes{robotsPath: body("User-agent: *\nDisallow: /api/v2")}, stargazer.Described, paths{robotsPath, wellKnown, linked, v1, peers}},
		"redirect to a barred path":   {routes{robotsPath: body("User-agent: *\nDisallow: /api/nodeinfo"), linked: redirect("/api/nodeinfo")}, stargazer.KeptOut, wholeVisit[:3]},
		"doubled slash is barred too": {routes{robotsPath: body("User-agent: *\nDisallow: /nodeinfo"), wellKnown: linkTo("https://a.test//nodeinfo/2.0")}, stargazer.KeptOut, wholeVisit[:2]},
		"Crawl-delay over the limit":  {routes{robotsPath: body("User-agent: *\nCrawl-delay: 601")}, stargazer.KeptOut, wholeVisit[:1]},
		"noindex on NodeInfo":         {routes{linked: with("X-Robots-Tag", "noai", with("X-Robots-Tag", "nofollow, NoIndex", body(nodeInfoJSON)))}, stargazer.KeptOut, wholeVisit[:3]},
		"noindex on the well-known":   {routes{wellKnown: with("X-Robots-Tag", "noindex", linkTo(linked))}, stargazer.KeptOut, wholeVisit[:2]},
		"noindex on the API":          {routes{v2: with("X-Robots-Tag", "noindex", body(v2JSON))}, stargazer.Described, wholeVisit},
		"federation off":              {routes{linked: body(`{"software":{"name":"nodebb"},"metadata":{"federation":{"enabled":false}}}`)}, stargazer.KeptOut, wholeVisit[:3]},
		"federation on":               {routes{linked: body(`{"software":{"name":"nodebb"},"metadata":{"federation":{"enabled":true}}}`)}, stargazer.Described, wholeVisit},
		"federation unsaid":           {routes{linked: body(`{"software":{"name":"pleroma"},"metadata":{"federation":{"enabled":null}}}`)}, stargazer.Described, wholeVisit},
		"private in NodeInfo":         {routes{linked: body(`{"software":{"name":"a"},"metadata":{"private":true}}`)}, stargazer.KeptOut, wholeVisit[:3]},
		"limited federation":          {routes{v2: body(`{"domain":"a.test","configuration":{"limited_federation":true}}`)}, stargazer.KeptOut, wholeVisit[:4]},

		"robots.txt 400":         {routes{robotsPath: status(400)}, stargazer.Described, wholeVisit},
		"NodeInfo 410":           {routes{linked: status(410)}, stargazer.Ended, wholeVisit[:3]},
		"well-known 410":         {routes{wellKnown: status(410)}, stargazer.Ended, wholeVisit[:2]},
		"both instance APIs 410": {routes{v2: status(410), v1: status(410)}, stargazer.Ended, []string{robotsPath, wellKnown, linked, v2, v1}},
		"one instance API 410":   {routes{v2: status(410), v1: status(404)}, stargazer.Described, []string{robotsPath, wellKnown, linked, v2, v1, peers}},
		"peer list 410":          {routes{peers: status(410)}, stargazer.Described, wholeVisit},
		"WordPress without pretty links": {routes{wellKnown: redirect("/index.php?rest_route=/nodeinfo/discovery"), "/index.php?rest_route=/nodeinfo/discovery": linkTo(linked)},
			stargazer.Described, []string{robotsPath, wellKnown, "/index.php?rest_route=/nodeinfo/discovery", linked, v2, peers}},
		"robots.txt 410":              {routes{robotsPath: status(410)}, stargazer.Ended, wholeVisit[:1]},
		"robots.txt 429":              {routes{robotsPath: status(429)}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt 503":              {routes{robotsPath: status(503)}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt cut off":          {routes{robotsPath: cutOff("User-agent: *\n")}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt unanswered":       {routes{robotsPath: hangUp}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt oddly encoded":    {routes{robotsPath: with("Content-Encoding", "br", body("x"))}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt with huge header": {routes{robotsPath: with("X-Big", strings.Repeat("x", maxHeaderBytes), body(""))}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt moved":            {routes{robotsPath: redirect("/static/robots.txt"), "/static/robots.txt": body(stargazer.OptOutRules)}, stargazer.KeptOutByName, paths{robotsPath, "/static/robots.txt"}},
		"robots.txt to the home page": {routes{robotsPath: redirect("/")}, stargazer.Described, wholeVisit},
		"robots.txt to a login page":  {routes{robotsPath: redirect("/auth/sign_in")}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt to itself":        {routes{robotsPath: redirect("http://a.test/robots.txt")}, stargazer.RobotsUnread, wholeVisit[:1]},
		"robots.txt after early hints": {routes{robotsPath: func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusEarlyHints)
			body(stargazer.OptOutRules)(w, r)
		}}, stargazer.KeptOutByName, wholeVisit[:1]},

		"NodeInfo at the well-known":  {routes{wellKnown: body(nodeInfoJSON)}, stargazer.Described, paths{robotsPath, wellKnown, v2, peers}},
		"well-known 500":              {routes{wellKnown: status(500)}, stargazer.Failed, wholeVisit[:2]},
		"NodeInfo 429":                {routes{linked: status(429)}, stargazer.Failed, wholeVisit[:3]},
		"NodeInfo is not asked again": {routes{linked: hangUp}, stargazer.Failed, wholeVisit[:3]},
		"v2 missing":                  {routes{v2: status(404)}, stargazer.Described, withV1},
		"API refused":                 {routes{v2: status(401), v1: status(401), peers: status(401)}, stargazer.Described, withV1},
		"API broken":                  {routes{v2: hangUp, v1: status(500), peers: hangUp}, stargazer.Described, withV1},
		"v2 429":                      {routes{v2: status(429)}, stargazer.Described, wholeVisit[:4]},
		"a web site":                  {routes{wellKnown: body("<html>"), v2: body("<html>"), v1: body("{}")}, stargazer.NotAServer, paths{robotsPath, wellKnown, v2, v1}},
		"no NodeInfo, API broken":     {routes{wellKnown: status(404), v2: status(502), v1: status(404)}, stargazer.Failed, paths{robotsPath, wellKnown, v2, v1}},
	} {
		t.Run(name, func(t *testing.T) { newWorld(t, c.site).expect(c.outcome, c.asked...) })
	}
}

func TestInstanceCountsOnlyWithoutNodeInfo(t *testing.T) {
	for name, c := range map[string]struct {
		site   routes
		counts bool
	}{
		"well-known missing":    {routes{wellKnown: status(404)}, true},
		"no links":              {routes{wellKnown: body(`{"links":[]}`)}, true},
		"well-known refused":    {routes{wellKnown: status(403)}, false},
		"link leads nowhere":    {routes{linked: status(404)}, false},
		"link is not followed":  {routes{wellKnown: linkTo("/users/CANARY")}, false},
		"NodeInfo is nonsense":  {routes{linked: body("{")}, false},
		"NodeInfo hides counts": {routes{linked: body(`{"software":{"name":"friendica"},"usage":{"users":{}}}`)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c.site[v2] = status(404)
			got := newWorld(t, c.site).visit().Description
			expect.Equal(t, "title", got.Title, "Old harbour")
			expect.Equal(t, "accounts known", got.Accounts.Known, c.counts)
			expect.Equal(t, "posts known", got.Posts.Known, c.counts)
		})
	}
}

func TestBarredPathIsRemembered(t *testing.T) {
	barring := routes{robotsPath: body("User-agent: Stargazer\nDisallow: /nodeinfo/")}
	w := newWorld(t, barring)
	for _, asked := range [][]string{wholeVisit[:2], wholeVisit[:1]} {
		steps := w.expect(stargazer.KeptOutByName, asked...).Steps
		expect.Equal(t, "last step", steps[len(steps)-1], stargazer.Step{Path: linked, Note: string(errBarred)})
	}
	w.Handle(host, routes{robotsPath: status(503)})
	w.expect(stargazer.RobotsUnread, robotsPath)
	w.Handle(host, barring)
	w.expect(stargazer.KeptOutByName, robotsPath)
	w.Handle(host, routes{})
	expect.Equal(t, "memory", w.expect(stargazer.Described, wholeVisit...).Memory, stargazer.Memory{})
}

func TestRobotsRefusedTwiceRunning(t *testing.T) {
	w := newWorld(t, routes{})
	for _, c := range []struct {
		answer  http.HandlerFunc
		outcome stargazer.Outcome
	}{
		{status(403), stargazer.RobotsUnread}, {status(503), stargazer.RobotsUnread}, {status(401), stargazer.RobotsUnread},
		{status(403), stargazer.KeptOut}, {hangUp, stargazer.RobotsUnread}, {status(403), stargazer.KeptOut},
	} {
		w.Handle(host, routes{robotsPath: c.answer})
		w.expect(c.outcome, robotsPath)
	}
}

func TestArchiverGroupAsksForNoHistory(t *testing.T) {
	for path, want := range map[string]bool{"/": true, linked: true, wellKnown: true, "/api": false} {
		w := newWorld(t, routes{robotsPath: body("User-agent: archiver\nDisallow: " + path)})
		expect.Equal(t, path, w.expect(stargazer.Described, wholeVisit...).NoHistory, want)
	}
}

func TestCrawlDelayComesBetweenAllRequests(t *testing.T) {
	w := newWorld(t, routes{robotsPath: body("User-agent: *\nCrawl-delay: 600"), v2: redirect(v1)})
	start := w.clock.Now()
	w.expect(stargazer.Described, robotsPath, wellKnown, linked, v2, v1, peers)
	for i, request := range w.Requests() {
		expect.Equal(t, request.Path, request.Time.Sub(start), time.Duration(i)*stargazer.MaxCrawlDelay)
	}
}

func TestWantedIsAskedAfterEachWait(t *testing.T) {
	for requests := range wholeVisit {
		w := newWorld(t, routes{robotsPath: body("User-agent: *\nCrawl-delay: 60")})
		removal := w.clock.Now().Add(time.Duration(requests) * time.Minute)
		w.plan.Wanted = func(context.Context) bool { return w.clock.Now().Before(removal) }
		w.expect(stargazer.Interrupted, wholeVisit[:requests]...)
	}
}

func TestCancellingInterruptsARequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w := newWorld(t, routes{v2: func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}})
	expect.Equal(t, "outcome", w.visitor().Visit(ctx, w.plan).Outcome, stargazer.Interrupted)
	expect.Equal(t, "requests", len(w.Requests()), 4)
}

func TestPanicIsAFailedVisit(t *testing.T) {
	w := newWorld(t, routes{})
	w.config.Locate = func(netip.Addr, http.Header) stargazer.Location { panic("CANARY") }
	w.expect(stargazer.Failed, wholeVisit[:3]...)
}

func TestConcurrentVisits(t *testing.T) {
	w := newWorld(t, routes{})
	visitor := w.visitor()
	var visits sync.WaitGroup
	for range 8 {
		visits.Go(func() { expect.Equal(t, "steps", len(visitor.Visit(t.Context(), w.plan).Steps), len(wholeVisit)) })
	}
	visits.Wait()
}

func TestNoIndexHeader(t *testing.T) {
	for line, want := range map[string]bool{
		"noindex": true, "NONE": true, "noindex nofollow": true, "Stargazer: noindex": true, "max-snippet: 0, noindex": true,
		"otherbot: nofollow, stargazer: nofollow, noindex": true, "unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex": true,
		"nofollow, noarchive": false, "noai, noimageai": false, "otherbot: nofollow, noindex": false, "max-image-preview: none": false,
	} {
		expect.Equal(t, line, robots.NoIndex(http.Header{"X-Robots-Tag": {line}}), want)
	}
}
