// Package census holds the servers as readers see them: an index in memory, with
// search, listing and totals. It reads from the store, and keeps
// what is slow to read in a [Cache]. Start with reader.go.
package census

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	// presentLifetime bounds how long a reading that went stale stays in the totals.
	presentLifetime = time.Minute
	loadTimeout     = 2 * time.Minute
	pastKept        = 2
)

// Reader answers the questions that the pages and the API ask of a store. An
// opt-out shows in its next answer. It is safe for concurrent use.
type Reader struct {
	store *store.Store

	present  *Cache[struct{}, *Census]
	past     *Cache[int64, *Census] // by Unix milliseconds
	building *semaphore.Weighted    // one past census at a time

	names *Cache[struct{}, NameCounts]
}

// NewReader returns a reader that has read nothing yet.
func NewReader(db *store.Store) *Reader {
	return &Reader{
		store:    db,
		present:  NewCache[struct{}, *Census](db.Revision, db.Clock().Steady, 1),
		past:     NewCache[int64, *Census](db.Revision, db.Clock().Steady, pastKept),
		building: semaphore.NewWeighted(1),
		names:    NewCache[struct{}, NameCounts](db.Revision, db.Clock().Steady, 1),
	}
}

// ParseAt reads a time, or a date as the last moment of that day in UTC.
func ParseAt(text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if day, dayErr := time.Parse(time.DateOnly, text); dayErr == nil {
		at, err = day.AddDate(0, 0, 1).Add(-time.Millisecond), nil
	}
	// The zero time would stand for the present.
	if err != nil || at.Unix() < 0 {
		return time.Time{}, fmt.Errorf("must be a date like %s or a time like %[1]sT15:04:05Z, from 1970 on", time.DateOnly)
	}
	return at.UTC().Truncate(time.Millisecond), nil
}

// At returns the census at a time. Zero, or a time yet to come, is the present.
func (r *Reader) At(ctx context.Context, at time.Time) (*Census, error) {
	now, err := r.store.Now(ctx)
	if err != nil {
		return nil, err
	}
	if at = stargazer.PastOrPresent(at, now); at.IsZero() {
		return r.present.Get(ctx, struct{}{}, func(previous Entry[*Census]) (*Census, time.Duration, error) {
			census, err := r.emptyCensus(ctx, now)
			if err == nil {
				census.servers, err = r.updated(ctx, previous)
			}
			return census, min(presentLifetime, r.store.Schedule().MaxLag()), err
		})
	}
	return r.past.Get(ctx, at.UnixMilli(), func(Entry[*Census]) (*Census, time.Duration, error) {
		census, err := r.pastCensus(ctx, at)
		return census, math.MaxInt64, err // only a new revision changes the past
	})
}

func (r *Reader) emptyCensus(ctx context.Context, at time.Time) (*Census, error) {
	unfeatured, err := r.store.Unfeatured(ctx)
	return &Census{At: at, schedule: r.store.Schedule(), unfeatured: unfeatured}, err
}

func (r *Reader) pastCensus(ctx context.Context, at time.Time) (*Census, error) {
	if err := r.building.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.building.Release(1)
	census, err := r.emptyCensus(ctx, at)
	if err != nil {
		return nil, err
	}
	for server, err := range r.store.Servers(ctx, at) {
		if err != nil {
			return nil, err
		}
		census.servers = append(census.servers, pack(server))
	}
	return census, nil
}

// updated returns the servers of a census with the changes made since it was read.
func (r *Reader) updated(ctx context.Context, previous Entry[*Census]) (servers []*packedServer, err error) {
	// The first load serves everyone, so a client that leaves must not cancel it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	if previous.Value != nil {
		servers = previous.Value.servers
	}
	var changes []change
	err = r.store.Changes(ctx, previous.Revision, func(s stargazer.Server) {
		if s.Listed() {
			changes = append(changes, change{s.Host, pack(s)})
		} else if len(servers) > 0 {
			changes = append(changes, change{host: s.Host})
		}
	})
	return applied(servers, changes), err
}

// Server returns a server as it stood at a time. If nothing may be shown of the
// name, the server has only its Host.
func (r *Reader) Server(ctx context.Context, host stargazer.Host, at time.Time) (stargazer.Server, error) {
	server, err := r.store.Server(ctx, host, at)
	if errors.Is(err, store.ErrNotFound) {
		return stargazer.Server{Host: host}, nil
	}
	return server, err
}

// Resolve returns the listed server that a name stands for, if any: as its own
// name, as an alias or as the domain of its accounts.
func (r *Reader) Resolve(ctx context.Context, name stargazer.Host, at time.Time) (stargazer.Host, error) {
	if name == "" {
		return "", nil
	}
	server, err := r.Server(ctx, name, at)
	if server.Listed() {
		return name, nil
	}
	if server.AliasOf != "" || err != nil {
		return server.AliasOf, err
	}
	return r.ServerOfDomain(ctx, name, at)
}

// ServerOfDomain returns the server that gives a name as the domain of its accounts, if it was listed at a time.
func (r *Reader) ServerOfDomain(ctx context.Context, domain stargazer.Host, at time.Time) (stargazer.Host, error) {
	host, err := r.store.ServerOfDomain(ctx, domain)
	if host == "" || at.IsZero() {
		return host, err
	}
	if then, err := r.Server(ctx, host, at); !then.Listed() {
		return "", err
	}
	return host, nil
}

// NameCounts is how many names are known, were visited and keep us out.
type NameCounts struct {
	store.Reach
	KeptOut int64
}

// Names counts the names in the store.
func (r *Reader) Names(ctx context.Context) (NameCounts, error) {
	return r.names.Get(ctx, struct{}{}, func(Entry[NameCounts]) (names NameCounts, _ time.Duration, err error) {
		if names.Reach, err = r.store.Reach(ctx); err == nil {
			names.KeptOut, err = r.store.KeptOut(ctx)
		}
		if names.Known == 0 { // The seeds are stored a moment after the start.
			return names, 0, err
		}
		return names, r.store.Schedule().MaxLag(), err
	})
}
