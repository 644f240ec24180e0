package lab

import (
	"math"
	"net/http"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// History is how far before its present a Fediverse has things happening.
const History = 365 * day

const day = 24 * time.Hour

// Fediverse is a few hundred made-up servers as a function of time: they start,
// grow, upgrade, fail, opt out and shut down. It never changes once made.
type Fediverse struct {
	start   time.Time // History before the present
	servers []*server // the seeds first
	byHost  map[stargazer.Host]*server
}

type server struct {
	host     stargazer.Host
	program  *program
	location stargazer.Location

	born   time.Time
	size   float64       // the accounts that it grows towards
	active float64       // the share of them that is active in a month
	posts  float64       // by each account
	lag    time.Duration // between a release and the upgrade
	peers  []*server

	before, after Site      // its settings on either side of changedAt
	changedAt     time.Time // when its incident happens; zero if it has none
	other         *server   // the one that it redirects to or mirrors

	flaky, vanishes, mirrors, inflates bool // incidents that are no setting of a Site
}

const (
	barIndexers  = "User-agent: indexer\nDisallow: /"
	barArchivers = "User-agent: archiver\nDisallow: /"
	barEveryone  = "User-agent: *\nDisallow: /"
	barPeerList  = "User-agent: *\nDisallow: " + stargazer.PeersPath
)

// incidents are the lasting changes that can happen to a server.
var incidents = []func(*server){
	func(s *server) { s.after.Robots = stargazer.OptOutRules },
	func(s *server) { s.after.Robots = barEveryone },
	func(s *server) { s.after.Robots = barIndexers },
	func(s *server) { s.after.Robots = barArchivers },
	func(s *server) { s.after.Robots = barPeerList },
	func(s *server) { s.after.Header = http.Header{"X-Robots-Tag": {"noindex, nofollow"}} },
	func(s *server) { s.after.Private = true },
	func(s *server) { s.after.RobotsStatus = http.StatusForbidden },
	func(s *server) { s.after.Front = BotWall },
	func(s *server) { s.flaky = true },
	func(s *server) { s.after.Status = http.StatusBadGateway },
	func(s *server) { s.after.Status = http.StatusGone },
	func(s *server) { s.vanishes = true },
	func(s *server) { s.after.RedirectTo = string(s.other.host) },
	func(s *server) { s.mirrors = true },
	func(s *server) { s.inflates = true }, // last, for generator.program
}

// Populate serves the fediverse, always as it stands by the lab's clock.
func (l *Lab) Populate(f *Fediverse) {
	for _, s := range f.byHost {
		l.change(string(s.host), func(h *host) {
			h.exists = s.exists
			h.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				f.site(s, l.clock.Now()).ServeHTTP(w, r)
			})
		})
	}
}

// Seeds are the largest servers. They are always up, and list every server as a peer.
func (f *Fediverse) Seeds() []stargazer.Host { return f.Hosts()[:len(seedSizes)] }

// Hosts lists every server that ever exists, but for those of a long tail.
func (f *Fediverse) Hosts() (hosts []stargazer.Host) {
	for _, s := range f.servers {
		hosts = append(hosts, s.host)
	}
	return hosts
}

// Site is how a host answers at t. It is false while the name is not in DNS.
func (f *Fediverse) Site(host stargazer.Host, t time.Time) (Site, bool) {
	s := f.byHost[host]
	if s == nil || !s.exists(t) {
		return Site{}, false
	}
	return f.site(s, t), true
}

// Location is a host's made-up place, since a loopback address has none.
func (f *Fediverse) Location(host stargazer.Host) stargazer.Location {
	if s := f.byHost[host]; s != nil {
		return s.location
	}
	return stargazer.Location{}
}

func (s *server) exists(t time.Time) bool {
	return !t.Before(s.born) && (!s.vanishes || t.Before(s.changedAt))
}

func (f *Fediverse) site(s *server, t time.Time) Site {
	if s.changedAt.IsZero() || t.Before(s.changedAt) {
		return f.grow(s, s.before, t)
	}
	site := f.grow(s, s.after, t)
	switch {
	case s.flaky && t.Sub(s.changedAt)/(7*day)%3 == 0: // one week in three
		site.Status = http.StatusServiceUnavailable
	case s.mirrors:
		site = f.site(s.other, t)
		site.OwnDomain = string(s.other.host)
	case s.inflates:
		site.MonthlyActive = stargazer.CountOf(3_000_000 + 7919*site.Accounts.N)
	}
	return site
}

// grow adds the server's version, counts and peers at t to its settings.
func (f *Fediverse) grow(s *server, site Site, t time.Time) Site {
	years := max(t.Sub(s.born), 0).Hours() / (365 * 24)
	accounts := math.Ceil(s.size * (1 - 0.8*math.Exp(-years/1.5)))
	season := 1 + 0.12*math.Sin(5*years)
	versions := strings.Fields(s.program.versions)
	release := int(t.Add(-s.lag).Sub(f.start) / (History / time.Duration(len(versions))))

	site.Version = versions[min(max(release, 0), len(versions)-1)]
	site.Accounts = stargazer.CountOf(int64(accounts))
	site.MonthlyActive = stargazer.CountOf(int64(math.Ceil(accounts * s.active * season)))
	site.Posts = stargazer.CountOf(int64(accounts * s.posts * years))
	site.HalfYearActive = stargazer.CountOf(min(site.Accounts.N, 2*site.MonthlyActive.N))
	if s.program.has(countsComments) {
		site.Comments = stargazer.CountOf(3 * site.Posts.N)
	}
	for _, peer := range s.peers {
		if !t.Before(peer.born) { // servers that have shut down stay listed, as in real peer lists
			site.Peers = append(site.Peers, string(peer.host))
		}
	}
	return site
}
