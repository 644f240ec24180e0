package store

import (
	"encoding/json"
	"fmt"

	"example.org/stargazer/stargazer/traffic"
)

// packExchange packs the traffic that format 2 kept as JSON. It holds one day in memory at a time.
func (t tx) packExchange() error {
	days, err := list(t.conn, whole[int64], "SELECT DISTINCT day FROM exchange ORDER BY day")
	if err != nil {
		return err
	}
	for _, day := range days {
		var rows []trafficRow
		var row trafficRow
		var encoded []byte
		err := t.Each([]any{&numberedDay{day: &row.Day}, text(&row.Host), &encoded, &row.Accounts, &row.WasPublic}, func() error {
			row.Traffic = traffic.Traffic{}
			err := json.Unmarshal(encoded, &row.Traffic)
			rows = append(rows, row)
			return err
		}, "SELECT day, host, traffic, accounts, named FROM exchange WHERE day = $1 ORDER BY host", day)
		if err == nil {
			err = t.saveTraffic(rows)
		}
		if err != nil {
			return fmt.Errorf("pack the exchange of %s: %w", row.Day, err)
		}
	}
	return nil
}
