package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"example.org/stargazer/stargazer/queue"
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
		err = p.restore(ctx, db, backup, files[0], *nothingSince)
		if errors.Is(err, store.ErrPartnersArePrivate) {
			return refuseRestore(db, backup.History)
		}
		return err
	}
}

func refuseRestore(db database, backup queue.CrawlHistory) error {
	cause := "this backup never crawled, so its servers are your server's partners, and this database would list them in its public census"
	if backup.Crawled {
		cause = "the servers in this database are your server's partners, and some would be kept in the public census of this backup"
	}
	return usagef("nothing was changed: %s. Restore it into a new --data or --database-url, and carry removals over with: %s. "+
		"A database of partners can then crawl only with --publish-exchange, which also publishes the exchange of past days", cause, db.carryRemovals())
}

func (p program) restore(ctx context.Context, db database, backup *store.Backup, file string, nothingSince bool) error {
	config := db.config()
	config.Suits = backup.History.MayReplace
	s, err := db.open(ctx, config)
	if err != nil {
		return err
	}
	defer s.Close()
	restored, err := s.Restore(ctx, backup, nothingSince)
	if err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "restored %s; opt-outs kept from the database it replaced: %d\n", file, restored.Removals)
	if restored.Logged > 0 {
		fmt.Fprintf(p.stdout, "Opt-outs and returns since the backup, repeated from %s: %d\n", store.RemovalLogName, restored.Logged)
	}
	if restored.RemovalsUnknown {
		fmt.Fprintf(p.stdout, "There is no whole %s from the time since the backup, so later removals may be missing. Before you start the service,\n"+
			"repeat each stargazer forget and forget --undo since then, also for the servers that used the removal form.\n"+
			"Servers that have barred us in robots.txt since then are listed until their next visit.\n", store.RemovalLogName)
	}
	if restored.Pause > 0 {
		fmt.Fprintf(p.stdout, "The crawl pauses for %s: this database cannot know who was visited after the backup.\n"+
			"If nobody was, restore again with --no-visits-since.\n", restored.Pause)
	}
	return s.Scrub(ctx)
}
