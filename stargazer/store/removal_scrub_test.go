package store_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

// steppedClock lets a test say when each sleep ends.
type steppedClock struct {
	stargazer.Clock
	asleep chan time.Duration
	wake   chan struct{}
}

func (c steppedClock) Sleep(ctx context.Context, d time.Duration) error {
	c.asleep <- d
	select {
	case <-c.wake:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func TestTheServiceScrubsInTheBackgroundWithinTheStatedTimes(t *testing.T) {
	db := storetest.SQLite.Open(t)
	for i := range 10 {
		db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), 500))
	}
	forget := func(i int) { db.Must(db.Forget(t.Context(), stargazer.Host(fmt.Sprintf("s%d.test", i)))) }
	held := func(i int) bool { return filesHold(t, db.Config.Dir, fmt.Sprintf("Title of s%d.test", i)) }
	forget(0) // as if the process had crashed before its scrub

	clock := steppedClock{db.Clock, make(chan time.Duration), make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		db.KeepScrubbed(ctx, clock, func(err error) { t.Error(err) })
	}()
	<-clock.asleep
	clock.wake <- struct{}{}
	sleep := <-clock.asleep
	pass := func(d time.Duration) {
		for ; d >= sleep; sleep = <-clock.asleep {
			d -= sleep
			clock.wake <- struct{}{}
		}
	}
	if held(0) {
		t.Error("a start leaves what was erased before it")
	}

	unscrubbed := func() (n int) {
		raw := db.Raw()
		db.Must(errors.Join(raw.QueryRow("SELECT erasures - scrubbed FROM state").Scan(&n), raw.Close()))
		return n
	}
	for i := 1; i <= 7; i++ {
		forget(i)
	}
	if pass(time.Second); held(1) || held(7) || unscrubbed() == 0 {
		t.Error("a burst is still in the log after a second, or the file was rewritten twice in an hour")
	}
	db.Clock.Advance(time.Hour)
	if pass(time.Second); unscrubbed() > 0 {
		t.Error("the file is not rewritten after an hour")
	}

	forget(9)
	stop()
	if <-stopped; held(9) {
		t.Error("a stop leaves what was erased before it")
	}
}

// erasedWhileRead erases a server while another program is reading the database.
func erasedWhileRead(t *testing.T) (db *storetest.DB, stopReading func()) {
	db = storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	raw := db.Raw()
	t.Cleanup(func() { _ = raw.Close() })
	rows, err := raw.QueryContext(t.Context(), "SELECT host FROM servers")
	db.Must(err)
	rows.Next()
	db.Must(rows.Err())
	db.Must(db.Forget(t.Context(), "a.test"))
	return db, func() { db.Must(errors.Join(rows.Close(), rows.Err())) }
}
