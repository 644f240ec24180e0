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

// Fediverse is a few hundred made-up servers as a function of time: they are
// born, grow, upgrade, fail, opt out and die. It never changes once made.
type Fediverse struct {
	start   time.Time // History before the present
	servers []*server // the giants first
	byHost  map[stargazer.Host]*server
}

// fate is what becomes of a server at its turning point.
type fate int

const (
	thrives fate = iota
	optsOutByName
	barsAllCrawlers
	barsIndexers
	barsArchivers
	barsPeerList
	sendsNoIndex
	turnsPrivate
	refusesRobots
	raisesBotWall
	falters // down one week in three
	breaks
	closes // with 410
	vanishes
	redirects
	mirrors
	inflates
)

type server struct {
	host     stargazer.Host
	title    string
	program  *program
	setup    Site // how its operator installed the program
	region   *region
	location stargazer.Location
	open     bool

	born   time.Time
	size   float64       // the accounts that it grows towards
	active float64       // the share of them that is active in a month
	posts  float64       // by each account
	lag    time.Duration // between a release and the upgrade
	peers  []*server

	fate  fate
	turns time.Time
	other *server // the one that it redirects to or mirrors
}

// Populate serves the fediverse, always as it stands by the lab's clock.
func (l *Lab) Populate(f *Fediverse) {
	for _, s := range f.servers {
		l.change(string(s.host), func(h *host) {
			h.exists = s.exists
			h.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				f.site(s, l.clock.Now()).ServeHTTP(w, r)
			})
		})
	}
}

// Seeds are the giants. They are always up, and their peer lists name every
// server.
func (f *Fediverse) Seeds() []stargazer.Host { return f.Hosts()[:len(giants)] }

// Hosts lists every server that ever exists.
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

// Location is a host's made-up place. On loopback, addresses say nothing.
func (f *Fediverse) Location(host stargazer.Host) stargazer.Location {
	if s := f.byHost[host]; s != nil {
		return s.location
	}
	return stargazer.Location{}
}

func (s *server) exists(t time.Time) bool {
	return !t.Before(s.born) && (s.fate != vanishes || t.Before(s.turns))
}

func (f *Fediverse) site(s *server, t time.Time) Site {
	site := f.thriving(s, t)
	if t.Before(s.turns) {
		return site
	}
	switch s.fate {
	case optsOutByName:
		site.Robots = stargazer.OptOutRules
	case barsAllCrawlers:
		site.Robots = "User-agent: *\nDisallow: /"
	case barsIndexers:
		site.Robots = "User-agent: indexer\nDisallow: /"
	case barsArchivers:
		site.Robots = "User-agent: archiver\nDisallow: /"
	case barsPeerList:
		site.Robots = "User-agent: *\nDisallow: " + stargazer.PeersPath
	case sendsNoIndex:
		site.Header = http.Header{"X-Robots-Tag": {"noindex, nofollow"}}
	case turnsPrivate:
		site.Private = true
	case refusesRobots:
		site.RobotsStatus = http.StatusForbidden
	case raisesBotWall:
		site.Front = BotWall
	case falters:
		if t.Sub(s.turns)/(7*day)%3 == 0 {
			site.Status = http.StatusServiceUnavailable
		}
	case breaks:
		site.Status = http.StatusBadGateway
	case closes:
		site.Status = http.StatusGone
	case redirects:
		site.RedirectTo = string(s.other.host)
	case mirrors:
		site = f.thriving(s.other, t)
		site.OwnDomain = string(s.other.host)
	case inflates:
		site.MonthlyActive = stargazer.CountOf(3_000_000 + 7919*site.Accounts.N)
	}
	return site
}

// thriving is the server at t, had nothing befallen it.
func (f *Fediverse) thriving(s *server, t time.Time) Site {
	years := max(t.Sub(s.born), 0).Hours() / (365 * 24)
	accounts := math.Ceil(s.size * (1 - 0.8*math.Exp(-years/1.5)))
	season := 1 + 0.12*math.Sin(5*years)
	versions := strings.Fields(s.program.versions)
	release := int(t.Add(-s.lag).Sub(f.start) / (History / time.Duration(len(versions))))

	site := s.setup
	site.Software = strings.ToLower(s.program.name)
	site.Version = versions[min(max(release, 0), len(versions)-1)]
	site.Title, site.Languages = s.title, []string{s.region.language}
	site.Accounts = stargazer.CountOf(int64(accounts))
	site.MonthlyActive = stargazer.CountOf(int64(math.Ceil(accounts * s.active * season)))
	site.Posts = stargazer.CountOf(int64(accounts * s.posts * years))
	site.OpenRegistrations = stargazer.FlagOf(s.open)
	for _, peer := range s.peers {
		if !t.Before(peer.born) { // the dead stay listed, as on real servers
			site.Peers = append(site.Peers, string(peer.host))
		}
	}
	return site
}
