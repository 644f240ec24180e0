package pagecache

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

// readingTimeout ends the wait for a database that hangs.
const readingTimeout = 5 * time.Second

// Cache keeps answers until the data changes. It asks the database at every
// request, so that an opt-out shows at once, whichever process stored it.
type Cache struct {
	read     func(context.Context) (store.Moment, error)
	lifetime time.Duration

	mu      sync.Mutex
	state   store.State                  // under which all entries were begun
	entries map[[sha256.Size]byte]*entry // by a hash, since an address may name a person
	size    int
}

type entry struct {
	made    time.Duration
	ready   chan struct{}
	answer  *Answer // set before ready is closed, unless the attempt failed
	size    int
	popular bool // someone has asked for it again
}

// NewCache returns a cache whose answers also end after a lifetime, since pages
// say how long ago things happened.
func NewCache(read func(context.Context) (store.Moment, error), lifetime time.Duration) *Cache {
	return &Cache{read: read, lifetime: lifetime, entries: map[[sha256.Size]byte]*entry{}}
}

// Get returns the answer for an address. If there is none, and none is being built,
// the caller waits in its line and then builds it for all. Nobody waits for a
// caller that is still in line, since that one's client may be holding it up.
func (c *Cache) Get(ctx context.Context, address string, inLine func(work func()) error, build func() *Answer) (built *Answer, err error) {
	key := sha256.Sum256([]byte(address))
	asked, err := c.moment(ctx)
	if err != nil { // Some pages need no database, and the others say what failed.
		err = inLine(func() { built = build() })
		return built, err
	}
	for e, _ := c.find(key, asked, false); ; e = nil {
		if e == nil {
			if err = inLine(func() { e, built = c.buildUnlessFound(ctx, key, build) }); err != nil || built != nil {
				return built, err
			}
		}
		if err := await(ctx, e.ready); err != nil {
			return nil, err
		}
		if e.answer != nil {
			return e.answer, nil
		}
	}
}

func (c *Cache) moment(ctx context.Context) (store.Moment, error) {
	ctx, cancel := context.WithTimeout(ctx, readingTimeout)
	defer cancel()
	return c.read(ctx)
}

// buildUnlessFound reads the state again, since the caller may have waited long in its line.
func (c *Cache) buildUnlessFound(ctx context.Context, key [sha256.Size]byte, build func() *Answer) (found *entry, built *Answer) {
	now, err := c.moment(ctx)
	if err != nil {
		return nil, build()
	}
	e, isNew := c.find(key, now, true)
	if !isNew {
		return e, nil
	}
	defer c.finish(key, e)
	if built = build(); built.status == http.StatusOK || built.status == http.StatusNotFound {
		e.answer = built
	}
	return nil, built
}

// find returns the entry for a key or, if asked to add one, a new entry that the
// caller must finish.
func (c *Cache) find(key [sha256.Size]byte, now store.Moment, add bool) (e *entry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.State != c.state {
		c.state, c.size = now.State, 0
		clear(c.entries)
	}
	if e = c.entries[key]; e != nil && (now.Steady-e.made).Abs() < c.lifetime {
		e.popular = true
		return e, false
	}
	if c.drop(key); !add {
		return nil, false
	}
	e = &entry{made: now.Steady, ready: make(chan struct{})}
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
