package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

func (p program) unfeature(ctx context.Context, s *store.Store, host stargazer.Host, undo bool) error {
	changed, err := s.Unfeature(ctx, host, undo)
	if err != nil {
		return err
	}
	switch _, err := s.Server(ctx, host, time.Time{}); {
	case undo && !changed:
		return fmt.Errorf("%s was not unfeatured", host)
	case undo:
		fmt.Fprintln(p.stdout, host, "may be put forward again")
	case errors.Is(err, store.ErrNotFound):
		fmt.Fprintln(p.stdout, host, "is not listed; if it ever is, it will be counted but not put forward")
	default:
		fmt.Fprintln(p.stdout, host, "stays counted and can be looked up, but is no longer put forward")
	}
	return nil
}
