package web

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	usualLimit = 100
	maxLimit   = 500
)

type serverJSON struct {
	Host              stargazer.Host       `json:"host"`
	Status            stargazer.Status     `json:"status"`
	Software          *string              `json:"software"`
	Version           *string              `json:"version"`
	Title             *string              `json:"title"`
	Languages         []string             `json:"languages"`
	Accounts          stargazer.Count      `json:"accounts"`
	MonthlyActive     stargazer.Count      `json:"monthly_active"`
	Posts             stargazer.Count      `json:"posts"`
	OpenRegistrations stargazer.Flag       `json:"open_registrations"`
	Location          locationJSON         `json:"location"`
	PeerCount         stargazer.Count      `json:"peer_count"`
	AliasOf           *stargazer.Host      `json:"alias_of"`
	Suspect           bool                 `json:"suspect"`
	SuspectReason     *stargazer.Suspicion `json:"suspect_reason"`
	FirstSeen         *string              `json:"first_seen"`
	DescribedAt       *string              `json:"described_at"`
	LastVisit         *string              `json:"last_visit"`
}

type locationJSON struct {
	Country *string `json:"country"`
	City    *string `json:"city"`
	ASN     *uint32 `json:"asn"`
	Network *string `json:"network"`
	CDN     *string `json:"cdn"`
}

func serverJSONOf(s stargazer.Server) serverJSON {
	var languages []string
	if s.Languages != "" {
		languages = strings.Fields(s.Languages)
	}
	at := s.Location
	return serverJSON{
		Host: s.Host, Status: s.Status,
		Software: orNull(s.Software), Version: orNull(s.Version), Title: orNull(s.Title), Languages: languages,
		Accounts: s.Accounts, MonthlyActive: s.MonthlyActive, Posts: s.Posts, OpenRegistrations: s.OpenRegistrations,
		Location:  locationJSON{orNull(at.Country), orNull(at.City), orNull(at.ASN), orNull(at.Network), orNull(at.CDN)},
		PeerCount: s.PeerCount, AliasOf: orNull(s.AliasOf), Suspect: s.Suspect(), SuspectReason: orNull(s.Suspicion),
		FirstSeen: timeOrNull(s.FirstSeen), DescribedAt: timeOrNull(s.DescribedAt), LastVisit: timeOrNull(s.LastVisit),
	}
}

type serverListJSON struct {
	Servers []serverJSON    `json:"servers"`
	Next    *stargazer.Host `json:"next"`
	provenance
}

func (s *Site) listServers(w http.ResponseWriter, r *http.Request) error {
	p := paramsOf(r)
	filter, at, limit, after := p.filter(s.config.Names), p.at(), p.number("limit", usualLimit, maxLimit), p.cursor(s.config.Names)
	if err := p.check(); err != nil {
		return err
	}
	census, err := s.censuses.at(r.Context(), at)
	if err != nil {
		return err
	}
	if filter.named, err = s.serverNamed(r.Context(), filter.named, at); err != nil {
		return err
	}
	found, more := census.find(filter, after, limit)
	answer := serverListJSON{Servers: make([]serverJSON, len(found)), provenance: s.provenance()}
	for i, server := range found {
		answer.Servers[i] = serverJSONOf(server)
	}
	if more {
		answer.Next = &found[len(found)-1].Host
	}
	return writeTagged(w, r, answer)
}

type oneServerJSON struct {
	serverJSON
	provenance
}

type optedOutJSON struct {
	Host   stargazer.Host   `json:"host"`
	Status stargazer.Status `json:"status"`
}

func (s *Site) oneServer(w http.ResponseWriter, r *http.Request) error {
	server, _, err := s.askedServer(r)
	switch {
	case err != nil:
		return err
	case server.Status == stargazer.OptedOut:
		return writeTagged(w, r, optedOutJSON{server.Host, server.Status})
	}
	return writeTagged(w, r, oneServerJSON{serverJSONOf(server), s.provenance()})
}

// askedServer returns the route's server as it stood at the time asked for.
func (s *Site) askedServer(r *http.Request) (server stargazer.Server, at time.Time, err error) {
	host, err := s.hostInPath(r)
	if err != nil {
		return server, at, err
	}
	p := paramsOf(r)
	at = p.at()
	if err := p.check(); err != nil {
		return server, at, err
	}
	if server, err = s.config.Store.Server(r.Context(), host, at); errors.Is(err, store.ErrNotFound) {
		err = s.whyUnlisted(r.Context(), host, at)
	}
	return server, at, err
}

// whyUnlisted never says whether a name waits in the queue: that would publish
// other servers' peer lists.
func (s *Site) whyUnlisted(ctx context.Context, host stargazer.Host, at time.Time) error {
	if !at.IsZero() {
		return notFound("this name was not listed at that time")
	}
	if server, err := s.config.Store.ServerOfDomain(ctx, host); err != nil {
		return err
	} else if server != "" {
		return notFound("this name is not listed, but the server " + string(server) + " gives it as the domain of its accounts")
	}
	visit, err := s.config.Store.LastVisit(ctx, host)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return notFound("this name has not been visited")
	case err != nil:
		return err
	case visit.Outcome == stargazer.Described:
		return notFound("this name serves the description of another, which is not listed")
	}
	reason := "this name is not described; the last visit ended with: " + outcomeWords[visit.Outcome]
	if visit.Reason != "" {
		reason += " (" + visit.Reason + ")"
	}
	return notFound(reason)
}
