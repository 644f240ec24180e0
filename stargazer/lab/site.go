package lab

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
)

// NodeInfoPath is where Mastodon keeps its NodeInfo document, as does a Site
// whose software the lab does not know.
const NodeInfoPath = "/nodeinfo/2.0"

// Site is a fediverse server. If Software names one of the lab's programs, it
// answers as that program does: with its robots.txt, paths and headers, and
// with only the counts that it reports. Any other name gives a plain server
// with no robots.txt. To change a Site that is being served, call Handle with a copy.
type Site struct {
	Software          string
	Version           string
	Title             string
	Accounts          stargazer.Count
	MonthlyActive     stargazer.Count
	HalfYearActive    stargazer.Count
	Posts             stargazer.Count
	Comments          stargazer.Count
	OpenRegistrations stargazer.Flag
	Approval          bool // shown by the instance API
	Private           bool // NodeInfo says that the server is private
	NoFederation      bool // NodeInfo says that federation is off

	Folder      string // that it is installed in, such as "/journal"
	NodeInfoAt  string // a path under Folder, with any query; by default the program's
	NoNodeInfo  bool   // as on a WordPress that discourages search engines
	ServesStats bool   // GoToSocial's setting that lets crawlers read NodeInfo

	InstanceAPI bool     // serves both versions, even if the program has neither
	Languages   []string // shown by the instance API
	OwnDomain   string   // shown by the instance API; by default, the host asked for
	Peers       []string // nil for no peer list

	Robots       string // the operator's own file, in place of the program's
	RobotsStatus int    // by default 200, or 404 if there is no file

	Front      Front       // by default whatever the program ships behind
	Header     http.Header // added to every answer
	Status     int         // if set, the answer to every request
	RedirectTo string      // if set, every request is sent on to this host
}

// ServeHTTP answers the paths that a visit reads.
func (s Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	maps.Copy(w.Header(), s.Header.Clone())
	switch {
	case s.Status != 0:
		w.WriteHeader(s.Status)
	case s.RedirectTo != "":
		http.Redirect(w, r, "https://"+s.RedirectTo+r.URL.RequestURI(), http.StatusMovedPermanently)
	default:
		s = s.withDefaults()
		s.Front.serve(w, r, s)
	}
}

func (s Site) program() *program {
	at := slices.IndexFunc(programs, func(p *program) bool { return strings.EqualFold(p.name, s.Software) })
	switch {
	case at < 0:
		return plain
	case s.ServesStats:
		return cmp.Or(programs[at].servingStats, programs[at])
	}
	return programs[at]
}

// withDefaults fills in the program's defaults, and removes what it does not report.
// NodeInfoAt then includes Folder, and is empty if there is no NodeInfo.
func (s Site) withDefaults() Site {
	p := s.program()
	s.Software, s.Front = cmp.Or(p.name, s.Software), cmp.Or(s.Front, p.front)
	if s.RobotsStatus == 0 {
		s.Robots = cmp.Or(s.Robots, p.robots)
	}
	s.NodeInfoAt = s.Folder + cmp.Or(s.NodeInfoAt, p.nodeInfoAt)
	if s.NodeInfoAt == s.Folder || s.NoNodeInfo {
		s.NodeInfoAt = ""
	}
	if p.has(oneAccount) {
		s.Accounts, s.MonthlyActive, s.HalfYearActive = stargazer.CountOf(1), stargazer.CountOf(1), stargazer.CountOf(1)
	}
	if p.has(noActive) {
		s.MonthlyActive, s.HalfYearActive = stargazer.Count{}, stargazer.Count{}
	}
	if p.has(noPosts) {
		s.Posts = stargazer.Count{}
	}
	if p.has(noTitle) {
		s.Title = ""
	}
	return s
}

var (
	schemaInPath = regexp.MustCompile(`2\.\d`)
	restRoot     = regexp.MustCompile(`^.*(?:/wp-json|rest_route=)/`)
)

func (s Site) schema() string {
	return cmp.Or(schemaInPath.FindString(s.NodeInfoAt), s.program().schema, "2.0")
}

// serve answers as the program itself, with nothing in front of it.
func (s Site) serve(w http.ResponseWriter, r *http.Request) {
	p, at := s.program(), s.NodeInfoAt
	origin, domain := "https://"+hostOf(r), cmp.Or(s.OwnDomain, hostOf(r))
	send := func(document any) {
		for _, tag := range p.robotsTags {
			w.Header().Add("X-Robots-Tag", tag)
		}
		if p.has(restLink) {
			w.Header().Add("Link", "<"+origin+restRoot.FindString(at)+`>; rel="https://api.w.org/"`)
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_ = json.NewEncoder(w).Encode(document)
	}
	switch path := r.URL.Path; {
	case path == stargazer.RobotsPath && (s.Robots != "" || s.RobotsStatus != 0):
		writeRobots(w, cmp.Or(s.RobotsStatus, http.StatusOK), s.Robots)
	case path == stargazer.WellKnownPath && at != "":
		send(wellKnown{[]link{{"http://nodeinfo.diaspora.software/ns/schema/" + s.schema(), origin + at}}})
	case path == at, r.URL.RequestURI() == at:
		send(s.nodeInfo(domain))
	case path == stargazer.InstanceV2Path && (s.InstanceAPI || p.has(apiV2)):
		send(s.instanceV2(domain))
	case path == stargazer.InstanceV1Path && (s.InstanceAPI || p.has(apiV1)):
		send(s.instanceV1(domain))
	case path == stargazer.PeersPath && s.Peers != nil:
		send(s.Peers)
	case strings.HasPrefix(path, "/api/") && p.apiRefusal != 0:
		w.WriteHeader(p.apiRefusal)
	default:
		http.NotFound(w, r)
	}
}

func writeRobots(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text)
}
