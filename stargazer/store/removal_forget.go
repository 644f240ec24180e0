package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/stargazer/stargazer"
)

// Removal is what came of forgetting a name.
type Removal struct {
	WasListed bool
	Along     []stargazer.Host // all that the name's removal has taken along, servers or not
	// Unlisted are those of them that were listed until now, and so may be named in public.
	Unlisted []stargazer.Host
	// StillListed may be the server that was meant, though nothing proves that it belongs to the name.
	StillListed []stargazer.Host
}

// Forget erases a host on request and keeps the crawler from it for good. The server
// behind a name goes with it. Call Scrub afterwards.
func (s *Store) Forget(ctx context.Context, host stargazer.Host) (r Removal, err error) {
	err = s.write(ctx, "forget "+string(host), func(t tx) error {
		d := &directory{conn: t.conn}
		before, pointsTo := d.RecordOf(host), d.PointsTo(host)
		near := d.hosts("SELECT host FROM servers WHERE domain = $1 OR own_domain = $2 OR host = $3 OR host = $4 ORDER BY host",
			host.Domain(), host, pointsTo, before.AliasOf)
		listed := slices.DeleteFunc(near, func(name stargazer.Host) bool { return name == host || !d.RecordOf(name).Listed() })
		if d.note(t.forget(host, "")); d.err != nil {
			return d.err
		}
		r = Removal{WasListed: before.Listed(), Along: d.forgottenWith(host)}
		for _, name := range listed {
			switch {
			case !d.RecordOf(name).Listed():
				r.Unlisted = append(r.Unlisted, name)
			case host.MayMean(name), name == pointsTo, name == before.AliasOf:
				r.StillListed = append(r.StillListed, name)
			}
		}
		return d.err
	})
	return r, err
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
	if !h.Forgotten || h.ForgottenWith != "" {
		t.noteRemoval(removal{kind: wasForgotten, host: host, with: with})
	}
	h.Forget(with, before.OptOut())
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

func (d *directory) forgottenWith(host stargazer.Host) []stargazer.Host {
	return d.hosts("SELECT host FROM hosts WHERE forgotten_with = $1 ORDER BY host", host)
}

// UndoForget lets the crawler visit a forgotten host again, and those that its removal
// took along. It returns those of them that had opted out before, and so still keep
// out. It returns ErrNotFound for a host that is not forgotten.
func (s *Store) UndoForget(ctx context.Context, host stargazer.Host) (keepOut []stargazer.Host, err error) {
	err = s.write(ctx, "undo forgetting "+string(host), func(t tx) error {
		h, err := t.hostRow(host)
		switch {
		case err != nil:
			return err
		case !h.Forgotten:
			return ErrNotFound
		case h.ForgottenWith != "":
			return fmt.Errorf("it was removed with %s, so undo that name's removal", h.ForgottenWith)
		}
		keepOut, err = t.undoForget(host)
		return err
	})
	return keepOut, err
}

func (t tx) undoForget(host stargazer.Host) (keepOut []stargazer.Host, err error) {
	t.noteRemoval(removal{kind: wasUndone, host: host})
	d := &directory{conn: t.conn}
	banned := d.entry(host).OptOutBefore == stargazer.Erased
	for _, name := range append([]stargazer.Host{host}, d.forgottenWith(host)...) {
		before := d.RecordOf(name)
		h, err := t.hostRow(name)
		d.note(err)
		after := before.Readmitted(h.OptOutBefore)
		if after.Status == stargazer.OptedOut {
			keepOut = append(keepOut, name)
		} else if banned { // The domain's ban covers the servers behind it again.
			after.OwnDomain = host
			after = after.WithOriginal(host)
		}
		h.Unforget(t.schedule, t.now)
		d.note(t.saveHost(h))
		d.note(t.saveServer(before, after, t.now))
		d.note(t.settleAliases(name))
	}
	return keepOut, d.err
}

// ForgetAsIn repeats the removals on request that another database holds, which may be of
// an older format. Opt-outs by robots.txt are left for the crawler to find. It returns their number.
func (s *Store) ForgetAsIn(ctx context.Context, other *Store) (int, error) {
	from, with := other.read(ctx), "forgotten_with"
	format, err := from.StoredFormat()
	if err != nil {
		return 0, failed("read the removals", err)
	}
	if format < firstWithRemovedWith {
		with = "NULL"
	}
	removals, err := list(from, func(r *removal) []any { return []any{&r.host, text(&r.with)} }, "SELECT host, "+with+" FROM hosts WHERE forgotten ORDER BY host")
	if err != nil {
		return 0, failed("read the removals", err)
	}
	return len(removals), s.write(ctx, "repeat the removals", func(t tx) error {
		for _, r := range removals {
			if err := t.forget(r.host, r.with); err != nil {
				return err
			}
		}
		return nil
	})
}

// KeptOutBy returns the domain whose opt-out keeps a name unlisted, or nothing.
func (s *Store) KeptOutBy(ctx context.Context, host stargazer.Host) (stargazer.Host, error) {
	d := &directory{conn: s.read(ctx)}
	r := d.RecordOf(host)
	domain := r.KeptOutBy(d.RecordOf(r.AliasOf))
	return domain, failed("look for what keeps out "+string(host), d.err)
}
