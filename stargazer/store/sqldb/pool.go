package sqldb

import (
	"context"
	"database/sql"
	"sync"
)

// pool is a set of connections with the statements that were prepared for them.
// SQLite's driver would otherwise spend most of a small query on parsing it;
// pgx has a cache of its own.
type pool struct {
	*sql.DB
	sqlite     bool
	statements sync.Map // of query to *sql.Stmt
	wanted     chan string
}

func newPool(db *sql.DB, size int, sqlite bool) *pool {
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return &pool{DB: db, sqlite: sqlite, wanted: make(chan string, 64)}
}

// statement returns the query prepared, or nil if it is not yet.
func (p *pool) statement(query string) *sql.Stmt {
	if statement, ok := p.statements.Load(query); ok {
		return statement.(*sql.Stmt)
	}
	if p.sqlite {
		select {
		case p.wanted <- query:
		default:
		}
	}
	return nil
}

// prepareWanted needs a free connection, so it is called between transactions.
// A query that cannot be prepared just stays unprepared.
func (p *pool) prepareWanted(ctx context.Context) {
	for {
		select {
		case query := <-p.wanted:
			if statement, err := p.PrepareContext(ctx, query); err == nil {
				if _, twice := p.statements.LoadOrStore(query, statement); twice {
					_ = statement.Close()
				}
			}
		default:
			return
		}
	}
}
