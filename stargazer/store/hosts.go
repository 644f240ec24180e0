package store

import (
	"time"

	"example.org/stargazer/stargazer"
)

// hostRow is a host's place in the queue.
type hostRow struct {
	host          stargazer.Host
	lane          stargazer.Lane
	due           time.Time
	rest          int
	failures      int
	lastVisit     time.Time
	openSlot      int64
	missedAt      time.Time
	partnerUntil  time.Time
	partnerDue    time.Time
	requestedDue  time.Time
	notBefore     time.Time // the end of its Retry-After
	forgotten     bool
	forgottenWith stargazer.Host // the name whose removal took it along, if one did
	memory        stargazer.Memory
	pointsTo      stargazer.Host
	stored        bool
}

// atOnce is a due time that has always passed.
var atOnce = time.UnixMilli(0).UTC()

const hostColumns = "lane, due, rest, failures, last_visit, open_slot, missed_at, partner_until, partner_due, " +
	"requested_due, forgotten, robots_refused, barred_path, points_to, not_before, forgotten_with"

var saveHostQuery = upsert("hosts", "host", "domain, "+hostColumns)

func (h *hostRow) fields() []any {
	return []any{
		text(&h.lane), stamp{&h.due}, &h.rest, &h.failures, stamp{&h.lastVisit}, number(&h.openSlot), stamp{&h.missedAt},
		stamp{&h.partnerUntil}, stamp{&h.partnerDue}, stamp{&h.requestedDue}, &h.forgotten,
		&h.memory.RobotsRefused, text(&h.memory.BarredPath), text(&h.pointsTo), stamp{&h.notBefore}, text(&h.forgottenWith),
	}
}

// hostRow returns the host's row, or a blank one.
func (c conn) hostRow(host stargazer.Host) (hostRow, error) {
	h := hostRow{host: host, due: atOnce}
	err := c.row("SELECT "+hostColumns+" FROM hosts WHERE host = $1", host).Scan(h.fields()...)
	if missing(err) {
		return h, nil
	}
	h.stored = true
	return h, err
}

func (t tx) saveHost(h hostRow) error {
	if !h.stored {
		if err := t.dropName(h.host); err != nil {
			return err
		}
	}
	return t.exec(saveHostQuery, append([]any{h.host, h.host.Domain()}, h.fields()...)...)
}

// changeHost saves the host's row if change returns true. A forgotten host is
// left as it is.
func (t tx) changeHost(host stargazer.Host, change func(*hostRow) bool) error {
	h, err := t.hostRow(host)
	if err != nil || h.forgotten || !change(&h) {
		return err
	}
	return t.saveHost(h)
}

// earliest is when the host's week, and any Retry-After, is over.
func (s *Store) earliest(h hostRow) time.Time {
	if h.lastVisit.IsZero() {
		return atOnce
	}
	if h.openSlot != 0 { // it may never have said when it arrived
		return h.lastVisit.Add(s.leeway() + s.schedule.Revisit)
	}
	return later(h.lastVisit.Add(s.schedule.Revisit), h.notBefore)
}

// partnerTurn is when a partner is due: weekly while it answers, else as its
// back-off says.
func (s *Store) partnerTurn(h hostRow) time.Time {
	switch {
	case h.partnerUntil.IsZero():
		return time.Time{}
	case h.failures > 0:
		return h.due
	}
	return s.earliest(h)
}

// rest makes the host wait that many Revisits from the given time.
func (s *Store) rest(h *hostRow, from time.Time, revisits int) {
	h.rest, h.due = revisits, from.Add(time.Duration(revisits)*s.schedule.Revisit)
	h.partnerDue = s.partnerTurn(*h)
}

// moveUp puts the host in a lane, due as soon as its week allows.
func (s *Store) moveUp(h *hostRow, lane stargazer.Lane, notBefore time.Time) {
	h.lane, h.rest, h.due = lane, 0, notBefore
	if !h.lastVisit.IsZero() {
		s.rest(h, h.lastVisit, 1)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
