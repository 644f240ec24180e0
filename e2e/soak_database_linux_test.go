package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

var noDatabaseYet = storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{} }}

// soakDatabase is the soak's own way into the database, and the ways to break it.
type soakDatabase struct {
	t           testing.TB
	driver, dsn string
	claimLog    string // statements that have each claim noted in soak_claims
	faults      []fault
	shift       time.Duration // how far its clock is ahead of the machine's, jumps aside
	midnight    time.Time     // by the machine's clock; zero if the soak need not cross one
}

// use connects anew each time, so that the soak never holds the database open.
func (d *soakDatabase) use(work func(*sql.DB) error) error {
	db, err := sql.Open(d.driver, d.dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	return work(db)
}

func (d *soakDatabase) exec(statements string) error {
	return d.use(func(db *sql.DB) error { _, err := db.Exec(statements); return err })
}

func (d *soakDatabase) now() time.Time { return time.Now().Add(d.shift) }

// checkNothingAhead looks for what a clock that jumped may have left.
func (d *soakDatabase) checkNothingAhead() {
	now := d.now()
	expect.NoError(d.t, d.use(func(db *sql.DB) error {
		for rows, after := range map[string]any{
			"state WHERE latest_time": now.UnixMilli(), "state WHERE last_claim": now.UnixMilli(), "hosts WHERE last_visit": now.UnixMilli(), "visits WHERE ended_at": now.UnixMilli(),
			"snapshots WHERE observed_at": now.UnixMilli(), "surveys WHERE made_at": now.UnixMilli(), "notices WHERE raised_at": now.UnixMilli(),
			"partners WHERE last_seen": now.UnixMilli(), "exchange_days WHERE day": string(stargazer.DayOf(now)),
		} {
			var n int
			if err := db.QueryRow("SELECT count(*) FROM "+rows+" > $1", after).Scan(&n); err != nil {
				return err
			}
			expect.Equal(d.t, rows+" is in the future", n, 0)
		}
		return nil
	}))
}

func (d *soakDatabase) noteClaims() {
	expect.NoError(d.t, d.exec("CREATE TABLE soak_claims (host TEXT, at BIGINT);"+d.claimLog))
}

// claims returns when each host was claimed, by the machine's clock, oldest first.
func (d *soakDatabase) claims() map[string][]time.Time {
	claims := map[string][]time.Time{}
	expect.NoError(d.t, d.use(func(db *sql.DB) error {
		rows, err := db.Query("SELECT host, at FROM soak_claims ORDER BY at")
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var host string
			var at int64
			expect.NoError(d.t, rows.Scan(&host, &at))
			claims[host] = append(claims[host], time.UnixMilli(at))
		}
		return rows.Err()
	}))
	return claims
}

func soakOnSQLite(s *soak) *soakDatabase {
	disk := newDisk(s.t)
	s.env = append(s.env, "STARGAZER_DATA="+disk.dir)
	d := &soakDatabase{
		t: s.t, driver: "sqlite", dsn: "file:" + filepath.Join(disk.dir, store.FileName) + "?_pragma=busy_timeout(60000)",
		claimLog: `CREATE TRIGGER soak_claim AFTER UPDATE OF slots ON state BEGIN
			INSERT INTO soak_claims SELECT host, last_visit FROM hosts WHERE open_slot = NEW.slots; END`,
	}
	limitFiles := func(bytes uint64) func() {
		return func() {
			for _, r := range s.replicas.all() {
				if !r.ended() {
					_ = unix.Prlimit(r.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil) // the sign tells
				}
			}
		}
	}
	full := fault{"full disk (RLIMIT_FSIZE)", signOfTheDatabase, limitFiles(0), limitFiles(unix.RLIM_INFINITY)}
	if disk.mounted {
		full = fault{"full disk (tmpfs)", signOfTheDatabase, func() {
			_ = d.exec("PRAGMA wal_checkpoint(TRUNCATE)") // else the log has room inside; the sign tells
			disk.fill()
		}, disk.free}
	}
	d.faults = []fault{full}
	return d
}

