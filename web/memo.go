package web

import (
	"context"
	"time"

	"example.org/stargazer/stargazer/store"
)

// memo keeps a slow reading for one pace, which is how far answers may lag. Any
// change to a server may be an opt-out, so it ends the reading at once.
type memo[T any] struct {
	store *store.Store
	read  func(ctx context.Context, now time.Time) (T, error)

	reading  turn
	value    T
	revision int64
	readAt   time.Time
}

func newMemo[T any](store *store.Store, read func(context.Context, time.Time) (T, error)) *memo[T] {
	return &memo[T]{store: store, read: read, reading: make(turn, 1)}
}

func (m *memo[T]) get(ctx context.Context, now time.Time) (value T, err error) {
	if err := m.reading.take(ctx); err != nil {
		return value, err
	}
	defer m.reading.release()
	revision, err := m.store.Revision(ctx)
	if err != nil {
		return value, err
	}
	if revision == m.revision && now.Sub(m.readAt).Abs() < max(m.store.Schedule().Pace, time.Second) {
		return m.value, nil
	}
	if value, err = m.read(ctx, now); err == nil {
		m.value, m.revision, m.readAt = value, revision, now
	}
	return value, err
}
