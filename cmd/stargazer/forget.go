package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

func forgetCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var db database
	db.declare(flags)
	undo := flags.Bool("undo", false, "allow visits again; what was erased stays erased")
	return func(ctx context.Context, names []string) error {
		hosts, err := typedHosts(names)
		if err != nil {
			return err
		}
		s, err := db.openExisting(ctx)
		if err != nil {
			return err
		}
		defer s.Close()
		if *undo {
			return p.undoForget(ctx, s, hosts)
		}
		if err := s.Forget(ctx, hosts...); err != nil {
			return err
		}
		for _, host := range hosts {
			fmt.Fprintln(p.stdout, host, "is erased and will not be visited again")
			along, err := s.ForgottenWith(ctx, host)
			if err != nil {
				return err
			}
			for _, name := range along {
				fmt.Fprintf(p.stdout, "so is %s, which is the same server\n", name)
			}
		}
		return s.Scrub(ctx)
	}
}

func typedHosts(names []string) ([]stargazer.Host, error) {
	hosts := make([]stargazer.Host, len(names))
	for i, name := range names {
		var err error
		if hosts[i], err = (stargazer.Names{Lab: true}).ParseTyped(name); err != nil {
			return nil, usagef("nothing was changed: %q is %w", name, err)
		}
	}
	return hosts, nil
}

func (p program) undoForget(ctx context.Context, s *store.Store, hosts []stargazer.Host) (failed error) {
	for _, host := range hosts {
		switch err := s.UndoForget(ctx, host); {
		case errors.Is(err, store.ErrNotFound):
			failed = errors.Join(failed, fmt.Errorf("%s was not forgotten", host))
		case err != nil:
			return err
		default:
			fmt.Fprintln(p.stdout, host, "may be visited again")
		}
	}
	return failed
}
