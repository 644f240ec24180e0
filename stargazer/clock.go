package stargazer

import (
	"context"
	"time"
)

// Clock tells the time and waits. Tests and simulations replace it.
type Clock interface {
	Now() time.Time
	// Steady is how long this process has run, however the clock was set meanwhile.
	Steady() time.Duration
	// Sleep returns after d, or with the context's error.
	Sleep(ctx context.Context, d time.Duration) error
}

// SystemClock is the machine's clock.
type SystemClock struct{}

// Now returns the time in UTC.
func (SystemClock) Now() time.Time { return time.Now().UTC() }

var processStart = time.Now()

// Steady reads the system's monotonic clock.
func (SystemClock) Steady() time.Duration { return time.Since(processStart) }

// Sleep waits for d, or until the context ends.
func (SystemClock) Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
	return ctx.Err()
}

// PastOrPresent returns a time that a reader asked for if it has passed. A time
// yet to come means the present, for which it returns the zero time.
func PastOrPresent(at, now time.Time) time.Time {
	if at.After(now) {
		return time.Time{}
	}
	return at
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
