package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/web/internal/request"
)

const (
	usualLimit = 100
	maxLimit   = 500
)

// listEndJSON is what follows the servers in a list.
type listEndJSON struct {
	Next *string `json:"next"`
	Provenance
}

// Servers answers with one page of the servers that match a filter.
func (a *API) Servers(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	filter, order, at, limit := p.Filter(a.config.Names), p.Order(census.ByHost), p.At(), p.Number("limit", usualLimit, maxLimit)
	after := p.Cursor(a.config.Names, order)
	if err := p.Check(); err != nil {
		return err
	}
	listed, err := a.config.Census.At(r.Context(), at)
	if err != nil {
		return err
	}
	if filter.Named, err = a.config.Census.Resolve(r.Context(), filter.Named, at); err != nil {
		return err
	}
	found, next := listed.Find(filter, order, after, limit)
	list, end := append(make([]byte, 0, 512*(len(found)+1)), `{"servers":[`...), listEndJSON{orNull(request.CursorText(next, order)), a.config.Provenance}
	for i := range found {
		list = append(appendServer(list, &found[i]), ',')
	}
	return writeJSON(w, joined(append(bytes.TrimSuffix(list, []byte(",")), "]}"...), encode(end)))
}

// Hosts answers with the names of the servers that are up.
func (a *API) Hosts(w http.ResponseWriter, r *http.Request) error {
	listed, err := a.askedCensus(r, request.ParamsOf(r))
	if err != nil {
		return err
	}
	hosts := make([]stargazer.Host, 0, listed.Len())
	for server := range listed.All {
		if server.Status == stargazer.Up {
			hosts = append(hosts, server.Host)
		}
	}
	return writeJSON(w, encode(hosts))
}

type statusJSON struct {
	Host   stargazer.Host   `json:"host"`
	Status stargazer.Status `json:"status"`
}

// Server answers with one server, or only its status if it opted out.
func (a *API) Server(w http.ResponseWriter, r *http.Request) error {
	server, _, err := a.askedServer(r)
	switch {
	case err != nil:
		return err
	case server.Status == stargazer.OptedOut:
		return writeJSON(w, encode(statusJSON{server.Host, server.Status}))
	}
	return writeJSON(w, joined(appendServer(nil, &server), encode(a.config.Provenance)))
}

type historyJSON struct {
	statusJSON
	Snapshots []json.RawMessage `json:"snapshots"`
	Provenance
}

type observedJSON struct {
	At *string `json:"observed_at"`
}

// History answers with a server's snapshots, oldest first.
func (a *API) History(w http.ResponseWriter, r *http.Request) error {
	server, at, err := a.askedServer(r)
	if err != nil {
		return err
	}
	snapshots, err := a.config.Store.History(r.Context(), server.Host)
	if err != nil {
		return err
	}
	answer := historyJSON{statusJSON{server.Host, server.Status}, []json.RawMessage{}, a.config.Provenance}
	for _, snapshot := range snapshots {
		if at.IsZero() || !snapshot.ObservedAt.After(at) {
			answer.Snapshots = append(answer.Snapshots, joined(encode(observedJSON{timeOrNull(snapshot.ObservedAt)}), appendServer(nil, &snapshot.Server)))
		}
	}
	return writeJSON(w, encode(answer))
}

// askedServer returns the route's server as it stood at the time asked for.
func (a *API) askedServer(r *http.Request) (server stargazer.Server, at time.Time, err error) {
	p := request.ParamsOf(r)
	host, at := p.PathHost(a.config.Names), p.At()
	if err := p.Check(); err != nil {
		return server, at, err
	}
	if server, err = a.config.Store.Server(r.Context(), host, at); errors.Is(err, store.ErrNotFound) {
		err = a.whyUnlisted(r.Context(), host, at)
	}
	return server, at, err
}

// whyUnlisted never says whether a name waits in the queue: that would publish
// other servers' peer lists.
func (a *API) whyUnlisted(ctx context.Context, host stargazer.Host, at time.Time) error {
	if server, err := a.config.Census.ServerOfDomain(ctx, host, at); err != nil {
		return err
	} else if server != "" {
		return request.NotFound("this name is not listed, but the server " + string(server) + " gives it as the domain of its accounts")
	}
	if !at.IsZero() {
		return request.NotFound("this name was not listed at that time")
	}
	if domain, err := a.config.Store.KeptOutBy(ctx, host); err != nil {
		return err
	} else if domain != "" {
		return request.NotFound("this name is not listed, because it gives " + string(domain) + " as its domain, and that domain keeps us out")
	}
	visit, err := a.config.Store.LastVisit(ctx, host)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return request.NotFound("this name has not been visited, or we keep no record of the visit")
	case err != nil:
		return err
	case visit.EndedAt.IsZero():
		return request.NotFound("this name is not described; the first visit was interrupted on our side, or is still under way")
	case visit.Outcome == stargazer.Described:
		return request.NotFound("this name serves the description of another, which is not listed")
	}
	reason := "this name is not described; the last visit ended with: " + request.OutcomeWords[visit.Outcome]
	if visit.Reason != "" {
		reason += " (" + visit.Reason + ")"
	}
	return request.NotFound(reason)
}
