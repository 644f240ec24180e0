package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Emptying the log holds writers up for logPatience at a time, while its readers finish. It is tried for logDeadline.
const (
	logPatience = 500 * time.Millisecond
	logDeadline = 4 * time.Second
)

// RewriteFile rebuilds SQLite's file, which drops all unused room. Writers wait for it.
func (e *Engine) RewriteFile(ctx context.Context) error {
	if _, err := e.writers.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	return e.EmptyLog(ctx)
}

var errLogInUse = errors.New("another program is reading the database; serve tries again each minute")

// EmptyLog moves the write-ahead log into the file, and cuts it to nothing.
func (e *Engine) EmptyLog(ctx context.Context) error {
	db, err := e.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", logPatience.Milliseconds())); err != nil {
		return err
	}
	err = checkpoint(ctx, db)
	_, restored := db.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+usualPatience)
	return errors.Join(err, restored)
}

// checkpoint tries again, since SQLite does not wait for another process's. A command and the service often start theirs together.
func checkpoint(ctx context.Context, db *sql.Conn) error {
	for end := time.Now().Add(logDeadline); time.Now().Before(end); time.Sleep(logPatience / 4) {
		var busy, pages, moved int
		if err := db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved); err != nil || busy == 0 {
			return err
		}
	}
	return errLogInUse
}

// EndWriteAheadLog leaves one file, which can be read from a read-only place. The engine can no longer read.
func (e *Engine) EndWriteAheadLog(ctx context.Context) error {
	return errors.Join(e.readers.Close(), Conn{Ctx: ctx, pool: e.writers}.Exec("PRAGMA journal_mode = DELETE"))
}
