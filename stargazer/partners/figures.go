package partners

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// ExchangeDay is a day of exchange as one side may see it. Callers share its
// slices, and must not change them.
type ExchangeDay struct {
	Day                         stargazer.Day
	Counted, Unfinished, Capped bool
	Partial                     stargazer.Flag // it was counted only in part
	CountedMinutes              stargazer.Count
	Total, Others               Traffic
	Servers                     []Traffic // the busiest first
}

// Traffic is the exchange of a day or of one of its rows, for the API and the
// pages alike. What was not seen is unknown, never 0.
type Traffic struct {
	Host stargazer.Host `json:"host,omitempty"`
	traffic.Figures
	Types    []TypeCount    `json:"types,omitzero"` // the most frequent first; nil in a public row
	Failures []FailureCount `json:"failures"`       // the most frequent first
	// Refused and Refusals are the deliveries that our own server did not accept. The public side has neither.
	Refused  stargazer.Count `json:"refused,omitzero"`
	Refusals []RefusalCount  `json:"refusals,omitzero"` // the most frequent first
	HasPage  bool            `json:"-"`

	timed, durationMS int64 // behind MeanDurationMS
}

// Volume is all deliveries in both directions.
func (t Traffic) Volume() int64 { return t.Received.N + t.Refused.N + t.Sent.N }

// Arrived is the inbound deliveries, accepted or not.
func (t Traffic) Arrived() int64 { return t.Received.N + t.Refused.N }

// RefusalCount is the refused deliveries of one kind.
type RefusalCount struct {
	Kind    traffic.Failure `json:"kind"`
	Refused int64           `json:"refused"`
}

// TypeCount is the activities of one type.
type TypeCount struct {
	Type     traffic.ActivityType `json:"type"`
	Received int64                `json:"received"`
	Sent     stargazer.Count      `json:"sent"`
}

// Volume is both directions together.
func (t TypeCount) Volume() int64 { return t.Received + t.Sent.N }

// FailureCount is the failed deliveries of one kind.
type FailureCount struct {
	Kind   traffic.Failure `json:"kind"`
	Failed int64           `json:"failed"`
}

// Rest adds up the figures of the servers outside Servers[from:to]. An account
// can be behind several of them, so only the largest count of accounts is certain.
func (d ExchangeDay) Rest(from, to int) Traffic {
	var rest Traffic
	var times traffic.Traffic
	add := func(sum *stargazer.Count, n stargazer.Count) { sum.N, sum.Known = sum.N+n.N, n.Known }
	for _, rows := range [][]Traffic{d.Servers[:from], d.Servers[to:]} {
		for i := range rows {
			row := &rows[i]
			add(&rest.Received, row.Received)
			add(&rest.Refused, row.Refused)
			add(&rest.Sent, row.Sent)
			add(&rest.Failed, row.Failed)
			rest.Accounts = stargazer.CountOf(max(rest.Accounts.N, row.Accounts.N))
			times.Timed, times.DurationMS = times.Timed+row.timed, times.DurationMS+row.durationMS
		}
	}
	rest.MeanDurationMS, rest.LowerBound = times.MeanDurationMS(), stargazer.FlagOf(true)
	return rest
}

func uncountedDay(date stargazer.Day, side stargazer.Side) ExchangeDay {
	day := ExchangeDay{Day: date, Servers: []Traffic{}, Total: Traffic{Types: []TypeCount{}, Failures: []FailureCount{}}}
	if day.Others = day.Total; side != stargazer.Private {
		day.Others.Types = nil
	}
	return day
}

func exchangeDayOf(stored traffic.ExchangeDay, side stargazer.Side, now time.Time) ExchangeDay {
	day := ExchangeDay{
		Day: stored.Day, Counted: true, Capped: stored.Capped,
		Partial: stored.Uptime.Partial(now.Sub(stored.Day.Start())), CountedMinutes: stored.Uptime.Counted(),
		Total:  Traffic{Figures: stored.Total(), Types: typesOf(stored, stored.Traffic), Failures: failuresOf(stored.Failed)},
		Others: rowOf(stored, stored.Others), Servers: make([]Traffic, len(stored.Servers)),
	}
	for i, server := range stored.Servers {
		day.Servers[i] = rowOf(stored, server)
	}
	if side == stargazer.Private && (!stored.Uptime.Unrecorded || len(stored.Refused) > 0) {
		day.Total.setRefusals(stored.Refused)
		day.Others.setRefusals(stored.Others.Refused)
		for i, server := range stored.Servers {
			day.Servers[i].setRefusals(server.Refused)
		}
	}
	slices.SortFunc(day.Servers, func(a, b Traffic) int {
		return cmp.Or(cmp.Compare(b.Volume(), a.Volume()), cmp.Compare(a.Host, b.Host))
	})
	return day
}

func rowOf(day traffic.ExchangeDay, stored traffic.Row) Traffic {
	row := Traffic{
		Host: stored.Host, Figures: day.RowFigures(stored), Failures: failuresOf(stored.Failed),
		HasPage: stored.HasStatus, timed: stored.Timed, durationMS: stored.DurationMS,
	}
	if day.RowsHaveTypes {
		row.Types = typesOf(day, stored.Traffic)
	}
	return row
}

func (t *Traffic) setRefusals(refused stargazer.Counts[traffic.Failure]) {
	t.Refused, t.Refusals = stargazer.CountOf(refused.Sum()), make([]RefusalCount, 0, len(refused))
	for _, failure := range failuresOf(refused) {
		t.Refusals = append(t.Refusals, RefusalCount{failure.Kind, failure.Failed})
	}
}

func typesOf(day traffic.ExchangeDay, t traffic.Traffic) []TypeCount {
	types := make([]TypeCount, 0, len(t.Received))
	for kind, n := range t.Received {
		types = append(types, TypeCount{kind, n, day.Outbound(t.Sent[kind])})
	}
	for kind, n := range t.Sent {
		if _, listed := t.Received[kind]; !listed {
			types = append(types, TypeCount{kind, 0, day.Outbound(n)})
		}
	}
	slices.SortFunc(types, func(a, b TypeCount) int {
		return cmp.Or(cmp.Compare(b.Volume(), a.Volume()), cmp.Compare(a.Type, b.Type))
	})
	return types
}

func failuresOf(counts stargazer.Counts[traffic.Failure]) []FailureCount {
	failures := make([]FailureCount, 0, len(counts))
	for kind, n := range counts {
		failures = append(failures, FailureCount{kind, n})
	}
	slices.SortFunc(failures, func(a, b FailureCount) int {
		return cmp.Or(cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.Kind, b.Kind))
	})
	return failures
}