// skewedClock shadows clock_timestamp(), and leaves the true time for the trigger.
const skewedClock = `CREATE SCHEMA skew;
	CREATE TABLE skew.clock AS SELECT interval '0' AS shift, interval '0' AS jump;
	CREATE FUNCTION skew.clock_timestamp() RETURNS timestamptz LANGUAGE plpgsql AS $$ BEGIN
		RETURN CAST(set_config('skew.truth', CAST(pg_catalog.clock_timestamp() AS text), true) AS timestamptz) + (SELECT shift + jump FROM skew.clock);
	END $$`

func soakOnPostgres(s *soak) *soakDatabase {
	disk := newDisk(s.t)
	cluster := storetest.StartClusterIn(s.t, disk.dir)
	s.env = append(s.env, "STARGAZER_DATABASE_URL="+cluster.URL+"&search_path=public,skew,pg_catalog")
	d := &soakDatabase{t: s.t, driver: "pgx", dsn: cluster.URL, claimLog: `
		CREATE FUNCTION soak_claim() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO soak_claims SELECT host, floor(extract(epoch FROM CAST(current_setting('skew.truth') AS timestamptz)) * 1000)
				FROM hosts WHERE open_slot = NEW.slots;
			RETURN NULL;
		END $$;
		CREATE TRIGGER soak_claim AFTER UPDATE OF slots ON state FOR EACH ROW EXECUTE FUNCTION soak_claim()`}
	expect.NoError(s.t, d.exec(skewedClock))
	d.midnight = time.Now().Add(*soakMidnight)
	d.shift = d.midnight.Round(24 * time.Hour).Sub(d.midnight)
	expect.NoError(s.t, d.exec(fmt.Sprintf("UPDATE skew.clock SET shift = interval '%d microseconds'", d.shift.Microseconds())))
	jump := func(name, by, sign string) fault {
		set := func(by string) func() {
			return func() { expect.NoError(s.t, d.exec("UPDATE skew.clock SET jump = interval '"+by+"'")) }
		}
		return fault{name, sign, set(by), set("0")}
	}
	readOnly := func(on string) func() {
		return func() {
			expect.NoError(s.t, d.exec("ALTER SYSTEM SET default_transaction_read_only = "+on))
			expect.NoError(s.t, d.exec("SELECT pg_reload_conf()"))
		}
	}
	full := fault{"full disk (as a read-only database)", signOfTheDatabase, readOnly("on"), readOnly("off")}
	if disk.mounted {
		full = fault{"full disk (tmpfs)", signOfTheDatabase, func() {
			disk.fill()
			// This uses up the room inside the log's files, and may bring the server down.
			_ = d.exec("SELECT pg_switch_wal(), txid_current(), pg_logical_emit_message(true, '', ''), pg_switch_wal()")
		}, func() {
			disk.free()
			if d.exec("SELECT 1") != nil {
				cluster.Stop()
				cluster.Start()
			}
		}}
	}
	d.faults = []fault{
		full,
		{"PostgreSQL crashes", signOfTheDatabase, cluster.Stop, cluster.Start},
		jump("clock an hour back", "-1 hour", "The clock is behind"),
		jump("clock an hour ahead", "1 hour", "the clock has jumped"), jump("clock a year ahead", "1 year", "the clock has jumped"),
	}
	return d
}

// A disk is a folder that can really be full, if this user may mount.
type disk struct {
	t       testing.TB
	dir     string
	mounted bool
}

const roomyDisk = "size=1g"

func newDisk(t testing.TB) disk {
	dir, err := os.MkdirTemp("", "stargazer-soak") // t.TempDir is too long for a socket
	expect.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	expect.NoError(t, os.Chmod(dir, 0o755))
	d := disk{t, dir, unix.Mount("tmpfs", dir, "tmpfs", 0, roomyDisk) == nil}
	if d.mounted {
		t.Cleanup(func() { expect.NoError(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	}
	return d
}

// fill shrinks the disk to what is on it. That fails if more came meanwhile.
func (d disk) fill() {
	var err error
	for range 1000 {
		var use unix.Statfs_t
		expect.NoError(d.t, unix.Statfs(d.dir, &use))
		if err = d.remount(fmt.Sprint("nr_blocks=", use.Blocks-use.Bfree)); err == nil {
			break
		}
	}
	expect.NoError(d.t, err)
}

func (d disk) free() { expect.NoError(d.t, d.remount(roomyDisk)) }

func (d disk) remount(size string) error { return unix.Mount("", d.dir, "", unix.MS_REMOUNT, size) }
