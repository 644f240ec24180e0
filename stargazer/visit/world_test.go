package visit

import (
	"io"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

const (
	host      = "a.test"
	userAgent = "Stargazer/test (+https://observatory.example/stargazing)"

	robotsPath = stargazer.RobotsPath
	wellKnown  = stargazer.WellKnownPath
	linked     = "/nodeinfo/2.0"
	v2         = stargazer.InstanceV2Path
	v1         = stargazer.InstanceV1Path
	peers      = stargazer.PeersPath

	nodeInfoJSON = `{"software":{"name":"Mastodon","version":"4.4.3"},"openRegistrations":true,
		"usage":{"users":{"total":500,"activeMonth":80},"localPosts":9000},"metadata":{"nodeName":"Node","nodeDescription":"CANARY"}}`
	v2JSON = `{"domain":"Accounts.test","title":"Harbour","version":"9.9","languages":["en","de"],
		"usage":{"users":{"active_month":7}},"contact":{"email":"CANARY@a.test"}}`
	v1JSON = `{"uri":"https://a.test","title":"Old harbour","version":"2.7.2 (compatible; Pleroma 2.6)","stats":{"user_count":3,"status_count":4}}`
)

var loopback = netip.MustParseAddr("127.0.0.1")

// routes change a plain server's answers, by path and query.
type routes map[string]http.HandlerFunc

func (r routes) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	plain := routes{wellKnown: linkTo("https://" + host + linked), linked: body(nodeInfoJSON), v2: body(v2JSON), v1: body(v1JSON), peers: body(`["b.test","c.test"]`)}
	for _, routes := range []routes{r, plain} {
		if handler := routes[request.RequestURI]; handler != nil {
			handler(w, request)
			return
		}
	}
	http.NotFound(w, request)
}

func body(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func with(name, value string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add(name, value)
		next(w, r)
	}
}

func redirect(to string) http.HandlerFunc { return with("Location", to, status(http.StatusFound)) }

func linkTo(href string) http.HandlerFunc {
	return body(`{"links":[{"rel":"http://nodeinfo.diaspora.software/ns/schema/2.0","href":"` + href + `"}]}`)
}

func cutOff(text string) http.HandlerFunc { return with("Content-Length", "100000", body(text)) }

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// world is a lab with a visitor for it.
type world struct {
	*lab.Lab
	t      testing.TB
	clock  *lab.Clock
	config Config
	plan   stargazer.Plan
}

func newWorld(t testing.TB, site http.Handler) *world {
	t.Helper()
	clock := lab.NewClock(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	l, err := lab.Start(clock)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	l.Handle(host, site)
	l.Handle("b.test", routes{})
	return &world{l, t, clock,
		Config{UserAgent: userAgent, Lab: l.Network(), LabPort: int(l.Port()), Resolver: l.Resolver(), RootCAs: l.RootCAs(), Clock: clock},
		stargazer.Plan{Host: host, Addresses: []netip.Addr{loopback}, ReadPeers: true}}
}

func (w *world) visitor() *Visitor {
	w.t.Helper()
	visitor, err := New(w.config)
	if err != nil {
		w.t.Fatal(err)
	}
	return visitor
}

// visit also hands the report's memory to the next visit.
func (w *world) visit() stargazer.Report {
	w.t.Helper()
	report := w.visitor().Visit(w.t.Context(), w.plan)
	w.plan.Memory = report.Memory
	return report
}

// expect visits, and checks the outcome and every request that the lab saw.
func (w *world) expect(outcome stargazer.Outcome, paths ...string) stargazer.Report {
	w.t.Helper()
	earlier := len(w.Requests())
	report := w.visit()
	var asked []string
	for _, request := range w.Requests()[earlier:] {
		asked = append(asked, strings.TrimPrefix(request.Host+request.Path, string(w.plan.Host)))
	}
	if report.Outcome != outcome || !slices.Equal(asked, paths) {
		w.t.Errorf("got %s after %q\nwant %s after %q\n%s %+v", report.Outcome, asked, outcome, paths, report.Reason, report.Steps)
	}
	if outcome != stargazer.Described && (report.Reason == "" || report.Description != stargazer.Description{} || report.OwnDomain != "") {
		w.t.Errorf("an undescribed server needs a reason and no description: %+v", report)
	}
	words := report.Reason
	for _, step := range report.Steps {
		words += step.Path + step.Note
	}
	if strings.Contains(words, "127.") || strings.Contains(words, ".test") || strings.Contains(words, "CANARY") {
		w.t.Errorf("the public words name an address, a host or a person: %s", words)
	}
	return report
}
