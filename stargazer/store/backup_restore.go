package store

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// Backup is a backup that was checked, in today's format.
type Backup struct {
	History queue.CrawlHistory
	store   *Store
	dir     scratchFolder
}

// OpenBackup checks a backup, and upgrades a temporary copy of it.
func OpenBackup(ctx context.Context, file string) (*Backup, error) {
	if _, err := os.Stat(file); err != nil {
		return nil, err
	}
	dir, err := newScratchFolder(ctx, os.TempDir(), ".stargazer-restore-")
	if err != nil {
		return nil, err
	}
	b := &Backup{dir: dir}
	err = inBackup(ctx, file, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, "VACUUM INTO $1", filepath.Join(dir.path, FileName))
		return err
	})
	if err == nil {
		b.store, err = Open(ctx, Config{Dir: dir.path, Disposable: true, TrustsClock: true, scratch: true})
	}
	if err == nil {
		if b.History, err = b.store.crawlHistory(b.store.read(ctx), Format); err != nil {
			_ = b.store.Close()
		}
	}
	if err != nil {
		dir.remove()
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	return b, nil
}

// Close removes the temporary copy.
func (b *Backup) Close() error {
	defer b.dir.remove()
	return b.store.Close()
}

// inBackup opens a file, for reading only, if it is a database of ours.
func inBackup(ctx context.Context, file string, work func(*sql.DB) error) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: file, RawQuery: "mode=ro"}).String())
	if err != nil {
		return err
	}
	defer db.Close()
	var known int
	if err := db.QueryRowContext(ctx, "SELECT count(*) FROM migrations, state").Scan(&known); err != nil {
		return fmt.Errorf("it is not a whole Stargazer backup, or it is still packed: %w", err)
	}
	return work(db)
}

// Restored is what a restore leaves to say.
type Restored struct {
	Removals int // opt-outs and forgotten hosts carried over from the replaced database
	Logged   int // lines of the log of removals that were newer than the backup
	// RemovalsUnknown is set if neither of those two can tell all that was removed since the backup.
	RemovalsUnknown bool
	// Pause is how long the crawl now waits, since the visits made after the
	// backup are not known.
	Pause time.Duration
}

// Restore replaces the database with a backup, all at once or not at all. It keeps the
// removals in the log, and the removals and recent visits that the replaced one knew of.
// Unless that is the database which was backed up, or nothingSince says that no visit
// followed the backup, the crawl pauses for one Revisit. It may return ErrPartnersArePrivate.
func (s *Store) Restore(ctx context.Context, backup *Backup, nothingSince bool) (restored Restored, err error) {
	err = s.write(ctx, "restore", func(t tx) error {
		replaced, err := t.remember()
		if err != nil {
			return err
		}
		if !backup.History.MayReplace(replaced.history) {
			return ErrPartnersArePrivate
		}
		from := backup.store.read(ctx)
		loaded, err := from.stateRow()
		if err != nil {
			return err
		}
		logged, whole, err := s.removalLog.since(loaded)
		if err != nil {
			return err
		}
		if err := t.replaceAll(from, from, Format); err != nil {
			return err
		}
		paused, err := t.mergeState(replaced, loaded, nothingSince)
		if err != nil {
			return err
		}
		if paused {
			restored.Pause = backup.store.schedule.Revisit
		}
		restored.Logged = len(slices.DeleteFunc(slices.Clone(logged), func(r removal) bool { return r.kind == logStarted }))
		restored.RemovalsUnknown = !whole && !nothingSince && loaded.origin != replaced.state.origin
		t.now = stargazer.Later(t.now, loaded.latest)
		if err := t.repeatRemovals(logged); err != nil {
			return err
		}
		if restored.Removals, err = t.carryOver(replaced, backup.store); err != nil {
			return err
		}
		*t.removals = nil // The log has them already.
		return t.unqueuePrivatePartners()
	})
	return restored, err
}

// memory is what must outlive the database that a restore replaces.
type memory struct {
	state   stateRow
	history queue.CrawlHistory
	hosts   []hostRow
	servers []stargazer.Record
}

type stateRow struct {
	origin, slots, revision, erasures, scrubbed int64
	lastClaim, unknownUntil, latest             time.Time
	lastRemoval                                 int64
	publishesExchange                           stargazer.Flag
	crawling                                    bool
}

func (c conn) stateRow() (r stateRow, err error) {
	err = c.Row("SELECT origin, slots, revision, erasures, scrubbed, last_claim, blind_until, latest_time, last_removal, publishes_exchange, crawling FROM state").
		Scan(&r.origin, &r.slots, &r.revision, &r.erasures, &r.scrubbed, stamp{&r.lastClaim}, stamp{&r.unknownUntil}, stamp{&r.latest},
			number(&r.lastRemoval), &r.publishesExchange, &r.crawling)
	return r, err
}

