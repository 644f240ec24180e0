package census

import (
	"context"
	"sync/atomic"

	"example.org/stargazer/stargazer"
)

// Estimates returns how many servers there are among the names that we know, at the census's time.
func (r *Reader) Estimates(ctx context.Context, c *Census) (stargazer.Estimates, error) {
	return c.estimates.get(func() (stargazer.Estimates, error) {
		survey, err := r.store.Survey(ctx, c.At)
		return survey.Estimates(c.All, c.At), err
	})
}

// Recent returns what is needed to estimate recent shares at the census's time.
func (r *Reader) Recent(ctx context.Context, c *Census) (stargazer.Recent, error) {
	return c.recent.get(func() (stargazer.Recent, error) {
		hosts, err := r.store.ReadAtRandom(ctx, c.At)
		return stargazer.RecentOf(c.All, hosts, c.At), err
	})
}

// kept holds a figure that needs the store, from the first time that reading it succeeds.
type kept[T any] struct{ value atomic.Pointer[T] }

func (k *kept[T]) get(read func() (T, error)) (T, error) {
	if value := k.value.Load(); value != nil {
		return *value, nil
	}
	value, err := read()
	if err == nil {
		k.value.Store(&value)
	}
	return value, err
}
