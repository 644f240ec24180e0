package lab

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"

	"example.org/stargazer/stargazer"
)

// Canary marks the personal details in a Site's documents. It must never turn
// up in a database, a log or an answer.
const Canary = "CANARY"

// NodeInfoPath is where a Site keeps its NodeInfo document.
const NodeInfoPath = "/nodeinfo/2.0"

const description = "Run by " + Canary + " and friends."

// Site is a plain fediverse server. Unknown counts and flags are left out of
// its documents. To change one that is being served, call Handle with a copy.
type Site struct {
	Software          string
	Version           string
	Title             string
	Accounts          stargazer.Count
	MonthlyActive     stargazer.Count
	Posts             stargazer.Count
	OpenRegistrations stargazer.Flag
	Private           bool // says so in NodeInfo

	InstanceAPI bool     // serves both versions
	Languages   []string // shown by the instance API
	OwnDomain   string   // likewise; by default, the host asked for
	Peers       []string // nil for no peer list

	Robots       string
	RobotsStatus int // by default 200, or 404 if Robots is empty

	Header     http.Header // added to every answer
	Status     int         // if set, the answer to every request
	RedirectTo string      // if set, every request is sent on to this host
}

// ServeHTTP answers the paths that a visit reads.
func (s Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	maps.Copy(w.Header(), s.Header.Clone())
	domain := cmp.Or(s.OwnDomain, hostOf(r))
	switch path := r.URL.Path; {
	case s.Status != 0:
		w.WriteHeader(s.Status)
	case s.RedirectTo != "":
		http.Redirect(w, r, "https://"+s.RedirectTo+r.URL.RequestURI(), http.StatusMovedPermanently)
	case path == stargazer.RobotsPath && (s.Robots != "" || s.RobotsStatus != 0):
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(cmp.Or(s.RobotsStatus, http.StatusOK))
		_, _ = io.WriteString(w, s.Robots)
	case path == stargazer.WellKnownPath:
		writeJSON(w, wellKnown{[]link{{"http://nodeinfo.diaspora.software/ns/schema/2.0", "https://" + hostOf(r) + NodeInfoPath}}})
	case path == NodeInfoPath:
		writeJSON(w, s.nodeInfo(domain))
	case path == stargazer.InstanceV2Path && s.InstanceAPI:
		writeJSON(w, s.instanceV2(domain))
	case path == stargazer.InstanceV1Path && s.InstanceAPI:
		writeJSON(w, s.instanceV1(domain))
	case path == stargazer.PeersPath && s.Peers != nil:
		writeJSON(w, s.Peers)
	default:
		http.NotFound(w, r)
	}
}

func writeJSON(w http.ResponseWriter, document any) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	_ = json.NewEncoder(w).Encode(document)
}

type wellKnown struct {
	Links []link `json:"links"`
}

type link struct {
	Rel  string `json:"rel"`
	Href string `json:"href"`
}

type contact struct {
	Email   string `json:"email"`
	Account struct {
		Username string `json:"username"`
		URL      string `json:"url"`
	} `json:"account"`
}

func contactAt(domain string) (c contact) {
	c.Email = Canary + "@" + domain
	c.Account.Username, c.Account.URL = Canary, "https://"+domain+"/@"+Canary
	return c
}

type nodeInfo struct {
	Version  string `json:"version"`
	Software struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"software"`
	Protocols         []string       `json:"protocols"`
	OpenRegistrations stargazer.Flag `json:"openRegistrations,omitzero"`
	Usage             struct {
		Users struct {
			Total       stargazer.Count `json:"total,omitzero"`
			ActiveMonth stargazer.Count `json:"activeMonth,omitzero"`
		} `json:"users"`
		LocalPosts stargazer.Count `json:"localPosts,omitzero"`
	} `json:"usage"`
	Metadata struct {
		NodeName        string  `json:"nodeName,omitempty"`
		NodeDescription string  `json:"nodeDescription"`
		Maintainer      contact `json:"maintainer"`
		Private         bool    `json:"private,omitempty"`
	} `json:"metadata"`
}

func (s Site) nodeInfo(domain string) nodeInfo {
	d := nodeInfo{Version: "2.0", Protocols: []string{"activitypub"}, OpenRegistrations: s.OpenRegistrations}
	d.Software.Name, d.Software.Version = s.Software, s.Version
	d.Usage.Users.Total, d.Usage.Users.ActiveMonth, d.Usage.LocalPosts = s.Accounts, s.MonthlyActive, s.Posts
	d.Metadata.NodeName, d.Metadata.NodeDescription = s.Title, description
	d.Metadata.Maintainer, d.Metadata.Private = contactAt(domain), s.Private
	return d
}

// instance holds what both versions of the instance API share.
type instance struct {
	Title       string   `json:"title"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	Languages   []string `json:"languages,omitempty"`
}

func (s Site) instance() instance { return instance{s.Title, s.Version, description, s.Languages} }

type instanceV2 struct {
	instance
	Domain        string  `json:"domain"`
	Contact       contact `json:"contact"`
	Registrations struct {
		Enabled stargazer.Flag `json:"enabled,omitzero"`
	} `json:"registrations"`
	Usage struct {
		Users struct {
			ActiveMonth int64 `json:"active_month"`
		} `json:"users"`
	} `json:"usage"`
}

// instanceV2 sends 0 for a hidden count, as real servers do; so does instanceV1.
func (s Site) instanceV2(domain string) instanceV2 {
	d := instanceV2{instance: s.instance(), Domain: domain, Contact: contactAt(domain)}
	d.Registrations.Enabled, d.Usage.Users.ActiveMonth = s.OpenRegistrations, s.MonthlyActive.N
	return d
}

type instanceV1 struct {
	instance
	URI           string         `json:"uri"`
	Email         string         `json:"email"`
	Registrations stargazer.Flag `json:"registrations,omitzero"`
	Stats         struct {
		Users    int64 `json:"user_count"`
		Statuses int64 `json:"status_count"`
		Domains  int   `json:"domain_count"`
	} `json:"stats"`
}

func (s Site) instanceV1(domain string) instanceV1 {
	d := instanceV1{instance: s.instance(), URI: domain, Email: contactAt(domain).Email, Registrations: s.OpenRegistrations}
	d.Stats.Users, d.Stats.Statuses, d.Stats.Domains = s.Accounts.N, s.Posts.N, len(s.Peers)
	return d
}
