package census

import (
	"cmp"
	"slices"

	"example.org/stargazer/stargazer"
)

// ExchangeDay is a day of exchange as one side may see it. Callers share its
// slices, and must not change them.
type ExchangeDay struct {
	Day                         stargazer.Day
	Counted, Unfinished, Capped bool
	Total, Others               Traffic
	Servers                     []Traffic // the busiest first

	closedTotals []stargazer.ExchangeDay // as stored, if the day is public and closed
}

// Traffic is the exchange of a day or of one of its rows, for the API and the
// pages alike. What was not seen is unknown, never 0.
type Traffic struct {
	Host stargazer.Host `json:"host,omitempty"`
	stargazer.TrafficFigures
	Types    []TypeCount    `json:"types,omitzero"` // the most frequent first; nil in a public row
	Failures []FailureCount `json:"failures"`       // the most frequent first
}

// TypeCount is the activities of one type.
type TypeCount struct {
	Type     stargazer.ActivityType `json:"type"`
	Received int64                  `json:"received"`
	Sent     stargazer.Count        `json:"sent"`
}

// Volume is both directions together.
func (t TypeCount) Volume() int64 { return t.Received + t.Sent.N }

// FailureCount is the failed deliveries of one kind.
type FailureCount struct {
	Kind   stargazer.Failure `json:"kind"`
	Failed int64             `json:"failed"`
}

func uncountedDay(date stargazer.Day, side Side) ExchangeDay {
	day := exchangeDayOf(stargazer.ExchangeDay{Day: date, RowsHaveTypes: side == Private})
	day.Counted, day.Total.TrafficFigures, day.Others.TrafficFigures = false, stargazer.TrafficFigures{}, stargazer.TrafficFigures{}
	return day
}

func exchangeDayOf(stored stargazer.ExchangeDay) ExchangeDay {
	day := ExchangeDay{
		Day: stored.Day, Counted: true, Capped: stored.Capped,
		Total:  Traffic{TrafficFigures: stored.Total(), Types: typesOf(stored, stored.Traffic), Failures: failuresOf(stored.Traffic)},
		Others: rowOf(stored, stored.Others), Servers: make([]Traffic, len(stored.Servers)),
	}
	for i, server := range stored.Servers {
		day.Servers[i] = rowOf(stored, server)
	}
	slices.SortFunc(day.Servers, func(a, b Traffic) int {
		return cmp.Or(cmp.Compare(b.Received.N+b.Sent.N, a.Received.N+a.Sent.N), cmp.Compare(a.Host, b.Host))
	})
	return day
}

func rowOf(day stargazer.ExchangeDay, stored stargazer.HostTraffic) Traffic {
	row := Traffic{Host: stored.Host, TrafficFigures: day.Row(stored), Failures: failuresOf(stored.Traffic)}
	if day.RowsHaveTypes {
		row.Types = typesOf(day, stored.Traffic)
	}
	return row
}

func typesOf(day stargazer.ExchangeDay, t stargazer.Traffic) []TypeCount {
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

func failuresOf(t stargazer.Traffic) []FailureCount {
	failures := make([]FailureCount, 0, len(t.Failed))
	for kind, n := range t.Failed {
		failures = append(failures, FailureCount{kind, n})
	}
	slices.SortFunc(failures, func(a, b FailureCount) int {
		return cmp.Or(cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.Kind, b.Kind))
	})
	return failures
}
