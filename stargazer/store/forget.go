package store

import (
	"cmp"
	"context"
	"fmt"

	"example.org/stargazer/stargazer"
)

// Forget erases hosts on request and keeps the crawler from them for good. The
// server behind a name goes with it. Call Scrub afterwards.
func (s *Store) Forget(ctx context.Context, hosts ...stargazer.Host) error {
	return s.write(ctx, "forget", func(t tx) error {
		for _, host := range hosts {
			if err := t.forget(host, ""); err != nil {
				return err
			}
		}
		return nil
	})
}

// forget removes a host, for its own sake or with the name whose removal was asked for.
func (t tx) forget(host, with stargazer.Host) error {
	h, err := t.hostRow(host)
	if err != nil || h.Forgotten && with != "" {
		return err
	}
	d := &directory{conn: t.conn}
	before := d.RecordOf(host)
	along := before.RemovedWith(h.PointsTo, d.hosts("SELECT host FROM servers WHERE own_domain = $1", host), d.aliasesOf(host))
	h.Forget(with)
	if d.note(t.saveHost(h)); d.err == nil {
		d.note(t.erase(before))
	}
	for _, name := range along {
		if d.err == nil {
			d.note(t.forget(name, cmp.Or(with, host)))
		}
	}
	return d.err
}

// ForgottenWith returns the hosts that a name's removal took along.
func (s *Store) ForgottenWith(ctx context.Context, host stargazer.Host) ([]stargazer.Host, error) {
	d := &directory{conn: s.read(ctx)}
	along := d.forgottenWith(host)
	return along, failed("read what was removed with "+string(host), d.err)
}

func (d *directory) forgottenWith(host stargazer.Host) []stargazer.Host {
	return d.hosts("SELECT host FROM hosts WHERE forgotten_with = $1 ORDER BY host", host)
}

// UndoForget lets the crawler visit a forgotten host again, and those that its
// removal took along. It returns ErrNotFound for a host that is not forgotten.
func (s *Store) UndoForget(ctx context.Context, host stargazer.Host) error {
	return s.write(ctx, "undo forgetting "+string(host), func(t tx) error {
		h, err := t.hostRow(host)
		switch {
		case err != nil:
			return err
		case !h.Forgotten:
			return ErrNotFound
		case h.ForgottenWith != "":
			return fmt.Errorf("it was removed with %s, so undo that name's removal", h.ForgottenWith)
		}
		d := &directory{conn: t.conn}
		for _, name := range append(d.forgottenWith(host), host) {
			h := hostRow{d.QueueEntry(name), true}
			h.Forgotten, h.ForgottenWith = false, ""
			h.MoveUp(s.schedule, stargazer.LeadLane, t.now)
			d.note(t.saveHost(h))
			d.note(t.saveServer(d.RecordOf(name), stargazer.Record{Server: stargazer.Server{Host: name, Status: stargazer.Down}}, t.now))
			d.note(t.settleAliases(name))
		}
		return d.err
	})
}
