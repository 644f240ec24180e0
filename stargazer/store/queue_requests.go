package store

import (
	"context"
	"errors"

	"example.org/stargazer/stargazer"
)

// ErrTooManyRequests means that the lane of requested visits is full.
var ErrTooManyRequests = errors.New("too many visits are requested already")

// requestsWaiting is more than the lane's least share can serve in two weeks.
const requestsWaiting = 1000

// RequestVisit moves a host up, to as soon as its week allows. It does nothing
// for a forgotten host.
func (s *Store) RequestVisit(ctx context.Context, host stargazer.Host) error {
	return s.write(ctx, "request a visit to "+string(host), func(t tx) error {
		var waiting int
		err := t.Row("SELECT count(*) FROM hosts WHERE requested_due IS NOT NULL AND host <> $1", host).Scan(&waiting)
		if err != nil {
			return err
		}
		if waiting >= requestsWaiting {
			return ErrTooManyRequests
		}
		return t.changeHost(host, func(h *hostRow) bool { return h.Request(s.schedule, t.now) })
	})
}

// ForgottenStrangers counts the hosts under a domain that were forgotten without
// ever being visited.
func (s *Store) ForgottenStrangers(ctx context.Context, domain string) (n int, err error) {
	err = s.read(ctx).Row("SELECT count(*) FROM hosts WHERE domain = $1 AND forgotten AND last_visit IS NULL", domain).Scan(&n)
	return n, failed("count removals under "+domain, err)
}
