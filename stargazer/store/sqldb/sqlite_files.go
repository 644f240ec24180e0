package sqldb

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// logPatience is the longest that writers are held up for the readers of the log to finish.
const logPatience = 1600 * time.Millisecond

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
	var busy, pages, moved int
	err = db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
	if err == nil && busy != 0 {
		err = errLogInUse
	}
	_, restored := db.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+usualPatience)
	return errors.Join(err, restored)
}

// EndWriteAheadLog leaves one file, which can be read from a read-only place. The engine can no longer read.
func (e *Engine) EndWriteAheadLog(ctx context.Context) error {
	return errors.Join(e.readers.Close(), Conn{Ctx: ctx, pool: e.writers}.Exec("PRAGMA journal_mode = DELETE"))
}
