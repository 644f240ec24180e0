package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

const (
	namedHost     = "bars-us.test"
	closedHost    = "bars-all.test"
	unreadHost    = "robots-fails.test"
	shyHost       = "bars-peers.test"
	slowHost      = "crawl-delay.test"
	forgottenHost = "forgotten.test"
	leavingHost   = "leaving.test"
	outsideHost   = "outside.test"
	rebindingHost = "rebinds.test"
	twoFacedHost  = "inside-and-out.test"

	crawlDelay = time.Second
)

var healthyHosts = []string{"north.test", "south.test", "east.test", "west.test", shyHost, twoFacedHost}

var badCertificates = map[string]lab.Certificate{
	"certificate-expired.test": lab.Expired, "certificate-misnamed.test": lab.WrongName, "certificate-own.test": lab.SelfSigned,
}

var robotsFiles = map[string]string{
	namedHost:  stargazer.OptOutRules,
	closedHost: "User-agent: *\nDisallow: /",
	shyHost:    "User-agent: *\nDisallow: " + stargazer.PeersPath,
	slowHost:   fmt.Sprint("User-agent: *\nCrawl-delay: ", crawlDelay.Seconds()),
}

// A vice is how a server answers the paths with these beginnings.
type vice struct {
	paths  []string
	answer http.HandlerFunc
}

var vices = map[string]vice{
	unreadHost:    {[]string{stargazer.RobotsPath}, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }},
	"stalls.test": {[]string{stargazer.RobotsPath}, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	"drips.test":  {[]string{lab.NodeInfoPath}, drip},
	"loops.test":  {[]string{"/nodeinfo/"}, redirectForEver},
	"bombs.test":  {[]string{"/api/"}, sendBomb},
	"nests.test":  {[]string{"/api/"}, sendNests},
	"lures.test": {[]string{"/api/"}, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/users/"+lab.Canary, http.StatusFound)
	}},
}

func drip(w http.ResponseWriter, r *http.Request) {
	for (stargazer.SystemClock{}).Sleep(r.Context(), 100*time.Millisecond) == nil {
		_, _ = io.WriteString(w, " ")
		_ = http.NewResponseController(w).Flush()
	}
}

func redirectForEver(w http.ResponseWriter, r *http.Request) {
	last := r.URL.Path[len(r.URL.Path)-1] - '0'
	http.Redirect(w, r, fmt.Sprint("/nodeinfo/2.", (last+1)%10), http.StatusFound)
}

// bomb unpacks to a list that begins with 1 GiB of spaces.
var bomb = sync.OnceValue(func() []byte {
	pack := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, text)
		_ = w.Close()
		return packed.Bytes()
	}
	return append(pack("["), bytes.Repeat(pack(strings.Repeat(" ", 1<<20)), 1<<10)...)
})

func sendBomb(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Encoding", "gzip")
	_, _ = w.Write(bomb())
}

func sendNests(w http.ResponseWriter, r *http.Request) {
	level := `{"a":`
	if r.URL.Path == stargazer.PeersPath {
		level = "["
	}
	_, _ = io.WriteString(w, strings.Repeat(level, 800_000))
}

func soakHosts() []string {
	hosts := slices.Concat(healthyHosts, []string{forgottenHost, leavingHost, outsideHost, rebindingHost},
		slices.Collect(maps.Keys(robotsFiles)), slices.Collect(maps.Keys(vices)), slices.Collect(maps.Keys(badCertificates)))
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (s *soak) populate() {
	for _, host := range soakHosts() {
		site := largeSite(host, append(soakHosts(), "absent.test")...)
		site.Robots = robotsFiles[host]
		s.Handle(host, s.door.logging(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if slices.ContainsFunc(vices[host].paths, func(path string) bool { return strings.HasPrefix(r.URL.Path, path) }) {
				vices[host].answer(w, r)
				return
			}
			site.ServeHTTP(w, r)
		})))
		s.SetCertificate(host, badCertificates[host])
	}
	expect.NoError(s.t, s.SetAddress(outsideHost, outsideTheLab))
	expect.NoError(s.t, s.SetAddress(twoFacedHost, outsideTheLab, netip.MustParseAddr("127.0.0.1")))
	s.Rebind(rebindingHost, outsideTheLab)
}

func (s *soak) allVisited() bool {
	return s.door.visitedSince(time.Time{}, slices.DeleteFunc(soakHosts(), neverDialled)...)
}

func neverDialled(host string) bool {
	return host == forgottenHost || host == outsideHost || !slices.Contains(soakHosts(), host)
}
