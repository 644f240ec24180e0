package store

import (
	"fmt"
	"maps"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/traffic"
)

// addRefusals adds a tally's refusals to a day and to rows, which gains the rows
// that they need. Nobody has verified a refused sender's name, so only a host that
// is a partner already gets a row, and a refusal does not keep it one.
func (t tx) addRefusals(day *dayRow, rows map[stargazer.Host]*trafficRow, tally traffic.Tally) error {
	refused := tally.Refused
	if len(refused) == 0 {
		return nil
	}
	claimed := keysOf(maps.Keys(refused))
	partners, err := list(t.conn, whole[stargazer.Host],
		"SELECT p.host FROM partners p WHERE p.host "+t.amongKeys()+" AND p.last_seen >= $2 AND NOT "+fmt.Sprintf(erasedHost, "p.host"),
		claimed, stargazer.DayOf(t.now.Add(-queue.PartnerFor)).Start().UnixMilli())
	if err != nil {
		return err
	}
	stored, err := t.trafficOf(day.Day, claimed)
	if err != nil {
		return err
	}
	for i, row := range stored {
		if rows[row.Host] == nil {
			rows[row.Host] = &stored[i]
		}
	}
	for _, host := range partners {
		if rows[host] == nil {
			rows[host] = &trafficRow{Day: day.Day, Row: traffic.Row{Host: host}}
		}
	}
	for host, counts := range refused {
		row := rows[host]
		if row == nil {
			row = rows[traffic.Others]
		}
		row.Refused.Merge(counts)
		day.Refused.Merge(counts)
	}
	onlyRefused := slices.DeleteFunc(partners, func(host stargazer.Host) bool { return tally.Traffic[host] != nil })
	if len(onlyRefused) == 0 {
		return nil
	}
	return t.changeContacts(func(c traffic.Contact) (traffic.Contact, error) {
		return c.After(traffic.Traffic{}, tally.Latest[c.Host], t.timeOn(day.Day)), nil
	}, "host "+t.amongKeys(), keysOf(slices.Values(onlyRefused)))
}
