package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strings"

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

// place never shows the URL, which may hold a password.
func (d database) place() string {
	if d.url != "" {
		return "PostgreSQL"
	}
	return d.dir
}

// noDatabase is store.ErrNoDatabase in the admin's words.
type noDatabase struct{ place string }

func (e noDatabase) Error() string {
	return "no database in " + e.place + ": give the --data or --database-url that serve uses"
}

func (noDatabase) Unwrap() error { return store.ErrNoDatabase }

func (d database) open(ctx context.Context, config store.Config) (*store.Store, error) {
	s, err := store.Open(ctx, config)
	switch format, wrongFormat := errors.AsType[*store.FormatError](err); {
	case err == nil:
		return s, nil
	case errors.Is(err, store.ErrNoDatabase):
		return nil, usageError{noDatabase{d.place()}}
	case wrongFormat:
		return nil, fmt.Errorf("nothing was changed in %s: %w", d.place(), format)
	case d.url != "":
		return nil, fmt.Errorf("%w (check --database-url)", err)
	}
	return nil, fmt.Errorf("%w (check --data)", err)
}

// carryRemovals is the command that gives a new database the removals of this one.
func (d database) carryRemovals() string {
	if d.url != "" {
		return "stargazer forget --from THIS-URL --database-url NEW-URL"
	}
	return "stargazer forget --from " + shellWord(d.dir) + " --data NEW-DIR"
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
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
