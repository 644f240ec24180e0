package census

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Cache keeps the results of slow reads. An entry ends at its expiry, and as soon
// as the store's revision changes, since any change to a server may be an
// opt-out. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	revision func(context.Context) (int64, error)
	steady   func() time.Duration // lifetimes go by it, since the store's time may stand still
	size     int

	mu    sync.Mutex
	slots []*slot[K, V] // the most recently used first
}

// Entry is a value with the revision of the store at which it was loaded.
type Entry[V any] struct {
	Value    V
	Revision int64
}

type slot[K comparable, V any] struct {
	key   K
	users int                 // calls of Get that hold the lock or wait for it; guarded by Cache.mu
	lock  *semaphore.Weighted // guards the rest

	Entry[V]
	loadedAt time.Duration
	lifetime time.Duration
}

// NewCache returns a cache of up to size entries. It asks for the revision at
// every Get, so that it also notices the changes that other processes make.
func NewCache[K comparable, V any](revision func(context.Context) (int64, error), steady func() time.Duration, size int) *Cache[K, V] {
	return &Cache[K, V]{revision: revision, steady: steady, size: size}
}

// Get returns the value for a key, and calls load if there is none or it has
// ended. Other calls for that key wait meanwhile, until their context ends.
//
// Load is given the key's previous entry, if one is still held, so that it can
// read only what changed. It returns how long its value may be kept; zero is not at all.
func (c *Cache[K, V]) Get(ctx context.Context, key K, load func(previous Entry[V]) (V, time.Duration, error)) (none V, err error) {
	revision, err := c.revision(ctx)
	if err != nil {
		return none, err
	}
	s, now := c.enter(key), c.steady()
	defer c.leave(s, revision, now)
	if err := s.lock.Acquire(ctx, 1); err != nil {
		return none, err
	}
	defer s.lock.Release(1)
	if !s.valid(revision, now) { // the call ahead of this one may have loaded a later revision
		if revision, err = c.revision(ctx); err != nil {
			return none, err
		}
	}
	if s.valid(revision, now) {
		return s.Value, nil
	}
	if s.Revision > revision { // an older backup was restored
		s.Entry, s.lifetime = Entry[V]{}, 0
	}
	value, lifetime, err := load(s.Entry)
	if err == nil {
		s.Entry, s.loadedAt, s.lifetime = Entry[V]{value, revision}, now, lifetime
	}
	return value, err
}

func (s *slot[K, V]) valid(revision int64, now time.Duration) bool {
	return s.lifetime > 0 && s.Revision == revision && (now-s.loadedAt).Abs() < s.lifetime
}

// enter returns the key's slot, which stays in the cache until leave is called.
func (c *Cache[K, V]) enter(key K) *slot[K, V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.slots, func(s *slot[K, V]) bool { return s.key == key })
	if i < 0 {
		i, c.slots = len(c.slots), append(c.slots, &slot[K, V]{key: key, lock: semaphore.NewWeighted(1)})
	}
	s := c.slots[i]
	c.slots = slices.Insert(slices.Delete(c.slots, i, i+1), 0, s)
	s.users++
	return s
}

// leave drops the entries that have ended or do not fit. The caller's own entry
// stays even if it has ended, so that a failed load does not lose the previous value.
func (c *Cache[K, V]) leave(own *slot[K, V], revision int64, now time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	own.users--
	kept := 0
	c.slots = slices.DeleteFunc(c.slots, func(s *slot[K, V]) bool {
		if s.users > 0 {
			return false
		}
		keep := kept < c.size && (s.valid(revision, now) || s == own && s.lifetime > 0)
		if keep {
			kept++
		}
		return !keep
	})
}
