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
	if err != nil || h.forgotten && with != "" {
		return err
	}
	before, err := t.serverRow(host)
	if err != nil {
		return err
	}
	along, err := t.namesOfTheSameServer(h, before)
	if err != nil {
		return err
	}
	// The last visit stays, so that an undo cannot break the host's week.
	err = t.saveHost(hostRow{
		host: host, due: atOnce, lastVisit: h.lastVisit, missedAt: h.missedAt, notBefore: h.notBefore,
		forgotten: true, forgottenWith: with, stored: h.stored,
	})
	if err != nil {
		return err
	}
	if err := t.erase(before); err != nil {
		return err
	}
	for _, name := range along {
		if err := t.forget(name, cmp.Or(with, host)); err != nil {
			return err
		}
	}
	return nil
}

// namesOfTheSameServer returns the names that a host's removal covers: those that
// give it as the domain of their accounts, and its own subdomains that it leads
// to or that lead to it. A redirect alone must not remove somebody else's server.
func (c conn) namesOfTheSameServer(h hostRow, r serverRow) ([]stargazer.Host, error) {
	names, err := list(c, whole[stargazer.Host], "SELECT host FROM servers WHERE own_domain = $1 AND host <> $1", h.host)
	if err != nil {
		return nil, err
	}
	aliases, err := c.aliasesOf(h.host)
	for _, name := range append(aliases, h.pointsTo, r.AliasOf) {
		if name.Under(h.host) {
			names = append(names, name)
		}
	}
	return names, err
}

// ForgottenWith returns the hosts that a name's removal took along.
func (s *Store) ForgottenWith(ctx context.Context, host stargazer.Host) ([]stargazer.Host, error) {
	along, err := s.read(ctx).forgottenWith(host)
	if err != nil {
		return nil, fmt.Errorf("read what was removed with %s: %w", host, err)
	}
	return along, nil
}

func (c conn) forgottenWith(host stargazer.Host) ([]stargazer.Host, error) {
	return list(c, whole[stargazer.Host], "SELECT host FROM hosts WHERE forgotten_with = $1 ORDER BY host", host)
}

// UndoForget lets the crawler visit a forgotten host again, and those that its
// removal took along. It returns ErrNotFound for a host that is not forgotten.
func (s *Store) UndoForget(ctx context.Context, host stargazer.Host) error {
	return s.write(ctx, "undo forgetting "+string(host), func(t tx) error {
		h, err := t.hostRow(host)
		switch {
		case err != nil:
			return err
		case !h.forgotten:
			return ErrNotFound
		case h.forgottenWith != "":
			return fmt.Errorf("it was removed with %s, so undo that name's removal", h.forgottenWith)
		}
		along, err := t.forgottenWith(host)
		for _, name := range append(along, host) {
			if err == nil {
				err = t.allowAgain(name)
			}
		}
		return err
	})
}

func (t tx) allowAgain(host stargazer.Host) error {
	h, err := t.hostRow(host)
	if err != nil {
		return err
	}
	h.forgotten, h.forgottenWith = false, ""
	t.moveUp(&h, stargazer.LeadLane, t.now)
	if err := t.saveHost(h); err != nil {
		return err
	}
	before, err := t.serverRow(host)
	if err != nil {
		return err
	}
	if err := t.saveServer(before, serverRow{Server: stargazer.Server{Host: host, Status: stargazer.Down}}, t.now); err != nil {
		return err
	}
	return t.settleAliases(host)
}
