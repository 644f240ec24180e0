package store

import (
	"strings"

	"example.org/stargazer/stargazer"
)

// oldFaults has the sentences with which formats 1 and 2 ended the reason of a failed
// visit. "The server asked for fewer requests" is not here: it stood for a 503 too.
var oldFaults = map[string]stargazer.DownReason{
	"The name has no address that may be dialled.":                   stargazer.DownDNS,
	"Nothing answered the attempt to connect.":                       stargazer.DownTimeout,
	"The connection was refused.":                                    stargazer.DownRefused,
	"The TLS certificate could not be verified.":                     stargazer.DownCertificate,
	"The TLS handshake failed.":                                      stargazer.DownTLS,
	"The answer did not arrive in time.":                             stargazer.DownTimeout,
	"The answer was missing, was not HTTP, or had too many headers.": stargazer.DownBadAnswer,
	"The answer was cut off or damaged.":                             stargazer.DownBadAnswer,
	"The answer came in an encoding that we did not ask for.":        stargazer.DownBadAnswer,
	"The server reported an error.":                                  stargazer.DownServerError,
}

func oldReport(visit stargazer.Visit) stargazer.Report {
	sentence := visit.Reason
	if _, rest, found := strings.Cut(sentence, ": "); found {
		sentence = rest
	}
	return stargazer.Report{Outcome: visit.Outcome, Fault: oldFaults[sentence]}
}

// explainOutages gives a host's outages the start and the reasons that its stored
// visits prove. A visit that changed the reason gets the snapshot that it would get today.
func (t tx) explainOutages(host stargazer.Host) error {
	stored, err := list(t.conn, func(s *stargazer.Snapshot) []any {
		return snapshotColumns.of(&s.Server, text(&s.Host), stamp{&s.ObservedAt})
	}, "SELECT "+snapshotColumns.list("")+", host, observed_at FROM snapshots WHERE host = $1 ORDER BY observed_at", host)
	if err != nil {
		return err
	}
	visits, err := list(t.conn, func(v *stargazer.Visit) []any { return []any{stamp{&v.EndedAt}, &v.Outcome, text(&v.Reason)} },
		"SELECT ended_at, outcome, reason FROM visits WHERE host = $1 AND outcome NOT IN ('described', 'beyond_reach') ORDER BY ended_at", host)
	if err != nil {
		return err
	}
	present, err := t.record(host)
	if err != nil {
		return err
	}
	var state stargazer.Server
	for i, snapshot := range stored {
		until := endOfTime
		if i+1 < len(stored) {
			until = stored[i+1].ObservedAt
		}
		if snapshot.Status != stargazer.Down && snapshot.Status != stargazer.Gone {
			state = snapshot.Server
			continue
		}
		snapshot.DownSince = state.DownSince // An outage goes on from down to gone.
		state = snapshot.Server
		for ; len(visits) > 0 && visits[0].EndedAt.Before(until); visits = visits[1:] {
			visit := visits[0]
			if visit.EndedAt.Before(snapshot.ObservedAt) {
				continue
			}
			next := state.AfterFailure(oldReport(visit), visit.EndedAt)
			if next.SameAs(state) && !visit.EndedAt.Equal(snapshot.ObservedAt) {
				continue
			}
			state = next
			if err := t.saveSnapshot(stargazer.Snapshot{Server: state, ObservedAt: visit.EndedAt}); err != nil {
				return err
			}
		}
	}
	if state.Status != present.Status || state.DownSince.IsZero() {
		return nil
	}
	present.DownSince, present.DownReason = state.DownSince, state.DownReason
	return t.saveRecord(present)
}
