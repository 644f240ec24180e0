package main

import (
	"context"
	"errors"
	"flag"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// hostAction is what a command does to each host that it is given, or undoes.
type hostAction func(p program, ctx context.Context, s *store.Store, host stargazer.Host, undo bool) error

func hostsCommand(undoUsage string, act hostAction) func(program, *flag.FlagSet) func(context.Context, []string) error {
	return func(p program, flags *flag.FlagSet) func(context.Context, []string) error {
		var db database
		db.declare(flags)
		undo := flags.Bool("undo", false, undoUsage)
		return func(ctx context.Context, names []string) error { return p.actOnHosts(ctx, db, names, *undo, act) }
	}
}

// actOnHosts checks all names before it changes anything. A failure for one does not stop the others.
func (p program) actOnHosts(ctx context.Context, db database, names []string, undo bool, act hostAction) (err error) {
	hosts := make([]stargazer.Host, len(names))
	for i, name := range names {
		if hosts[i], err = (stargazer.Names{Lab: true}).ParseTyped(name); err != nil {
			return usagef("nothing was changed: %q is %w", name, err)
		}
	}
	s, err := db.openExisting(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	for _, host := range hosts {
		err = errors.Join(err, act(p, ctx, s, host, undo))
	}
	return errors.Join(err, s.Scrub(ctx))
}
