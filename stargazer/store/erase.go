package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

// Forget erases hosts on request and keeps the crawler from them for good.
// Call Scrub afterwards.
func (s *Store) Forget(ctx context.Context, hosts ...stargazer.Host) error {
	return s.write(ctx, "forget", func(t tx) error {
		for _, host := range hosts {
			if err := t.forget(host); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t tx) forget(host stargazer.Host) error {
	h, err := t.hostRow(host)
	if err != nil {
		return err
	}
	// The last visit stays, so that an undo cannot break the host's week.
	err = t.saveHost(hostRow{host: host, due: atOnce, lastVisit: h.lastVisit, missedAt: h.missedAt, forgotten: true, stored: h.stored})
	if err != nil {
		return err
	}
	before, err := t.serverRow(host)
	if err != nil {
		return err
	}
	return t.erase(before)
}

// UndoForget lets the crawler visit a forgotten host again. It returns
// ErrNotFound for any other.
func (s *Store) UndoForget(ctx context.Context, host stargazer.Host) error {
	return s.write(ctx, "undo forgetting "+string(host), func(t tx) error {
		h, err := t.hostRow(host)
		if err != nil {
			return err
		}
		if !h.forgotten {
			return ErrNotFound
		}
		h.forgotten = false
		s.moveUp(&h, stargazer.LeadLane, t.now)
		if err := t.saveHost(h); err != nil {
			return err
		}
		if err := t.saveServer(serverRow{}, serverRow{Server: stargazer.Server{Host: host, Status: stargazer.Down}}, t.now); err != nil {
			return err
		}
		return t.settleAliases(host)
	})
}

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
	return t.settleAliases(before.Host)
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// eraseHistory deletes the host's snapshots, and its visits before the given time.
func (t tx) eraseHistory(host stargazer.Host, visitsBefore time.Time) error {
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
	db := conn{ctx: ctx, pool: s.writers}
	if err := db.exec("VACUUM"); err != nil {
		return err
	}
	var busy, pages, moved int
	if err := db.row("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errors.New("another program is still reading the database")
	}
	return db.exec("UPDATE state SET scrubbed = $1", erasures)
}
