package crowd

import (
	"context"
	"crypto/sha256"
	"net/http"
	"sync"
	"time"

	"example.org/stargazer/stargazer/store"
)

// cacheBytes has room for some forty of the largest pages.
const cacheBytes = 12 << 20

// Cache keeps answers until the data changes. It asks the database at every
// request, so that an opt-out shows at once, whichever process stored it.
type Cache struct {
	moments  *sharedReading
	lifetime time.Duration

	mu      sync.Mutex
	reading int64 // the number of the latest one seen
	state   store.State
	entries map[[sha256.Size]byte]*entry // by a hash, since an address may name a person
	size    int
}

type entry struct {
	made    time.Time
	ready   chan struct{}
	answer  *Answer // set before ready is closed, unless the attempt failed
	size    int
	popular bool // someone has asked for it again
}

// NewCache returns a cache whose answers also end after a lifetime, since pages
// say how long ago things happened.
func NewCache(read func(context.Context) (store.Moment, error), lifetime time.Duration) *Cache {
	return &Cache{moments: &sharedReading{read: read}, lifetime: lifetime, entries: map[[sha256.Size]byte]*entry{}}
}

// Get returns the answer for an address. Only one of the callers that miss it
// runs build; the others wait for that one.
func (c *Cache) Get(ctx context.Context, address string, build func() *Answer) (*Answer, error) {
	key := sha256.Sum256([]byte(address))
	for {
		reading, err := c.moments.next(ctx)
		if err != nil {
			return nil, err
		}
		if reading.err != nil { // Some pages need no database, and the others say what failed.
			return build(), nil
		}
		e, isNew := c.enter(key, reading)
		if isNew {
			defer c.finish(key, e)
			answer := build()
			if answer.status == http.StatusOK || answer.status == http.StatusNotFound {
				e.answer = answer
			}
			return answer, nil
		}
		if err := await(ctx, e.ready); err != nil {
			return nil, err
		}
		if e.answer != nil {
			return e.answer, nil
		}
	}
}

// enter returns the entry for a key, or a new one that the caller must fill. All
// entries were begun under the latest state, which is no older than the caller's.
func (c *Cache) enter(key [sha256.Size]byte, r *reading) (e *entry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.number > c.reading {
		if c.reading = r.number; r.State != c.state {
			c.state, c.size = r.State, 0
			clear(c.entries)
		}
	}
	if e = c.entries[key]; e != nil && r.Now.Sub(e.made).Abs() < c.lifetime {
		e.popular = true
		return e, false
	}
	c.drop(key)
	e = &entry{made: r.Now, ready: make(chan struct{})}
	c.entries[key] = e
	return e, true
}

func (c *Cache) drop(key [sha256.Size]byte) {
	if e := c.entries[key]; e != nil {
		c.size -= e.size
		delete(c.entries, key)
	}
}

func (c *Cache) finish(key [sha256.Size]byte, e *entry) {
	defer close(e.ready)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] != e {
		return
	}
	if e.answer == nil || e.answer.size() > cacheBytes/4 {
		c.drop(key)
		return
	}
	// Answers that were asked for only once go first, so that a walk through every address spares the popular ones.
	for _, evenPopular := range []bool{false, true} {
		for other, held := range c.entries {
			if c.size+e.answer.size() <= cacheBytes {
				break
			}
			if held.size > 0 && (evenPopular || !held.popular) {
				c.drop(other)
			}
		}
	}
	e.size = e.answer.size()
	c.size += e.size
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done: // This spares the context its channel.
		return nil
	default:
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
