// Package fairqueue bounds how many answers are worked out at once, so that no client can shut others out.
package fairqueue

import (
	"context"
	"hash/maphash"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/web/internal/request"
)

const (
	longestWait   = 20 * time.Second
	waitingEach   = 1000 // Behind a proxy that names no clients, all readers are one.
	tryAgainAfter = 10 * time.Second
)

// Line bounds one kind of work, in all and for each client. A client's further
// requests wait behind its own, so nobody waits for more than a share of any other.
type Line struct {
	all  *semaphore.Weighted
	each int64
	seed maphash.Seed // so that no address is held

	mu      sync.Mutex
	clients map[uint64]*client
}

type client struct {
	share   *semaphore.Weighted
	present int
}

// NewLine returns a line that lets in so many at once, in all and of each client.
func NewLine(all, each int) *Line {
	return &Line{all: semaphore.NewWeighted(int64(all)), each: int64(each), seed: maphash.MakeSeed(), clients: map[uint64]*client{}}
}

// Do runs work when the client's turn has come, or returns a refusal.
func (l *Line) Do(ctx context.Context, name string, work func()) error {
	key := maphash.String(l.seed, name)
	c, ahead := l.count(key, 1)
	defer l.count(key, -1)
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if ahead >= waitingEach || c.share.Acquire(ctx, 1) != nil {
		return &request.Refusal{Status: http.StatusTooManyRequests, RetryAfter: tryAgainAfter,
			Message: "too many of your requests are under way; let them finish first"}
	}
	defer c.share.Release(1)
	if l.all.Acquire(ctx, 1) != nil {
		return request.Unavailable("too many readers are waiting; try again in a few seconds", tryAgainAfter)
	}
	defer l.all.Release(1)
	work()
	return nil
}

// count adds to the requests that a client has present, and returns how many there were before.
func (l *Line) count(key uint64, change int) (c *client, before int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c = l.clients[key]; c == nil {
		c = &client{share: semaphore.NewWeighted(l.each)}
		l.clients[key] = c
	}
	if c.present += change; c.present == 0 {
		delete(l.clients, key)
	}
	return c, c.present - change
}
