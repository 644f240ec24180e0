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
	switch format, wrongFormat := errors.AsType[*store.FormatError](err); {
	case errors.Is(err, store.ErrNoDatabase):
		return nil, usagef("no database in %s: give the --data or --database-url that serve uses", place)
	case wrongFormat:
		return nil, fmt.Errorf("nothing was changed in %s: %w", place, format)
	case err != nil:
		return nil, fmt.Errorf("%w (check %s)", err, flagName)
	}
	return s, nil
}

// existing refuses a wrong place, where a command would seem to succeed on a new, empty
// database. It also refuses an older format, whose service may still be running.
func (d database) existing() store.Config {
	config := d.config()
	config.Existing = true
	return config
}

func (d database) openExisting(ctx context.Context) (*store.Store, error) {
	return d.open(ctx, d.existing())
}

// openAnyFormat opens an older database as it is, to be read.
func (d database) openAnyFormat(ctx context.Context) (*store.Store, error) {
	config := d.existing()
	config.AnyFormat = true
	return d.open(ctx, config)
}
