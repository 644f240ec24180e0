package web

import (
	"net/http"

	"example.org/stargazer/stargazer"
)

type historyJSON struct {
	Host      stargazer.Host   `json:"host"`
	Status    stargazer.Status `json:"status"`
	Snapshots []snapshotJSON   `json:"snapshots"`
	provenance
}

type snapshotJSON struct {
	ObservedAt *string `json:"observed_at"`
	serverJSON
}

func (s *Site) historyAnswer(w http.ResponseWriter, r *http.Request) error {
	server, at, err := s.askedServer(r)
	if err != nil {
		return err
	}
	snapshots, err := s.config.Store.History(r.Context(), server.Host)
	if err != nil {
		return err
	}
	answer := historyJSON{Host: server.Host, Status: server.Status, Snapshots: []snapshotJSON{}, provenance: s.provenance()}
	for _, snapshot := range snapshots {
		if at.IsZero() || !snapshot.ObservedAt.After(at) {
			answer.Snapshots = append(answer.Snapshots, snapshotJSON{timeOrNull(snapshot.ObservedAt), serverJSONOf(snapshot.Server)})
		}
	}
	return writeTagged(w, r, answer)
}