func (t tx) remember() (m memory, err error) {
	if m.state, err = t.stateRow(); err != nil {
		return m, err
	}
	if m.history, err = t.crawlHistory(t.conn, Format); err != nil {
		return m, err
	}
	m.hosts, err = list(t.conn, func(h *hostRow) []any { return append(h.fields(), &h.Host) },
		"SELECT "+hostColumns+", host FROM hosts WHERE forgotten OR barred_path IS NOT NULL OR last_visit > $1 OR not_before > $1",
		t.now.Add(-max(t.schedule.Revisit, stargazer.Promised.Revisit)).UnixMilli())
	if err != nil {
		return m, err
	}
	m.servers, err = list(t.conn, func(r *stargazer.Record) []any {
		return []any{&r.Host, &r.Status, &r.Erased, &r.NoHistory, text(&r.AliasOf)}
	},
		"SELECT host, status, erased, no_history, alias_of FROM servers")
	return m, err
}

func (t tx) mergeState(replaced memory, loaded stateRow, nothingSince bool) (paused bool, err error) {
	was := replaced.state
	unknownUntil := stargazer.Later(was.unknownUntil, loaded.unknownUntil)
	switch {
	case nothingSince:
		unknownUntil = loaded.unknownUntil
	case loaded.origin != was.origin && loaded.slots > 0:
		wall, err := t.wall(t.conn) // The replaced database may have been idle, and so hold back our time.
		if err != nil {
			return false, err
		}
		unknownUntil, paused = stargazer.Later(wall, stargazer.Later(t.now, loaded.latest)), true
	}
	// The revision rises past both, so that a running service reads everything again.
	revision, lastClaim := max(was.revision, loaded.revision)+1, stargazer.Later(was.lastClaim, loaded.lastClaim)
	if err := t.Exec("UPDATE servers SET revision = $1", revision); err != nil {
		return false, err
	}
	if err := t.Exec("UPDATE hosts SET open_slot = NULL WHERE open_slot IS NOT NULL"); err != nil {
		return false, err
	}
	return paused, t.Exec(`UPDATE state SET origin = $1, slots = $2, revision = $3, last_claim = $4, blind_until = $5,
		stalled_since = NULL, erasures = $6, scrubbed = $7, latest_time = $8, last_removal = $9,
		crawled = crawled OR $10, publishes_exchange = coalesce($11, publishes_exchange), crawling = $12`,
		was.origin, max(was.slots, loaded.slots), revision, stamp{&lastClaim}, stamp{&unknownUntil}, was.erasures+1, was.scrubbed,
		stamp{new(stargazer.Later(was.latest, loaded.latest))}, number(&was.lastRemoval), replaced.history.Crawled, was.publishesExchange, was.crawling)
}

func (t tx) carryOver(replaced memory, loaded *Store) (removals int, err error) {
	for _, was := range replaced.hosts {
		h, err := t.hostRow(was.Host)
		if err != nil {
			return 0, err
		}
		if was.LastVisit.After(h.LastVisit) {
			h.LastVisit, h.MissedAt, h.NotBefore, h.Memory, h.RequestedDue = was.LastVisit, was.MissedAt, was.NotBefore, was.Memory, time.Time{}
			if h.Lane == "" && !h.Forgotten {
				h.Lane = queue.LeadLane
			}
			h.Wait(loaded.schedule, h.LastVisit, 1) // by the Revisit of the other due times
			err = t.saveHost(h)
		}
		if err == nil && was.Forgotten {
			err = t.forgetAs(was)
		}
		if err != nil {
			return 0, err
		}
	}
	for _, was := range replaced.servers {
		if was.Status == stargazer.OptedOut {
			removals++
		}
		record, err := t.record(was.Host)
		if err == nil {
			err = t.repeatWishes(record, was.OptOut(), was.NoHistory)
		}
		if err != nil {
			return 0, err
		}
	}
	return removals, t.eraseEarlierNames(replaced.servers)
}

// forgetAs repeats a removal on request, with the opt-out that an undo must leave standing.
func (t tx) forgetAs(was hostRow) error {
	if err := t.forget(was.Host, was.ForgottenWith); err != nil || was.OptOutBefore == "" {
		return err
	}
	return t.saveHost(was)
}

// eraseEarlierNames erases the servers that have, since the backup, become aliases of one that keeps no history.
func (t tx) eraseEarlierNames(replaced []stargazer.Record) error {
	d := &directory{conn: t.conn}
	for _, was := range replaced {
		if original := d.RecordOf(was.AliasOf); original.Erased || original.NoHistory {
			if loaded := d.RecordOf(was.Host); !loaded.FirstSeen.IsZero() {
				d.note(t.eraseAlias(loaded, was.AliasOf))
			}
		}
	}
	return d.err
}
