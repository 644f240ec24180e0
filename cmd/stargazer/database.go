package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"example.org/stargazer/stargazer/store"
)

const defaultData = "stargazer-data"

// database is the flags that say where the data is.
type database struct{ dir, url string }

func (d *database) declare(flags *flag.FlagSet) {
	flags.StringVar(&d.dir, "data", defaultData, "the `DIR` of the SQLite database and the geo files")
	flags.StringVar(&d.url, "database-url", "", "a PostgreSQL `URL`, in place of SQLite")
}

func (d database) config() store.Config { return store.Config{Dir: d.dir, URL: d.url} }

func (d database) open(ctx context.Context, config store.Config) (*store.Store, error) {
	s, err := store.Open(ctx, config)
	place, flagName := d.dir, "--data"
	if d.url != "" {
		place, flagName = "PostgreSQL", "--database-url"
	}
	switch {
	case errors.Is(err, store.ErrNoDatabase):
		return nil, usagef("no database in %s: give the --data or --database-url that serve uses", place)
	case err != nil:
		return nil, fmt.Errorf("%w (check %s)", err, flagName)
	}
	return s, nil
}

// openExisting refuses a wrong place, where a command would seem to succeed on
// a new, empty database.
func (d database) openExisting(ctx context.Context) (*store.Store, error) {
	config := d.config()
	config.Existing = true
	return d.open(ctx, config)
}
