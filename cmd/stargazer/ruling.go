package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// rulingCommand returns doubt or trust.
func rulingCommand(ruling stargazer.Ruling) func(program, *flag.FlagSet) func(context.Context, []string) error {
	return hostsCommand("leave the servers' counts to the rules again",
		func(p program, ctx context.Context, s *store.Store, host stargazer.Host, undo bool) error {
			return p.rule(ctx, s, host, ruling, undo)
		})
}

func (p program) rule(ctx context.Context, s *store.Store, host stargazer.Host, ruling stargazer.Ruling, undo bool) error {
	if undo {
		switch was, err := s.Ruling(ctx, host); {
		case err != nil:
			return err
		case was != ruling:
			return fmt.Errorf("%s was not %s", host, ruling)
		}
		ruling = ""
	}
	if server, _ := s.Server(ctx, host, time.Time{}); server.Status == stargazer.Alias && ruling == stargazer.Doubted {
		return fmt.Errorf("%s is an alias and has no counts; its server is %s", host, server.AliasOf)
	}
	server, err := s.Rule(ctx, host, ruling)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return fmt.Errorf("%s is not listed, so it has no counts", host)
	case err != nil:
		return err
	case server.Status == stargazer.Alias && !undo:
		fmt.Fprintf(p.stdout, "%s is an alias of %s; if that rests on like counts alone, its next visit lists it\n", host, server.AliasOf)
	case server.Status == stargazer.Alias:
		fmt.Fprintln(p.stdout, host, "is left to the rules again")
	case server.Suspect():
		fmt.Fprintf(p.stdout, "%s is suspect and out of the totals: %s\n", host, server.Suspicion)
	case undo:
		fmt.Fprintln(p.stdout, host, "is left to the rules again, which believe its counts")
	default:
		fmt.Fprintln(p.stdout, host, "is believed, whatever it reports")
	}
	return nil
}
