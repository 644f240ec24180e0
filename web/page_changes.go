package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/web/internal/request"
)

// namedMovers is how many servers each list of the page names, and changedSoftware how many programs each table.
const namedMovers, changedSoftware = 10, 25

type changesPage struct {
	frame
	*stats.Comparison
	Asked    bool     // for some programs only
	Programs []string // those of them that had a server
	Query    string   // their names, with commas
	JSON     string

	FromDay    stargazer.Day
	Totals     balanceTable
	BySoftware []balanceTable
	Plots      []plotView
}

// balanceTable is how one total moved for each software, or how each total moved.
type balanceTable struct {
	Subject, Label string
	Rows           []balanceRow
	Unshown        int64
}

type balanceRow struct {
	Label, Link string
	Grows       bool // false for the count of servers
	*stats.Balance
	compared int64
}

// Share is the real growth, as a share of what the servers that were read again had before.
func (b balanceRow) Share() string {
	if b.compared <= 0 || b.Grown == 0 {
		return ""
	}
	return percent(b.Size(), b.compared)
}

// Size is the real growth without its sign.
func (b balanceRow) Size() int64 { return max(b.Grown, -b.Grown) }

// Row returns one of the totals by its name in the API. Its Balance is nil if no server reports it.
func (p changesPage) Row(name string) balanceRow {
	m := stats.Measures[slices.IndexFunc(stats.Measures, func(m stats.Measure) bool { return m.String() == name })]
	return balanceRow{Label: measureLabels[m], Grows: m != stats.Servers, Balance: p.Total.Balance(m), compared: p.Total.Compared[m]}
}

// Subject names the programs that the page is about, or is empty.
func (p changesPage) Subject() string { return properNames(p.Programs) }

func properNames(software []string) string {
	names := make([]string, len(software))
	for i, name := range software {
		names[i] = clean.ProperName(name)
	}
	return joinWords(names)
}

// ActiveReadAgain is the share of the active accounts at the end that are on servers which were read again.
func (p changesPage) ActiveReadAgain() string {
	if active := p.Total.Balance(stats.MonthlyActive); active != nil && active.After() > 0 {
		return percent(p.ReadAgain[stats.MonthlyActive], active.After())
	}
	return ""
}

// moverRow is a server in one of the page's lists.
type moverRow struct {
	stats.Mover
	Link string
}

// Rows returns a list of servers with their links.
func (p changesPage) Rows(servers []stats.Mover) (rows []moverRow) {
	for _, server := range servers {
		rows = append(rows, moverRow{server, p.When.link(p.Root+"servers/"+string(server.Host), nil)})
	}
	return rows
}

// ReadAgainServers is how many servers were read again.
func (p changesPage) ReadAgainServers() int64 { return p.ReadAgain[stats.Servers] }

// Returned is how many servers came into the totals without being found.
func (p changesPage) Returned() int64 { return p.Total.Servers.Moved + p.LostServers }

var lossWords = map[stargazer.Exclusion]string{
	stargazer.IsDown: "down", stargazer.IsGone: "closed", stargazer.IsSuspect: "suspect", stargazer.IsStale: "read too long ago",
	stargazer.Exclusion(stargazer.Alias): "a mirror", stats.RunsOtherSoftware: "other software",
}

// Loss says why a server no longer counts.
func (m moverRow) Loss() string { return lossWords[m.LostAs] }

// Growth returns a server's real growth in active accounts, and then in all.
func (m moverRow) Growth() []stargazer.Count {
	return []stargazer.Count{m.Grown(stats.MonthlyActive), m.Grown(stats.Accounts)}
}

func (s *side) changesPage(w http.ResponseWriter, r *http.Request) error {
	page, err := s.changesPageOf(r, request.ParamsOf(r))
	if err != nil {
		return err
	}
	return s.views.render(w, http.StatusOK, "changes", page)
}

func (s *side) changesPageOf(r *http.Request, p *request.Params) (page changesPage, err error) {
	software := p.Compared("software")
	times, err := p.CheckPeriod(s.config.Store, stats.UsualDays)
	if err != nil {
		return page, err
	}
	page = changesPage{frame: s.frame(r, "What changed"), Asked: len(software) > 0, FromDay: stargazer.DayOf(times.From)}
	if page.When, err = s.when(r.Context(), "/changes", p.Kept(), times.Past, times.Now); err != nil {
		return page, err
	}
	if page.Comparison, err = s.census.Compare(r.Context(), times.Period, software, namedMovers); err != nil {
		return page, err
	}
	ledgers, query := []*stats.Ledger{&page.Total}, url.Values{}
	if page.Asked { // Only names with a server are repeated, or anyone could write our heading by making a link.
		ledgers = page.Software
		for _, ledger := range ledgers {
			page.Programs = append(page.Programs, ledger.Software)
		}
		page.Query = strings.Join(page.Programs, ",")
		query.Set("software", page.Query)
	}
	page.JSON = page.When.ranged(page.Root+"api/v1/changes", query)
	page.Plots = page.plots(query, growthPlots(page.When.sinceFirstDay(times.Period), ledgers)...)
	page.addTables()
	return page, nil
}

func (p *changesPage) addTables() {
	p.Totals = balanceTable{Subject: "Total", Label: "The totals"}
	for _, m := range slices.Backward(stats.Measures) {
		total := p.Row(m.String())
		if total.Balance == nil {
			continue
		}
		table := balanceTable{Subject: "Software", Label: total.Label}
		for _, ledger := range p.Software {
			row := balanceRow{Label: cmp.Or(clean.ProperName(ledger.Software), "Unknown"), Grows: total.Grows, Balance: ledger.Balance(m), compared: ledger.Compared[m]}
			if ledger.Software != "" {
				row.Link = p.When.ranged(p.Root+"changes", url.Values{"software": {ledger.Software}})
			}
			if row.Balance != nil {
				table.Rows = append(table.Rows, row)
			}
		}
		slices.SortStableFunc(table.Rows, func(a, b balanceRow) int { return cmp.Compare(max(b.Before, b.After()), max(a.Before, a.After())) })
		shown := min(len(table.Rows), changedSoftware)
		table.Rows, table.Unshown = table.Rows[:shown], int64(len(table.Rows)-shown)
		p.Totals.Rows, p.BySoftware = append(p.Totals.Rows, total), append(p.BySoftware, table)
	}
}
