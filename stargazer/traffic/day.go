package traffic

import (
	"slices"

	"example.org/stargazer/stargazer"
)

// Row is one row of exchange.
type Row struct {
	Host stargazer.Host
	Traffic
	Accounts  int64
	HasStatus bool `json:"-"` // the census has something to show of the host
}

// Fold takes in another row. Accounts can be in both, and their digests are
// gone, so only the larger count is certain.
func (h *Row) Fold(other Row) {
	h.Merge(other.Traffic)
	h.Accounts = max(h.Accounts, other.Accounts)
}

// ExchangeDay is a day's exchange.
type ExchangeDay struct {
	Day stargazer.Day
	Traffic
	Accounts   int64
	LowerBound bool // there were more accounts, perhaps: the day saw two keys, or hit a bound
	Capped     bool
	Uptime     Uptime `json:",omitzero"`

	Servers []Row // by name
	Others  Row
	// RowsHaveTypes is false in public, where every row's activities are OtherActivity.
	RowsHaveTypes bool
}

// StoredRow is a host's exchange on one day, with what decides who may see it.
type StoredRow struct {
	Row
	Day       stargazer.Day
	WasPublic bool             // the host could be named when the day was closed
	Server    stargazer.Server // as it stands now
	Original  stargazer.Server // likewise, if the host has become an alias
	Erased    bool             // the server, or the one of which it is an alias
}

// Public reports whether the row has its own name in public. It must have been
// fit for that when its day was closed and be so still, so that a finished day
// changes only by removals. A server that has moved is judged under its new name,
// and by the last reading under its old one unless that was erased.
func (r StoredRow) Public() bool {
	if r.OnlyRefused() {
		return false
	}
	if r.Server.Status == stargazer.Alias {
		return r.WasPublic && r.Original.NamedInPublic() && (r.Server.FirstSeen.IsZero() || !r.Server.Small())
	}
	return r.WasPublic && r.Server.NamedInPublic()
}

// Private reports whether the row has its own name on the private side. A
// hidden server has: robots.txt governs our crawler, not the admin's view of their own deliveries.
func (r StoredRow) Private() bool { return r.Host != Others && !r.Erased }

// WithRows completes a day with its rows, of which those that are not named join
// Others. The total is summed from them, so that it agrees with them even while the day grows.
func (d ExchangeDay) WithRows(rows []StoredRow, named func(StoredRow) bool) ExchangeDay {
	d.Traffic, d.RowsHaveTypes = Traffic{}, true
	for _, row := range rows {
		if d.Merge(row.Traffic); named(row) {
			row.HasStatus = row.Server.HasStatus()
			d.Servers = append(d.Servers, row.Row)
		} else {
			d.Others.Fold(row.Row)
		}
	}
	return d
}

// WithPublicRows is WithRows for anyone's eyes. No row keeps its types of
// activity, which would show who was sent a Block or a Flag.
func (d ExchangeDay) WithPublicRows(rows []StoredRow) ExchangeDay {
	d = d.WithRows(rows, StoredRow.Public)
	for i := range d.Servers {
		d.Servers[i].dropTypes()
	}
	d.Others.dropTypes()
	d.RowsHaveTypes = false
	return d.WithoutRefusals()
}

// WithoutRefusals takes out what our own server refused, which is never public.
func (d ExchangeDay) WithoutRefusals() ExchangeDay {
	d.Refused, d.Others.Refused, d.Servers = nil, nil, slices.Clone(d.Servers)
	for i := range d.Servers {
		d.Servers[i].Refused = nil
	}
	return d
}

func (t *Traffic) dropTypes() {
	for _, counts := range []stargazer.Counts[ActivityType]{t.Received, t.Sent} {
		if sum := counts.Sum(); sum > 0 {
			clear(counts)
			counts[OtherActivity] = sum
		}
	}
}

// SawOutbound reports whether sent and failed are known. The tap cannot see them.
func (d ExchangeDay) SawOutbound() bool { return len(d.Sent) > 0 }

// Outbound makes a count of sent or failed deliveries unknown on a day when none was reported.
func (d ExchangeDay) Outbound(n int64) stargazer.Count {
	return stargazer.Count{N: n, Known: d.SawOutbound()}
}

// Figures are the numbers that are shown of a day or of one of its rows.
type Figures struct {
	Received       stargazer.Count `json:"received"`
	Sent           stargazer.Count `json:"sent"`
	Failed         stargazer.Count `json:"failed"`
	MeanDurationMS stargazer.Count `json:"mean_duration_ms"`
	Accounts       stargazer.Count `json:"accounts"`
	LowerBound     stargazer.Flag  `json:"accounts_lower_bound"`
}

// Total returns the figures of the whole day.
func (d ExchangeDay) Total() Figures { return d.figures(d.Traffic, d.Accounts, d.LowerBound) }

// RowFigures returns the figures of one of the day's rows. The accounts of Others are
// always a lower bound: those of a row that joins it later cannot be told from the rest.
func (d ExchangeDay) RowFigures(row Row) Figures {
	return d.figures(row.Traffic, row.Accounts, d.LowerBound || row.Host == Others)
}

func (d ExchangeDay) figures(t Traffic, accounts int64, lowerBound bool) Figures {
	return Figures{
		Received: stargazer.CountOf(t.Received.Sum()), Sent: d.Outbound(t.Sent.Sum()), Failed: d.Outbound(t.Failed.Sum()),
		MeanDurationMS: t.MeanDurationMS(), Accounts: stargazer.CountOf(accounts), LowerBound: stargazer.FlagOf(lowerBound),
	}
}
