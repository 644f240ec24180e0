package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

// erase leaves the name and the status.
func (t tx) erase(before serverRow) error {
	if before.erased {
		return nil
	}
	if err := t.eraseHistory(before.Host, endOfTime); err != nil {
		return err
	}
	if err := t.foldHost(before.Host); err != nil {
		return err
	}
	blank := serverRow{Server: stargazer.Server{Host: before.Host, Status: stargazer.OptedOut}, erased: true}
	if err := t.saveServer(before, blank, t.now); err != nil {
		return err
	}
	if err := t.settleAliases(before.Host); err != nil {
		return err
	}
	return t.eraseAliases(before.Host)
}

func (c conn) aliasesOf(original stargazer.Host) ([]stargazer.Host, error) {
	return list(c, whole[stargazer.Host], "SELECT host FROM servers WHERE alias_of = $1", original)
}

// takeAliasesAlong prepares for a change to a server that hides, shows or erases
// the past of its earlier names.
func (t tx) takeAliasesAlong(before, after serverRow) error {
	if after.noHistory && !before.noHistory {
		return t.eraseAliases(after.Host)
	}
	if (before.Status == stargazer.OptedOut) == (after.Status == stargazer.OptedOut) && before.noHistory == after.noHistory {
		return nil
	}
	names, err := t.aliasesOf(after.Host)
	for _, name := range names {
		err = errors.Join(err, t.touch(name))
	}
	return err
}

// eraseAliases erases what is kept of a server under its other names. They stay
// its aliases, and so stay hidden.
func (t tx) eraseAliases(original stargazer.Host) error {
	names, err := t.aliasesOf(original)
	if err != nil {
		return err
	}
	for _, name := range names {
		before, err := t.serverRow(name)
		if err != nil {
			return err
		}
		if err := t.eraseAlias(before, original); err != nil {
			return err
		}
	}
	return nil
}

func (t tx) eraseAlias(before serverRow, original stargazer.Host) error {
	if err := t.eraseHistory(before.Host, endOfTime); err != nil {
		return err
	}
	return t.saveServer(before, serverRow{Server: stargazer.Server{Host: before.Host}}.aliasOf(original), t.now)
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// eraseHistory deletes the host's snapshots, and its visits before the given time.
func (t tx) eraseHistory(host stargazer.Host, visitsBefore time.Time) error {
	if err := t.touch(host); err != nil {
		return err
	}
	if err := t.exec("DELETE FROM visits WHERE host = $1 AND ended_at < $2", host, visitsBefore.UnixMilli()); err != nil {
		return err
	}
	snapshots, err := t.change("DELETE FROM snapshots WHERE host = $1", host)
	// A lone snapshot that is only being renewed is not worth rewriting the file.
	if err != nil || snapshots == 0 || snapshots == 1 && visitsBefore != endOfTime {
		return err
	}
	return t.exec("UPDATE state SET erasures = erasures + 1")
}

// Scrub removes what was erased from SQLite's files. secure_delete is not
// enough: it misses copies left in a page when rows moved, and the log. Scrub
// does nothing when nothing was erased, and nothing on PostgreSQL, where
// autovacuum reclaims the room.
func (s *Store) Scrub(ctx context.Context) (err error) {
	if s.file == "" {
		return nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("clear erased text from the database files: %w", err)
		}
	}()
	var erasures, scrubbed int64
	if err := s.read(ctx).row("SELECT erasures, scrubbed FROM state").Scan(&erasures, &scrubbed); err != nil || erasures == scrubbed {
		return err
	}
	db, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	// Emptying the log first finds out cheaply whether a reader is in the way.
	if err := emptyLog(ctx, db); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	if err := emptyLog(ctx, db); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "UPDATE state SET scrubbed = $1", erasures)
	return err
}

// emptyLog waits only briefly for readers, since all writers wait with it.
func emptyLog(ctx context.Context, db *sql.Conn) error {
	if _, err := db.ExecContext(ctx, "PRAGMA busy_timeout = 2000"); err != nil {
		return err
	}
	var busy, pages, moved int
	err := db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
	if err == nil && busy != 0 {
		err = errors.New("another program is reading the database; serve tries again each minute")
	}
	_, restored := db.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+usualPatience)
	return errors.Join(err, restored)
}
