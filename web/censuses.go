package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	// figuresLast bounds how long a reading that went stale stays in the totals.
	figuresLast = time.Minute
	loadTimeout = 2 * time.Minute
	pastKept    = 2
	// pastWaiting is how many requests may wait for a past census, of which one
	// is built at a time.
	pastWaiting = 8
)

// censuses keeps the present census in step with the store, and a few past ones.
type censuses struct {
	store *store.Store

	updating turn
	present  *census

	waiting  chan struct{}
	building turn
	pastMu   sync.Mutex
	past     []*census // newest first
}

func newCensuses(store *store.Store) *censuses {
	return &censuses{
		store: store, present: newCensus(nil, time.Time{}, 0),
		updating: make(turn, 1), building: make(turn, 1), waiting: make(chan struct{}, pastWaiting),
	}
}

// turn is a lock that a request stops waiting for when its client leaves.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

// at returns the census at a time. Zero, or a time yet to come, is the present.
func (c *censuses) at(ctx context.Context, at time.Time) (*census, error) {
	now, err := c.store.Now(ctx)
	if err != nil {
		return nil, err
	}
	if at.IsZero() || at.After(now) {
		return c.current(ctx, now)
	}
	return c.earlier(ctx, at)
}

// current asks the store for its revision every time, so that an opt-out shows
// at once, whichever process recorded it.
func (c *censuses) current(ctx context.Context, now time.Time) (*census, error) {
	if err := c.updating.take(ctx); err != nil {
		return nil, err
	}
	defer c.updating.release()
	// The first load serves everyone, so one impatient client must not undo it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	revision, err := c.store.Revision(ctx)
	if err != nil {
		return nil, err
	}
	entries, since := c.present.entries, c.present.revision
	switch {
	case revision == since && now.Sub(c.present.at).Abs() < figuresLast:
		return c.present, nil
	case revision < since: // an older backup was restored
		entries, since = nil, 0
	}
	if revision != since {
		changes, err := c.changes(ctx, since)
		if err != nil {
			return nil, err
		}
		entries = applied(entries, changes)
	}
	c.present = newCensus(entries, now, revision)
	return c.present, nil
}

func (c *censuses) changes(ctx context.Context, since int64) (changes []change, err error) {
	err = c.store.Changes(ctx, since, func(s stargazer.Server) {
		if s.Listed() {
			changes = append(changes, change{s.Host, entryOf(s)})
		} else if since > 0 {
			changes = append(changes, change{host: s.Host})
		}
	})
	return changes, err
}

func (c *censuses) earlier(ctx context.Context, at time.Time) (*census, error) {
	if kept, _, err := c.kept(ctx, at); kept != nil || err != nil {
		return kept, err
	}
	select {
	case c.waiting <- struct{}{}:
		defer func() { <-c.waiting }()
	default:
		return nil, errBusy
	}
	if err := c.building.take(ctx); err != nil {
		return nil, err
	}
	defer c.building.release()
	kept, revision, err := c.kept(ctx, at) // the request ahead may have built it
	if kept != nil || err != nil {
		return kept, err
	}
	var entries []*entry
	for server, err := range c.store.Servers(ctx, at) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entryOf(server))
	}
	built := newCensus(entries, at, revision)
	c.pastMu.Lock()
	defer c.pastMu.Unlock()
	c.past = append([]*census{built}, c.past[:min(len(c.past), pastKept-1)]...)
	return built, nil
}

// kept returns a past census that is still true, if there is one. Any change
// may be an opt-out, which reaches back, so it ends them all.
func (c *censuses) kept(ctx context.Context, at time.Time) (kept *census, revision int64, err error) {
	if revision, err = c.store.Revision(ctx); err != nil {
		return nil, 0, err
	}
	c.pastMu.Lock()
	defer c.pastMu.Unlock()
	c.past = slices.DeleteFunc(c.past, func(past *census) bool { return past.revision != revision })
	if i := slices.IndexFunc(c.past, func(past *census) bool { return past.at.Equal(at) }); i >= 0 {
		kept = c.past[i]
	}
	return kept, revision, nil
}
