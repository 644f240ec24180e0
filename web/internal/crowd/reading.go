package crowd

import (
	"context"
	"runtime"
	"sync"
	"time"

	"example.org/stargazer/stargazer/store"
)

const readingTimeout = 5 * time.Second

// sharedReading lets one query serve all the requests that arrived while the one
// before it ran. A request never gets a reading that began before it arrived.
type sharedReading struct {
	read func(context.Context) (store.Moment, error)

	mu      sync.Mutex
	running bool
	wanted  *reading // not begun yet
	count   int64
}

type reading struct {
	store.Moment
	err    error
	number int64
	done   chan struct{}
}

func (s *sharedReading) next(ctx context.Context) (*reading, error) {
	s.mu.Lock()
	if s.wanted == nil {
		s.count++
		s.wanted = &reading{number: s.count, done: make(chan struct{})}
	}
	r := s.wanted
	if !s.running {
		s.running = true
		go s.run()
	}
	s.mu.Unlock()
	return r, await(ctx, r.done)
}

// run ends when no reading is wanted.
func (s *sharedReading) run() {
	for {
		runtime.Gosched() // Requests that are ready to run then join this reading, which saves most queries under load.
		s.mu.Lock()
		r := s.wanted
		s.wanted, s.running = nil, r != nil
		s.mu.Unlock()
		if r == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), readingTimeout)
		r.Moment, r.err = s.read(ctx)
		cancel()
		close(r.done)
	}
}
