package api

import (
	"net/http"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

type changesJSON struct {
	From      *string              `json:"from"`
	At        *string              `json:"at"`
	Totals    balancesJSON         `json:"totals"`
	ReadAgain int64                `json:"read_again"`
	Outsized  []outsizedJSON       `json:"outsized"`
	Software  []softwareChangeJSON `json:"software"`
	Risers    []moverJSON          `json:"risers"`
	Fallers   []moverJSON          `json:"fallers"`
	Found     []foundJSON          `json:"found"`
	Lost      []lostJSON           `json:"lost"`
	LostInAll int64                `json:"lost_servers"`
	Provenance
}

type balancesJSON struct {
	Servers       *balanceJSON `json:"servers"`
	Accounts      *balanceJSON `json:"accounts"`
	MonthlyActive *balanceJSON `json:"monthly_active"`
}

type balanceJSON struct {
	Before int64 `json:"before"`
	Found  int64 `json:"found"`
	Grown  int64 `json:"grown"`
	Moved  int64 `json:"moved"`
	After  int64 `json:"after"`
}

type softwareChangeJSON struct {
	Name *string `json:"name"`
	balancesJSON
}

type outsizedJSON struct {
	Total string          `json:"total"`
	Cause stats.Cause     `json:"cause"`
	Host  *stargazer.Host `json:"host"`
	Own   int64           `json:"own"`
	Rest  int64           `json:"rest"`
}

type namedServerJSON struct {
	Host          stargazer.Host  `json:"host"`
	Software      *string         `json:"software"`
	Accounts      stargazer.Count `json:"accounts"`
	MonthlyActive stargazer.Count `json:"monthly_active"`
}

type moverJSON struct {
	namedServerJSON
	AccountsGrown      stargazer.Count `json:"accounts_grown"`
	MonthlyActiveGrown stargazer.Count `json:"monthly_active_grown"`
}

type foundJSON struct {
	namedServerJSON
	At *string `json:"at"`
}

type lostJSON struct {
	foundJSON
	Reason stargazer.Exclusion `json:"reason"`
}

func balancesJSONOf(ledger *stats.Ledger) balancesJSON {
	of := func(m stats.Measure) *balanceJSON {
		if b := ledger.Balance(m); b != nil {
			return &balanceJSON{b.Before, b.Found, b.Grown, b.Moved, b.After()}
		}
		return nil
	}
	return balancesJSON{of(stats.Servers), of(stats.Accounts), of(stats.MonthlyActive)}
}

func namedServerJSONOf(m stats.Mover) namedServerJSON {
	return namedServerJSON{m.Host, orNull(m.Software), m.Accounts, m.MonthlyActive}
}

func moverJSONOf(m stats.Mover) moverJSON {
	return moverJSON{namedServerJSONOf(m), m.Grown(stats.Accounts), m.Grown(stats.MonthlyActive)}
}

// each returns a list that is never null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Changes answers with what changed between two times.
func (a *API) Changes(w http.ResponseWriter, r *http.Request) error {
	p := request.ParamsOf(r)
	software, limit := p.Compared("software"), p.Number("limit", usualLimit, maxLimit)
	times, err := p.CheckPeriod(a.config.Store, stats.UsualDays)
	if err != nil {
		return err
	}
	c, err := a.config.Census.Compare(r.Context(), times.Period, software, limit)
	if err != nil {
		return err
	}
	return writeJSON(w, encode(changesJSON{
		From: timeOrNull(c.From), At: timeOrNull(c.At), Totals: balancesJSONOf(&c.Total), ReadAgain: c.ReadAgain[stats.Servers],
		Outsized: each(c.Outsized, func(o stats.Outsized) outsizedJSON {
			return outsizedJSON{o.Measure.String(), o.Cause, orNull(o.Host), o.Own, o.Rest}
		}),
		Software: each(c.Software[:min(len(c.Software), stats.MaxGroups)], func(l *stats.Ledger) softwareChangeJSON {
			return softwareChangeJSON{orNull(l.Software), balancesJSONOf(l)}
		}),
		Risers: each(c.Risers, moverJSONOf), Fallers: each(c.Fallers, moverJSONOf),
		Found: each(c.Found, func(m stats.Mover) foundJSON { return foundJSON{namedServerJSONOf(m), timeOrNull(m.FoundAt)} }),
		Lost: each(c.Lost, func(m stats.Mover) lostJSON {
			return lostJSON{foundJSON{namedServerJSONOf(m), timeOrNull(m.LostAt)}, m.LostAs}
		}),
		LostInAll: c.LostServers, Provenance: a.config.Provenance,
	}))
}
