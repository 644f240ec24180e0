package main

import (
	"context"
	"flag"
	"fmt"

	"example.org/stargazer/stargazer/store"
)

func backupCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var db database
	db.declare(flags)
	return func(ctx context.Context, files []string) error {
		if len(files) != 1 {
			return usagef("use: stargazer backup FILE")
		}
		s, err := db.openAnyFormat(ctx)
		if err != nil {
			return err
		}
		defer s.Close()
		if err := s.Backup(ctx, files[0]); err != nil {
			return fmt.Errorf("no backup was written: %w", err)
		}
		_, err = fmt.Fprintln(p.stdout, "wrote", files[0])
		return err
	}
}

func restoreCommand(p program, flags *flag.FlagSet) func(context.Context, []string) error {
	var db database
	db.declare(flags)
	nothingSince := flags.Bool("no-visits-since", false, "the service was stopped before the backup and has not run since, so the crawl need not pause")
	return func(ctx context.Context, files []string) error {
		if len(files) != 1 {
			return usagef("use: stargazer restore FILE")
		}
		backup, err := store.OpenBackup(ctx, files[0])
		if err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		defer backup.Close()
		s, err := db.open(ctx, db.config())
		if err != nil {
			return err
		}
		defer s.Close()
		restored, err := s.Restore(ctx, backup, *nothingSince)
		if err != nil {
			return err
		}
		fmt.Fprintf(p.stdout, "restored %s; opt-outs kept from the database it replaced: %d\n", files[0], restored.Removals)
		if restored.Pause > 0 {
			fmt.Fprintf(p.stdout, "The crawl pauses for %s: this database cannot know who was visited after the backup.\n"+
				"If nobody was, restore again with --no-visits-since.\n", restored.Pause)
		}
		return s.Scrub(ctx)
	}
}
