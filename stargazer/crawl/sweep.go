package crawl

import (
	"context"
	"errors"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	sweepPage = 200
	// sweepReads bounds the queries of a turn. While the shortlist is short, all are used.
	sweepReads = 8
)

// sweep reads a few more of the waiting names each turn, round and round, so
// that a choice takes the same time however many there are. One hand works
// through each source to its end. The other moves on every turn, so that a huge
// list cannot hide a small one.
type sweep struct {
	thorough, hopping stargazer.Source
	cursors           map[stargazer.Source]stargazer.Host // of sources that are partly read
}

func (s *sweep) next(ctx context.Context, db *store.Store, now time.Time, hungry bool) (found []stargazer.Evidence, err error) {
	if s.hopping, err = db.SourceAfter(ctx, s.hopping); errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	read := func(source stargazer.Source) error {
		page, next, err := db.Names(ctx, source, s.cursors[source], now, sweepPage)
		if found, s.cursors[source] = append(found, page...), next; next == "" {
			delete(s.cursors, source)
		}
		return err
	}
	if err := read(s.hopping); err != nil {
		return nil, err
	}
	enough := len(found) + sweepPage
	finished := map[stargazer.Source]bool{s.hopping: s.cursors[s.hopping] == ""}
	for reads := 0; reads < sweepReads && (hungry || len(found) < enough); reads++ {
		if s.cursors[s.thorough] == "" {
			if s.thorough, err = db.SourceAfter(ctx, s.thorough); err != nil || finished[s.thorough] {
				return found, nil // the next turn meets an error again
			}
		}
		if err := read(s.thorough); err != nil {
			return nil, err
		}
		finished[s.thorough] = s.cursors[s.thorough] == ""
	}
	return found, nil
}
