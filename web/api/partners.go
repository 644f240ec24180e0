package api

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/partners"
	"example.org/stargazer/stargazer/traffic"
	"example.org/stargazer/web/internal/request"
)

type partnersJSON struct {
	Partners []partnerJSON                  `json:"partners"`
	Found    int64                          `json:"found"`
	Page     int64                          `json:"page"`
	Pages    int64                          `json:"pages"`
	States   map[traffic.PartnerState]int64 `json:"states"`
	Total    partners.Figures               `json:"total"`
	Unnamed  partners.Figures               `json:"unnamed"`
	Today    stargazer.Day                  `json:"today"`
	Provenance
}

type partnerJSON struct {
	Host       stargazer.Host       `json:"host"`
	State      traffic.PartnerState `json:"state"`
	Cause      *traffic.Failure     `json:"cause"`
	OtherNames []stargazer.Host     `json:"other_names"`
	Answers    stargazer.Flag       `json:"answers"`
	partners.Figures
	LastReceived  *string         `json:"last_received"`
	LastDelivered *string         `json:"last_delivered"`
	FailingSince  *string         `json:"failing_since"`
	FirstSeen     *string         `json:"first_seen"`
	Behind        *string         `json:"behind"`
	Server        json.RawMessage `json:"server"`
	Trend         trendJSON       `json:"trend"`
}

// trendJSON has a number for each day, oldest first.
type trendJSON struct {
	Received [traffic.PartnerDays]int32  `json:"received"`
	Sent     [traffic.PartnerDays]*int32 `json:"sent"`
	Failed   [traffic.PartnerDays]*int32 `json:"failed"`
}

func partnerJSONOf(row partners.Row, all *traffic.Trend) partnerJSON {
	p := partnerJSON{
		Host: row.Host, State: row.State, Figures: row.Figures(), Behind: orNull(row.Behind()),
		Cause: orNull(row.Cause()), OtherNames: append([]stargazer.Host{}, row.OtherNames...), Answers: row.Answers(),
		LastReceived: timeOrNull(row.LastReceived), LastDelivered: timeOrNull(row.LastDelivered),
		FailingSince: timeOrNull(row.FailingSince), FirstSeen: timeOrNull(row.FirstSeen),
	}
	if server := row.Server(); server.Status == stargazer.OptedOut {
		p.Server = encode(statusJSON{server.Host, server.Status})
	} else if server.Status != "" {
		p.Server = appendServer(nil, &server)
	}
	trend := row.Trend
	for i := range trend {
		day := &trend[i]
		if p.Trend.Received[i] = day.Received; all[i].Sent > 0 {
			p.Trend.Sent[i], p.Trend.Failed[i] = &day.Sent, &day.Failed
		}
	}
	return p
}

// askedPartners returns all partners and those that were asked for. With no limit, those are on one page.
func (a *API) askedPartners(r *http.Request) (*partners.Table, partners.Listing, error) {
	p := request.ParamsOf(r)
	query, page, limit := p.PartnerQuery(a.config.Names), p.Number("page", 1, math.MaxInt32), p.Number("limit", math.MaxInt32/2, traffic.HostsPerDay)
	if err := p.Check(); err != nil {
		return nil, partners.Listing{}, err
	}
	table, err := a.config.Partners.Table(r.Context())
	if err != nil {
		return nil, partners.Listing{}, err
	}
	return table, table.List(query, page, limit), nil
}

// Partners answers with the servers that our own exchanges with.
func (a *API) Partners(w http.ResponseWriter, r *http.Request) error {
	table, list, err := a.askedPartners(r)
	if err != nil {
		return err
	}
	answer := partnersJSON{
		Partners: make([]partnerJSON, len(list.Rows)), Found: list.Found, Page: list.Page, Pages: list.Pages,
		States: map[traffic.PartnerState]int64{}, Total: table.Total, Unnamed: table.Unnamed, Today: stargazer.DayOf(table.At), Provenance: a.config.Provenance,
	}
	for _, state := range partners.States {
		answer.States[state] = table.States[state]
	}
	for i, row := range list.Rows {
		answer.Partners[i] = partnerJSONOf(row, &table.All)
	}
	return writeJSON(w, encode(answer))
}

// PartnersCSV answers with the same partners as a file.
func (a *API) PartnersCSV(w http.ResponseWriter, r *http.Request) error {
	_, list, err := a.askedPartners(r)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	err = export.WritePartners(r.Context(), &file, func(yield func(export.Partner) bool) {
		for _, row := range list.Rows {
			n := row.Figures()
			if !yield(export.Partner{
				Contact: row.Contact, State: row.State, Received: n.Received, Refused: n.Refused, Sent: n.Sent, Failed: n.Failed,
				Server: row.Server(), Behind: row.Behind(), Cause: row.Cause(), OtherNames: row.OtherNames, Answers: row.Answers(),
			}) {
				return
			}
		}
	})
	if err == nil {
		w.Header().Set("Content-Disposition", `attachment; filename="partners.csv"`)
		request.Send(w, http.StatusOK, "text/csv; charset=utf-8", file.Bytes())
	}
	return err
}
