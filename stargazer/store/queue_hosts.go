package store

import (
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/sqldb"
)

// hostRow is a row of the table hosts, which is the queue.
type hostRow struct {
	queue.Entry
	stored bool
	isNew  stargazer.Flag // see stargazer.NewDomain; unknown until the row is first saved
}

const hostColumns = "lane, due, rest, failures, last_visit, open_slot, missed_at, partner_until, partner_due, " +
	"requested_due, forgotten, robots_refused, barred_path, points_to, not_before, forgotten_with, opt_out_in_doubt, opt_out_before, is_new"

func (h *hostRow) fields() []any {
	return []any{
		text(&h.Lane), stamp{&h.Due}, &h.Revisits, &h.Failures, stamp{&h.LastVisit}, number(&h.OpenSlot), stamp{&h.MissedAt},
		stamp{&h.PartnerUntil}, stamp{&h.PartnerDue}, stamp{&h.RequestedDue}, &h.Forgotten,
		&h.Memory.RobotsRefused, text(&h.Memory.BarredPath), text(&h.PointsTo), stamp{&h.NotBefore}, text(&h.ForgottenWith), &h.OptOutInDoubt,
		text(&h.OptOutBefore), &h.isNew,
	}
}

func blankHostRow(host stargazer.Host) hostRow {
	return hostRow{Entry: queue.Entry{Host: host, Due: queue.AtOnce}}
}

// hostRow returns the host's row, or a blank one.
func (c conn) hostRow(host stargazer.Host) (hostRow, error) {
	h := blankHostRow(host)
	err := c.Row("SELECT "+hostColumns+" FROM hosts WHERE host = $1", host).Scan(h.fields()...)
	h.stored = err == nil
	return h, unlessMissing(err)
}

// hostRows is hostRow for many hosts, which must be sorted.
func (t tx) hostRows(hosts []stargazer.Host) ([]hostRow, error) {
	if len(hosts) == 0 {
		return nil, nil
	}
	rows := make([]hostRow, len(hosts))
	for i, host := range hosts {
		rows[i] = blankHostRow(host)
	}
	h := hostRow{stored: true}
	return rows, t.Each(append(h.fields(), &h.Host), func() error {
		i, _ := slices.BinarySearch(hosts, h.Host)
		rows[i] = h
		return nil
	}, "SELECT "+hostColumns+", host FROM hosts WHERE host "+t.amongKeys(), keysOf(slices.Values(hosts)))
}

func (t tx) saveHost(h hostRow) error { return t.saveHosts([]hostRow{h}) }

// saveHosts also takes the hosts that are new to the queue out of the waiting names.
func (t tx) saveHosts(rows []hostRow) error {
	if err := t.markNewHosts(rows); err != nil {
		return err
	}
	var fresh []stargazer.Host
	var values []any
	for i := range rows {
		h := &rows[i]
		if !h.stored {
			fresh = append(fresh, h.Host)
		}
		values = append(append(values, h.Host, h.Host.Domain()), h.fields()...)
	}
	if err := t.dropNames(fresh...); err != nil {
		return err
	}
	return t.InsertAll("hosts", "host, domain, "+hostColumns, values, replaceHost)
}

var replaceHost = sqldb.Replacing("host", "domain, "+hostColumns)

// changeHost loads a host's row, and saves it if change returns true. A forgotten
// host is left as it is.
func (t tx) changeHost(host stargazer.Host, change func(*hostRow) bool) error {
	h, err := t.hostRow(host)
	if err != nil || h.Forgotten || !change(&h) {
		return err
	}
	return t.saveHost(h)
}
