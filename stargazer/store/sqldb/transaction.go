package sqldb

import (
	"context"
	"database/sql"
)

// Reader returns a connection for queries outside a transaction.
func (e *Engine) Reader(ctx context.Context) Conn {
	e.readers.prepareWanted(ctx)
	return Conn{Ctx: ctx, pool: e.readers, Engine: e}
}

// WithReserved returns the engine with other connections for reading. Close only e.
func (e Engine) WithReserved() Engine {
	e.readers = e.reserved
	return e
}

// Transact runs a write transaction. Writers take turns, on PostgreSQL as on SQLite, so
// what one reads stays true until it commits.
func (e *Engine) Transact(ctx context.Context, work func(Conn) error) error {
	e.writers.prepareWanted(ctx)
	begun, err := e.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	db := Conn{ctx, e.writers, e, begun, map[string]*sql.Stmt{}}
	if e.lockQuery != "" {
		if err := db.Exec(e.lockQuery); err != nil {
			return err
		}
	}
	if err := work(db); err != nil {
		return err
	}
	return begun.Commit()
}

// InSnapshot gives work a view that others' writes do not change.
func (e *Engine) InSnapshot(ctx context.Context, work func(Conn) error) (err error) {
	options := &sql.TxOptions{ReadOnly: true}
	if e.File == "" {
		options.Isolation = sql.LevelRepeatableRead
	}
	view := e.Reader(ctx)
	if view.tx, err = view.pool.BeginTx(ctx, options); err != nil {
		return err
	}
	defer func() { _ = view.tx.Rollback() }()
	return work(view)
}
