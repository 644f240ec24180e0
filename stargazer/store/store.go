// Package store keeps Stargazer's data in SQLite or PostgreSQL, behind one layer of SQL.
// Each write loads rows, applies a rule and saves the result, in one transaction, so that
// promises such as the pace hold across restarts and processes.
//
// A file's name starts with what it stores or does: census, queue, exchange, notices,
// removal, backup, clock or upgrade. Start with queue_claim.go, whose Claim is the one
// gate to every visit, and then census_save_visit.go.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/sqldb"
)

// FileName is the SQLite database's name in the data folder.
const FileName = "stargazer.db"

// ErrNotFound means that the store has nothing to show under that name.
var ErrNotFound = errors.New("not found")

// ErrNoDatabase means that Config.Existing was set, and there is none.
var ErrNoDatabase = errors.New("it holds no data of Stargazer's")

// Config says where the data is.
type Config struct {
	Dir string // the folder of the SQLite database
	URL string // PostgreSQL, in place of SQLite
	// Schedule is what claims are held to. Zero is stargazer.Promised,
	// with the Revisit of the last crawler that ran.
	Schedule stargazer.Schedule
	// Clock replaces the database's own, which all its processes share.
	Clock stargazer.Clock
	// TrustsClock believes every jump at once, and stores no latest time. It is for
	// simulations, and for commands that only read.
	TrustsClock bool
	// LotKey replaces the database's own random key, so that a simulation can be repeated.
	LotKey int64
	// Existing neither creates nor upgrades: it refuses a database in which Stargazer
	// has never run, and one of an older format.
	Existing bool
	// AnyFormat, with Existing, opens an older format as it is. Such a store can only be
	// backed up, or asked for its removals.
	AnyFormat bool
	// Suits, if set, is asked before any upgrade. If it says no, Open returns ErrPartnersArePrivate.
	Suits func(queue.CrawlHistory) bool
	// OwnHost is a name of our own server, if one is known.
	OwnHost stargazer.Host
	// Disposable skips waiting for the disk, for data that need not survive a crash.
	Disposable bool

	scratch bool // it is a copy of a backup, and keeps no log of removals
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	engine   sqldb.Engine
	schedule stargazer.Schedule
	lotKey   int64 // the database's secret random id, in the column origin; see queue.LotOf

	removalLog removalLog
	clock      *clock
	own        *ownHosts
}

// Open opens the database. Unless Config.Existing is set, it creates or upgrades the tables.
func Open(ctx context.Context, config Config) (*Store, error) {
	s := &Store{clock: &clock{machine: cmp.Or[stargazer.Clock](config.Clock, stargazer.SystemClock{}), trusted: config.TrustsClock}}
	s.own = &ownHosts{configured: config.OwnHost}
	var err error
	if config.URL != "" {
		s.engine, err = sqldb.OpenPostgres(config.URL, config.Disposable)
	} else {
		s.engine, err = openFolder(ctx, config)
	}
	if s.engine.File != "" && !config.scratch {
		s.removalLog = removalLog{filepath.Join(filepath.Dir(s.engine.File), RemovalLogName), config.Disposable}
	}
	if config.Clock != nil {
		s.engine.ClockQuery = ""
	}
	if err == nil {
		if err = s.prepare(ctx, config); err != nil {
			_ = s.Close()
		}
	}
	return s, failed("open the database", err)
}

func openFolder(ctx context.Context, config Config) (sqldb.Engine, error) {
	if _, err := os.Stat(filepath.Join(config.Dir, FileName)); config.Existing && errors.Is(err, os.ErrNotExist) {
		return sqldb.Engine{}, ErrNoDatabase
	}
	if err := os.MkdirAll(config.Dir, 0o700); err != nil {
		return sqldb.Engine{}, err
	}
	return sqldb.OpenSQLite(ctx, filepath.Join(config.Dir, FileName), config.Disposable)
}

func (s *Store) prepare(ctx context.Context, config Config) error {
	if !config.Existing {
		return s.upgrade(ctx, config)
	}
	db := s.read(ctx)
	switch format, err := db.StoredFormat(); {
	case err != nil:
		return err
	case format == 0:
		return ErrNoDatabase
	case format < Format && config.AnyFormat:
		return nil
	case format != Format:
		return &FormatError{format}
	}
	return s.load(db, config)
}

// load reads what a store keeps in memory.
func (s *Store) load(db conn, config Config) error {
	var revisit int64
	if err := db.Row("SELECT origin, revisit FROM state").Scan(&s.lotKey, number(&revisit)); err != nil {
		return err
	}
	s.lotKey = cmp.Or(config.LotKey, s.lotKey)
	s.schedule = cmp.Or(config.Schedule, stargazer.Schedule{
		Pace: stargazer.Promised.Pace, Revisit: cmp.Or(time.Duration(revisit)*time.Millisecond, stargazer.Promised.Revisit),
	})
	return s.startClock(db)
}

// inSnapshot gives work a view that others' writes do not change.
func (s *Store) inSnapshot(ctx context.Context, work func(conn) error) error {
	return s.engine.InSnapshot(ctx, func(db sqldb.Conn) error { return work(conn{db}) })
}

// Close closes the database.
func (s *Store) Close() error { return s.engine.Close() }

// Reserved returns the same store with other connections for reading, so that
// the service's own work never queues behind its visitors. Close only s.
func (s *Store) Reserved() *Store {
	reserved := *s
	reserved.engine = s.engine.WithReserved()
	return &reserved
}

// Schedule returns what claims are held to.
func (s *Store) Schedule() stargazer.Schedule { return s.schedule }

// conn is a connection with the queries that both readers and writers use.
type conn struct{ sqldb.Conn }

// tx is a write transaction. It reads the clock once, when it has its turn.
type tx struct {
	conn
	*Store
	now      time.Time
	steady   time.Duration // the steady clock, just before now was read
	touched  map[stargazer.Host]map[stargazer.Day]stats.Growth
	removals *[]removal // for the log
}

func (s *Store) read(ctx context.Context) conn { return conn{s.engine.Reader(ctx)} }

// write runs a transaction, and then brings up to date what follows from its changes.
func (s *Store) write(ctx context.Context, action string, work func(tx) error) error {
	return s.locked(ctx, action, func(t tx) (err error) {
		t.steady = s.clock.Steady()
		if t.now, err = t.begin(); err != nil {
			return err
		}
		if err := work(t); err != nil {
			return err
		}
		return t.finish()
	})
}

func (t tx) finish() error {
	if err := t.settleGrowth(); err != nil {
		return err
	}
	return t.logRemovals()
}

// locked is write for tables of any format, and so gives the transaction no time.
func (s *Store) locked(ctx context.Context, action string, work func(tx) error) error {
	return failed(action, s.engine.Transact(ctx, func(db sqldb.Conn) error {
		return work(tx{conn: conn{db}, Store: s, touched: map[stargazer.Host]map[stargazer.Day]stats.Growth{}, removals: new([]removal)})
	}))
}

// missing reports whether a query for one row found none.
func missing(err error) bool { return errors.Is(err, sql.ErrNoRows) }

// unlessMissing drops the error of a query for one row that found none.
func unlessMissing(err error) error {
	if missing(err) {
		return nil
	}
	return err
}

// failed names the action in an error, if there is one.
func failed(action string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}
