package store

import "example.org/stargazer/stargazer"

// hostRow is a row of the table hosts, which is the queue.
type hostRow struct {
	stargazer.QueueEntry
	stored bool
}

const hostColumns = "lane, due, rest, failures, last_visit, open_slot, missed_at, partner_until, partner_due, " +
	"requested_due, forgotten, robots_refused, barred_path, points_to, not_before, forgotten_with, opt_out_in_doubt"

var saveHostQuery = upsert("hosts", "host", "domain, "+hostColumns)

func (h *hostRow) fields() []any {
	return []any{
		text(&h.Lane), stamp{&h.Due}, &h.Revisits, &h.Failures, stamp{&h.LastVisit}, number(&h.OpenSlot), stamp{&h.MissedAt},
		stamp{&h.PartnerUntil}, stamp{&h.PartnerDue}, stamp{&h.RequestedDue}, &h.Forgotten,
		&h.Memory.RobotsRefused, text(&h.Memory.BarredPath), text(&h.PointsTo), stamp{&h.NotBefore}, text(&h.ForgottenWith), &h.OptOutInDoubt,
	}
}

// hostRow returns the host's row, or a blank one.
func (c conn) hostRow(host stargazer.Host) (hostRow, error) {
	h := hostRow{QueueEntry: stargazer.QueueEntry{Host: host, Due: stargazer.AtOnce}}
	err := c.row("SELECT "+hostColumns+" FROM hosts WHERE host = $1", host).Scan(h.fields()...)
	h.stored = err == nil
	return h, unlessMissing(err)
}

func (t tx) saveHost(h hostRow) error {
	if !h.stored {
		if err := t.dropName(h.Host); err != nil {
			return err
		}
	}
	return t.exec(saveHostQuery, append([]any{h.Host, h.Host.Domain()}, h.fields()...)...)
}

// changeHost loads a host's row, and saves it if change returns true. A forgotten
// host is left as it is.
func (t tx) changeHost(host stargazer.Host, change func(*hostRow) bool) error {
	h, err := t.hostRow(host)
	if err != nil || h.Forgotten || !change(&h) {
		return err
	}
	return t.saveHost(h)
}
