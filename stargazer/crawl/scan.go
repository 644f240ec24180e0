package crawl

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
)

const (
	pageSize = 200
	// maxPages bounds the queries of a turn. While the shortlist is short, all are used.
	maxPages = 8
	// outcomesPerSave is how much learning a crash can lose.
	outcomesPerSave = 200
)

// scanner reads a few more of the waiting names each turn, round and round, so
// that a choice takes the same time however many there are. It reads from two
// sources at a time: one to its end, and one that changes every turn, so that a
// huge list cannot hide a small one. The admin's directory is read in every turn.
type scanner struct {
	steady, rotating queue.Source
	cursors          map[queue.Source]stargazer.Host // of sources that are partly read
	stocked          bool                            // the shortlist has enough names
}

func (s *scanner) next(ctx context.Context, db Store, now time.Time) (found []queue.Evidence, err error) {
	if s.rotating, err = db.SourceAfter(ctx, s.rotating); errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	read := func(source queue.Source) error {
		page, next, err := db.Names(ctx, source, s.cursors[source], now, pageSize)
		if found, s.cursors[source] = append(found, page...), next; next == "" {
			delete(s.cursors, source)
		}
		return err
	}
	for _, source := range slices.Compact([]queue.Source{queue.DirectorySource, s.rotating}) {
		if err := read(source); err != nil {
			return nil, err
		}
	}
	enough := len(found) + pageSize
	exhausted := map[queue.Source]bool{s.rotating: s.cursors[s.rotating] == ""}
	for reads := 0; reads < maxPages && (!s.stocked || len(found) < enough); reads++ {
		if s.cursors[s.steady] == "" {
			if s.steady, err = db.SourceAfter(ctx, s.steady); err != nil || exhausted[s.steady] {
				return found, nil // an error that lasts is reported by the next turn
			}
		}
		if err := read(s.steady); err != nil {
			return nil, err
		}
		exhausted[s.steady] = s.cursors[s.steady] == ""
	}
	return found, nil
}

// refreshShortlist ranks the next of the waiting names among those known already.
func (c *Crawler) refreshShortlist(ctx context.Context, now time.Time) error {
	found, err := c.scanner.next(ctx, c.Store, now)
	if err != nil {
		return err
	}
	c.scanner.stocked = c.names.Update(found, now)
	return c.saveWeights(ctx, outcomesPerSave)
}

// saveWeights stores the weights if at least so many outcomes have changed them.
func (c *Crawler) saveWeights(ctx context.Context, outcomes int) error {
	if weights := c.names.Unsaved(outcomes); weights != nil {
		return c.Store.SaveWeights(ctx, weights)
	}
	return nil
}
