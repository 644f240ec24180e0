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

// claim asks for one use of the allowance that a key has at a rate.
type claim struct {
	key string
	rate
}

// limiter keeps allowances under a keyed hash, so that it holds no client's
// address. It remembers only granted claims, and each only until its allowance
// is whole again, so a claim that all share also bounds its memory.
type limiter struct {
	secret []byte

	mu    sync.Mutex
	whole map[[sha256.Size]byte]time.Time // when each allowance is whole again
}

func newLimiter() *limiter {
	return &limiter{secret: []byte(rand.Text()), whole: map[[sha256.Size]byte]time.Time{}}
}

// take grants all of the claims or none, so that a refused client uses up
// nothing of the others'. It returns zero, or how long to wait.
func (l *limiter) take(now time.Time, claims ...claim) (wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	granted := map[[sha256.Size]byte]time.Time{}
	for _, c := range claims {
		mac := hmac.New(sha256.New, l.secret)
		mac.Write([]byte(c.key))
		key := [sha256.Size]byte(mac.Sum(nil))
		owed := max(l.whole[key].Sub(now), 0) + c.interval
		granted[key] = now.Add(owed)
		wait = max(wait, owed-time.Duration(c.burst)*c.interval)
	}
	if wait == 0 {
		maps.DeleteFunc(l.whole, func(_ [sha256.Size]byte, whole time.Time) bool { return !whole.After(now) })
		maps.Copy(l.whole, granted)
	}
	return wait
}
