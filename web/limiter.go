package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// rate allows a burst at once, and then one more each interval.
type rate struct {
	burst    int
	interval time.Duration
}

// allowance is the rate that applies to one key, such as one client of one form.
type allowance struct {
	key string
	rate
}

// limiter keeps allowances under a keyed hash, so that it holds no client's
// address. It remembers an allowance only from a granted request until it has
// refilled, so an allowance that all clients share also bounds its memory.
type limiter struct {
	secret []byte

	mu       sync.Mutex
	refilled map[[sha256.Size]byte]time.Time // when each allowance will have refilled
}

func newLimiter() *limiter {
	return &limiter{secret: []byte(rand.Text()), refilled: map[[sha256.Size]byte]time.Time{}}
}

// take uses all of the allowances or none, so that a refused client uses up
// nothing that it shares with others. It returns zero, or how long to wait.
func (l *limiter) take(now time.Time, allowances ...allowance) (wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	granted := map[[sha256.Size]byte]time.Time{}
	for _, a := range allowances {
		mac := hmac.New(sha256.New, l.secret)
		mac.Write([]byte(a.key))
		key := [sha256.Size]byte(mac.Sum(nil))
		owed := max(l.refilled[key].Sub(now), 0) + a.interval
		granted[key] = now.Add(owed)
		wait = max(wait, owed-time.Duration(a.burst)*a.interval)
	}
	if wait == 0 {
		maps.DeleteFunc(l.refilled, func(_ [sha256.Size]byte, refilled time.Time) bool { return !refilled.After(now) })
		maps.Copy(l.refilled, granted)
	}
	return wait
}
