package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.org/stargazer/stargazer"
)

// Canary marks the personal details in a Site's documents. It must never turn
// up in a database, a log or an answer.
const Canary = "CANARY"

const description = "Run by " + Canary + " and friends."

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
			Total          json.RawMessage `json:"total,omitempty"`
			ActiveMonth    json.RawMessage `json:"activeMonth,omitempty"`
			ActiveHalfYear json.RawMessage `json:"activeHalfyear,omitempty"`
		} `json:"users"`
		LocalPosts    json.RawMessage `json:"localPosts,omitempty"`
		LocalComments json.RawMessage `json:"localComments,omitempty"`
	} `json:"usage"`
	Metadata struct {
		NodeName        string  `json:"nodeName,omitempty"`
		NodeDescription string  `json:"nodeDescription"`
		Maintainer      contact `json:"maintainer"`
		Private         bool    `json:"private,omitempty"`
		Federation      struct {
			Enabled stargazer.Flag `json:"enabled"`
		} `json:"federation,omitzero"`
	} `json:"metadata"`
}

func (s Site) nodeInfo(domain string) nodeInfo {
	p := s.program()
	d := nodeInfo{Version: s.schema(), Protocols: strings.Fields(p.protocolNames()), OpenRegistrations: s.OpenRegistrations}
	d.Software.Name, d.Software.Version = s.Software, s.Version
	d.Usage.Users.Total, d.Usage.Users.ActiveMonth = p.number(s.Accounts), p.number(s.MonthlyActive)
	d.Usage.Users.ActiveHalfYear = p.number(s.HalfYearActive)
	d.Usage.LocalPosts, d.Usage.LocalComments = p.number(s.Posts), p.number(s.Comments)
	if p.has(federationFlag) || s.NoFederation {
		d.Metadata.Federation.Enabled = stargazer.FlagOf(!s.NoFederation)
	}
	d.Metadata.NodeName, d.Metadata.NodeDescription = s.Title, description
	d.Metadata.Maintainer, d.Metadata.Private = contactAt(domain), s.Private
	return d
}

// number writes a count as the program does. Nil leaves it out.
func (p *program) number(count stargazer.Count) json.RawMessage {
	switch {
	case count.Known && p.has(quotedNumbers):
		return fmt.Appendf(nil, `"%d"`, count.N)
	case count.Known:
		return fmt.Append(nil, count.N)
	case p.has(nullCounts):
		return json.RawMessage("null")
	}
	return nil
}

// instance holds what both versions of the instance API share.
type instance struct {
	Title       string   `json:"title"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	Languages   []string `json:"languages,omitempty"`
}

func (s Site) instance() instance {
	return instance{s.Title, fmt.Sprintf(cmp.Or(s.program().apiVersion, "%s"), s.Version), description, s.Languages}
}

type instanceV2 struct {
	instance
	Domain        string  `json:"domain"`
	Contact       contact `json:"contact"`
	Registrations struct {
		Enabled  stargazer.Flag `json:"enabled,omitzero"`
		Approval bool           `json:"approval_required"`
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
	d.Registrations.Approval = s.Approval
	return d
}

type instanceV1 struct {
	instance
	URI           string         `json:"uri"`
	Email         string         `json:"email"`
	Registrations stargazer.Flag `json:"registrations,omitzero"`
	Approval      bool           `json:"approval_required"`
	Stats         struct {
		Users    int64           `json:"user_count"`
		Statuses json.RawMessage `json:"status_count"`
		Domains  int             `json:"domain_count"`
	} `json:"stats"`
}

func (s Site) instanceV1(domain string) instanceV1 {
	d := instanceV1{instance: s.instance(), URI: domain, Email: contactAt(domain).Email, Registrations: s.OpenRegistrations, Approval: s.Approval}
	d.Stats.Users, d.Stats.Statuses, d.Stats.Domains = s.Accounts.N, s.program().number(stargazer.CountOf(s.Posts.N)), len(s.Peers)
	if s.program().has(uriIsURL) {
		d.URI = "https://" + domain
	}
	return d
}
