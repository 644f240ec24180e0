package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// hostAction is what a command does to each host that it is given, or undoes.
type hostAction func(p program, ctx context.Context, s *store.Store, host stargazer.Host, undo bool) error

// hostsCommand checks all names before it changes anything. A failure for one does not stop the others.
func hostsCommand(undoUsage string, act hostAction) func(program, *flag.FlagSet) func(context.Context, []string) error {
	return func(p program, flags *flag.FlagSet) func(context.Context, []string) error {
		var db database
		db.declare(flags)
		undo := flags.Bool("undo", false, undoUsage)
		return func(ctx context.Context, names []string) (err error) {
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
				err = errors.Join(err, act(p, ctx, s, host, *undo))
			}
			return errors.Join(err, s.Scrub(ctx))
		}
	}
}

var forgetCommand = hostsCommand("allow visits again; what was erased stays erased", program.forget)

func (p program) forget(ctx context.Context, s *store.Store, host stargazer.Host, undo bool) error {
	if undo {
		err := s.UndoForget(ctx, host)
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("%s was not forgotten", host)
		} else if err == nil {
			fmt.Fprintln(p.stdout, host, "may be visited again")
		}
		return err
	}
	if err := s.Forget(ctx, host); err != nil {
		return err
	}
	fmt.Fprintln(p.stdout, host, "is erased and will not be visited again")
	along, err := s.ForgottenWith(ctx, host)
	for _, name := range along {
		fmt.Fprintf(p.stdout, "so is %s, which is the same server\n", name)
	}
	return err
}
