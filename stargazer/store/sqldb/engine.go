// Package sqldb connects to SQLite or PostgreSQL: the pools, the statement cache, the few
// places where their SQL differs, and the migration runner.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// Engine holds all that differs between SQLite and PostgreSQL. Writers have
// connections of their own, so that no number of readers can starve them.
type Engine struct {
	readers, writers *pool
	reserved         *pool             // readers for Store.Reserved
	Types            *strings.Replacer // for the words in braces in migrations
	Pairs            string            // the JSON object $1 as rows of key and value
	Among            string            // a format: "is one of" a subquery
	ExchangeOf       string            // a format: the rows e of exchange on the day $2, for each key of a subquery
	DayNumber        string            // the text column day as a dayNumber
	countTables      string            // those that have the name $1
	ClockQuery       string
	lockQuery        string
	File             string // empty for PostgreSQL
}

const (
	readConnections     = 4
	reservedConnections = 2
	// usualPatience outlasts another process's VACUUM.
	usualPatience = "busy_timeout(60000)"
	// readerCache is 256 KiB. Any write empties a reader's cache, and the system caches the file too.
	readerCache = "cache_size(-256)"

	// Until format 5, a row of digests held a run of them. These split the runs.
	digestsFromRuns = "(SELECT day, host, key_tag, substr(digests, 8 * place.key + 1, 8) AS digest FROM digests, %s) AS single"
	sqlitePlaces    = "json_each('[' || substr(replace(hex(zeroblob(length(digests) / 8)), '00', ',0'), 2) || ']') AS place"
	postgresPlaces  = "generate_series(0, length(digests) / 8 - 1) AS place (key)"

	sqliteDayNumber   = "unixepoch(day) / 86400"
	postgresDayNumber = "CAST(day AS DATE) - DATE '1970-01-01'"
)

// Close closes all connections.
func (e Engine) Close() error {
	return errors.Join(e.readers.Close(), e.reserved.Close(), e.writers.Close())
}

// OpenSQLite opens a file, and creates it if there is none. A disposable database does not wait for the disk.
func OpenSQLite(ctx context.Context, file string, disposable bool) (Engine, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return Engine{}, err
	}
	durability := "synchronous(FULL)" // a claim lost to a power cut could break a server's week
	if disposable {
		durability = "synchronous(OFF)"
	}
	connect := func(size int, pragmas ...string) *pool {
		query := url.Values{"_pragma": append(pragmas, usualPatience), "_txlock": {"immediate"}}
		db, _ := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: query.Encode()}).String()) // fails only for an unknown driver
		return newPool(db, size, true)
	}
	e := Engine{
		writers:  connect(1, durability, "secure_delete(ON)", "journal_size_limit(16777216)"),
		readers:  connect(readConnections, "query_only(ON)", readerCache),
		reserved: connect(reservedConnections, "query_only(ON)", readerCache),
		Types: strings.NewReplacer("{key}", "TEXT", "{bytes}", "BLOB", "{clustered}", "WITHOUT ROWID", "{random lot}", "random() & 1073741823",
			"{day as number}", sqliteDayNumber, "{traffic as bytes}", "CAST(traffic AS BLOB)",
			"{digests from runs}", fmt.Sprintf(digestsFromRuns, sqlitePlaces)),
		DayNumber:   sqliteDayNumber,
		countTables: "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name = $1",
		Pairs:       "json_each($1)",
		Among:       "IN (%s)",
		ExchangeOf:  "(%s) k CROSS JOIN exchange e ON e.day = $2 AND e.host = k.key",
		File:        file,
	}
	if err := useWriteAheadLog(ctx, e.writers.DB); err != nil {
		return Engine{}, errors.Join(err, e.Close())
	}
	return e, nil
}

// useWriteAheadLog retries because SQLite does not wait out a second process
// that is switching the same new file.
func useWriteAheadLog(ctx context.Context, db *sql.DB) (err error) {
	for range 100 {
		_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if !IsBusy(err) {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

// IsBusy reports whether another connection held a lock that SQLite needed.
func IsBusy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlitelib.SQLITE_BUSY
}

// OpenPostgres connects when the first query comes. A disposable database does not wait for the disk.
func OpenPostgres(address string, disposable bool) (Engine, error) {
	server, err := pgx.ParseConfig(address)
	if err != nil { // the parser's own message may quote the password
		return Engine{}, errors.New("the URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE")
	}
	if server.ConnectTimeout == 0 {
		server.ConnectTimeout = 10 * time.Second
	}
	// Every frequent query has an index, and a plan cached while the tables
	// were empty must not scan them once they are not. The time-out frees the
	// lock of a replica that froze or lost its network in mid-transaction.
	settings := "SET enable_seqscan = off; SET jit = off; SET idle_in_transaction_session_timeout = '60s'"
	if disposable {
		settings += "; SET synchronous_commit = off"
	}
	connect := func(size int) *pool {
		db := stdlib.OpenDB(*server, stdlib.OptionAfterConnect(func(ctx context.Context, c *pgx.Conn) error {
			_, err := c.Exec(ctx, settings)
			return err
		}))
		return newPool(db, size, false)
	}
	return Engine{
		writers:  connect(4),
		readers:  connect(readConnections),
		reserved: connect(reservedConnections),
		Types: strings.NewReplacer("{key}", `TEXT COLLATE "C"`, "{bytes}", "BYTEA", "{clustered}", "", "{random lot}", "floor(random() * 1073741824)",
			"{day as number}", postgresDayNumber, "{traffic as bytes}", "convert_to(traffic, 'UTF8')",
			"{digests from runs}", fmt.Sprintf(digestsFromRuns, postgresPlaces)),
		DayNumber: postgresDayNumber,
		Pairs:     "json_each_text(CAST($1 AS json))",
		// The planner's statistics miss today's rows, so it would run an IN subquery again for each row.
		Among: "= ANY (ARRAY(%s))",
		// For the same reason, any plain join would read the whole day for each key.
		ExchangeOf:  "(%s) k CROSS JOIN LATERAL (SELECT * FROM exchange WHERE day = $2 AND host = k.key LIMIT 1) e",
		countTables: "SELECT count(to_regclass(CAST($1 AS TEXT)))",
		ClockQuery:  "SELECT CAST(floor(extract(epoch FROM clock_timestamp()) * 1000) AS BIGINT)",
		lockQuery:   "SELECT pg_advisory_xact_lock(1400136050)", // "Star" in ASCII
	}, nil
}
