package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

func forgetCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var db database
	db.declare(flags)
	undo := flags.Bool("undo", false, "allow visits again; what was erased stays erased")
	from := flags.String("from", "", "in place of HOST: repeat the removals of another `DATABASE`, a --data folder or a PostgreSQL URL")
	return func(ctx context.Context, names []string) error {
		switch {
		case *from == "" && len(names) == 0:
			return usagef("use: stargazer forget HOST...")
		case *from == "":
			return p.actOnHosts(ctx, db, names, *undo, program.forget)
		case *undo || len(names) > 0:
			return usagef("--from takes neither --undo nor a HOST")
		}
		return p.forgetFrom(ctx, db, *from)
	}
}

func (p program) forget(ctx context.Context, s *store.Store, host stargazer.Host, undo bool) error {
	if undo {
		return p.undoForget(ctx, s, host)
	}
	removal, err := s.Forget(ctx, host)
	if err != nil {
		return err
	}
	fmt.Fprintln(p.stdout, host, "is erased and will not be visited again")
	for _, name := range removal.Along {
		fmt.Fprintf(p.stdout, "so is %s, which belongs to it\n", name)
	}
	if !removal.WasListed && len(removal.Unlisted) == 0 {
		fmt.Fprintln(p.stdout, "none of this was a listed server")
	}
	for _, name := range removal.StillListed {
		fmt.Fprintf(p.stdout, "%s is still listed; if it was meant, run: stargazer forget %[1]s\n", name)
	}
	return nil
}

func (p program) undoForget(ctx context.Context, s *store.Store, host stargazer.Host) error {
	keepOut, err := s.UndoForget(ctx, host)
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("%s was not forgotten", host)
	} else if err != nil {
		return err
	}
	fmt.Fprintln(p.stdout, host, "may be visited again")
	for _, name := range keepOut {
		fmt.Fprintln(p.stdout, name, "had opted out before, and stays out until it lets us in")
	}
	return nil
}

// forgetFrom creates the database if need be, so that the removals are there before the first visit.
func (p program) forgetFrom(ctx context.Context, db database, from string) error {
	other := database{dir: from}
	if strings.Contains(from, "://") {
		other = database{url: from}
	}
	if other.url == db.url && (db.url != "" || resolved(other.dir) == resolved(db.dir)) {
		return usagef("--from names the database itself: give the new one as --data or --database-url")
	}
	source, err := other.openAnyFormat(ctx)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	defer source.Close()
	s, err := db.openExisting(ctx)
	if errors.Is(err, store.ErrNoDatabase) {
		s, err = db.open(ctx, db.config())
	}
	if err != nil {
		return err
	}
	defer s.Close()
	n, err := s.ForgetAsIn(ctx, source)
	if err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "removals carried over to %s: %d\n", db.place(), n)
	return s.Scrub(ctx)
}
