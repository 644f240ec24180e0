package web

import (
	"cmp"
	"slices"

	"example.org/stargazer/stargazer"
)

// traffic is the exchange of a day or of one of its rows, for the API and the
// pages alike. What was not seen is unknown, never 0.
type traffic struct {
	Host           stargazer.Host  `json:"host,omitempty"`
	Received       stargazer.Count `json:"received"`
	Sent           stargazer.Count `json:"sent"`
	Failed         stargazer.Count `json:"failed"`
	MeanDurationMS stargazer.Count `json:"mean_duration_ms"`
	Accounts       stargazer.Count `json:"accounts"`
	LowerBound     stargazer.Flag  `json:"accounts_lower_bound"`
	Types          []typeCount     `json:"types,omitzero"` // the most frequent first
	Failures       []failureCount  `json:"failures"`       // likewise
}

type typeCount struct {
	Type     stargazer.ActivityType `json:"type"`
	Received int64                  `json:"received"`
	Sent     stargazer.Count        `json:"sent"`
}

// Volume is both directions together.
func (t typeCount) Volume() int64 { return t.Received + t.Sent.N }

type failureCount struct {
	Kind   stargazer.Failure `json:"kind"`
	Failed int64             `json:"failed"`
}

func trafficOf(row stargazer.HostTraffic, sawOutbound bool) traffic {
	outbound := func(n int64) stargazer.Count { return stargazer.Count{N: n, Known: sawOutbound} }
	t := traffic{
		Host: row.Host, Received: stargazer.CountOf(row.Received.Sum()), Sent: outbound(row.Sent.Sum()), Failed: outbound(row.Failed.Sum()),
		MeanDurationMS: row.MeanDurationMS(), Accounts: stargazer.CountOf(row.Accounts),
		Types: make([]typeCount, 0, len(row.Received)), Failures: make([]failureCount, 0, len(row.Failed)),
	}
	for kind, n := range row.Received {
		t.Types = append(t.Types, typeCount{kind, n, outbound(row.Sent[kind])})
	}
	for kind, n := range row.Sent {
		if _, listed := row.Received[kind]; !listed {
			t.Types = append(t.Types, typeCount{kind, 0, outbound(n)})
		}
	}
	for kind, n := range row.Failed {
		t.Failures = append(t.Failures, failureCount{kind, n})
	}
	slices.SortFunc(t.Types, func(a, b typeCount) int {
		return cmp.Or(cmp.Compare(b.Volume(), a.Volume()), cmp.Compare(a.Type, b.Type))
	})
	slices.SortFunc(t.Failures, func(a, b failureCount) int {
		return cmp.Or(cmp.Compare(b.Failed, a.Failed), cmp.Compare(a.Kind, b.Kind))
	})
	return t
}

func (d *exchangeDay) row(row stargazer.HostTraffic, lowerBound bool) traffic {
	if !d.Counted {
		return traffic{Types: []typeCount{}, Failures: []failureCount{}}
	}
	t := trafficOf(row, d.SawOutbound())
	t.LowerBound = stargazer.FlagOf(lowerBound)
	return t
}

func (d *exchangeDay) total() traffic {
	return d.row(stargazer.HostTraffic{Traffic: d.Traffic, Accounts: d.Accounts}, d.LowerBound)
}

// part is a row below the total. In public it has no types, which would show who
// was sent a Block or a Flag; nor has others, since the rest is the named servers'.
func (d *exchangeDay) part(row stargazer.HostTraffic, lowerBound bool) traffic {
	t := d.row(row, lowerBound)
	if !d.showsTypes {
		t.Types = nil
	}
	return t
}

// others always has a lower bound of accounts: those of a row that is folded
// after its day can no longer be told from the rest.
func (d *exchangeDay) others() traffic { return d.part(d.Others, true) }

// rows returns up to limit servers, after the busiest skip.
func (d *exchangeDay) rows(skip, limit int) []traffic {
	rest := d.named[min(skip, len(d.named)):]
	return rest[:min(limit, len(rest))]
}
