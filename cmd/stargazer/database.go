package main

import (
	"context"
	"flag"
	"os"
	"path/filepath"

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

// openExisting refuses a wrong folder, where a command would seem to succeed on
// a new, empty database. A folder that was named and made beforehand is taken.
func (d database) openExisting(ctx context.Context) (*store.Store, error) {
	if d.url == "" {
		proof := d.dir
		if entries, _ := os.ReadDir(d.dir); d.dir == defaultData || len(entries) > 0 {
			proof = filepath.Join(d.dir, store.FileName)
		}
		if _, err := os.Stat(proof); err != nil {
			return nil, usagef("no database in %s (%w): give the --data or --database-url that serve uses", d.dir, err)
		}
	}
	return store.Open(ctx, d.config())
}
