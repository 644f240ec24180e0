package storetest

import (
	"context"
	"hash/crc32"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
)

// Start is the time at which a DB's clock starts.
var Start = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)

// DB is a fresh store on a clock that the test moves.
type DB struct {
	*store.Store
	Config store.Config
	Clock  *lab.Clock
	t      testing.TB
}

// Engine is one of the two databases.
type Engine struct {
	Name   string
	Config func(testing.TB) store.Config // of a new, empty database
}

// The engines.
var (
	SQLite   = Engine{"sqlite", func(t testing.TB) store.Config { return store.Config{Dir: t.TempDir(), Disposable: true} }}
	Postgres = Engine{"postgres", func(t testing.TB) store.Config { return store.Config{URL: PostgresURL(t), Disposable: true} }}
	Engines  = []Engine{SQLite, Postgres}
)

// Each runs a test on both engines at once, so the two runs must not change
// anything that they share. Unlike t.Parallel, it returns when both have ended.
func Each(t *testing.T, test func(*testing.T, *DB)) {
	var runs sync.WaitGroup
	for _, engine := range Engines {
		runs.Go(func() { t.Run(engine.Name, func(t *testing.T) { test(t, engine.Open(t)) }) })
	}
	runs.Wait()
}

// Open returns a new, empty database that is closed with the test.
func (e Engine) Open(t testing.TB) *DB {
	t.Helper()
	db := &DB{Config: e.Config(t), Clock: lab.NewClock(Start), t: t}
	db.Config.Clock, db.Config.TrustsClock, db.Config.LotKey = db.Clock, true, 1
	db.open()
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (db *DB) open() {
	db.t.Helper()
	var err error
	db.Store, err = store.Open(db.t.Context(), db.Config)
	db.Must(err)
}

// Reopen closes the store and opens it again, as a restart does.
func (db *DB) Reopen() {
	db.t.Helper()
	db.Must(db.Close())
	db.open()
}

// StartAsService reopens the store as serve does, so that it doubts a clock that jumps.
func (db *DB) StartAsService() {
	db.t.Helper()
	db.Config.TrustsClock = false
	db.Reopen()
}

// Must ends the test on an error.
func (db *DB) Must(err error) {
	db.t.Helper()
	if err != nil {
		db.t.Fatal(err)
	}
}

// Forget removes hosts on request.
func (db *DB) Forget(ctx context.Context, hosts ...stargazer.Host) (err error) {
	for _, host := range hosts {
		if err == nil {
			_, err = db.Store.Forget(ctx, host)
		}
	}
	return err
}

// UndoForget undoes that.
func (db *DB) UndoForget(ctx context.Context, host stargazer.Host) error {
	_, err := db.Store.UndoForget(ctx, host)
	return err
}

// Visit records a report through a real claim. It first moves the clock to
// when the pace and the host's week allow one.
func (db *DB) Visit(report stargazer.Report) {
	db.t.Helper()
	ctx := db.t.Context()
	db.Clock.Advance(db.Schedule().Pace)
	queued, err := db.Queued(ctx, report.Host)
	db.Must(err)
	if queued.Earliest.After(db.Clock.Now()) {
		db.Clock.Set(queued.Earliest)
	}
	claim, err := db.Claim(ctx, report.Host)
	db.Must(err)
	db.Must(db.SaveVisit(ctx, claim, report))
	db.Must(db.TakeIn(ctx, report.Host, report.Peers))
}

// Described returns the report of a plain server with that many accounts. No
// two hosts get the same description, and large ones are seldom twins.
func Described(host stargazer.Host, accounts int64) stargazer.Report {
	postsEach := int64(100)
	if accounts >= stargazer.Believable().TwinAccounts {
		postsEach = 1 + int64(crc32.ChecksumIEEE([]byte(host))%300)
	}
	return stargazer.Report{
		Host: host, Outcome: stargazer.Described, OwnDomain: host,
		Description: stargazer.Description{
			Software: "mastodon", Version: "4.4.3", Title: "Title of " + string(host), Languages: "en",
			Accounts: stargazer.CountOf(accounts), MonthlyActive: stargazer.CountOf(accounts / 5),
			Posts: stargazer.CountOf(accounts * postsEach), OpenRegistrations: stargazer.FlagOf(true),
		},
		Location: stargazer.Location{Country: "DE", City: "Falkenstein", ASN: 64500, Network: "Plain Hosting"},
	}
}
