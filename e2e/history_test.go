package e2e

import (
	"log/slog"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// database opens the world's database on a clock that the test sets, to give
// it a history.
func (w *world) database() *storetest.DB {
	return storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{Dir: w.data, URL: w.databaseURL} }}.Open(w.t)
}

// exchangeOn records a whole day on which each host sent us an activity and
// refused one of ours. It leaves the clock on the next day.
func exchangeOn(t testing.TB, db *storetest.DB, day stargazer.Day, hosts ...string) {
	t.Helper()
	db.Clock.Set(day.Start())
	counter, err := exchange.NewCounter(exchange.Config{Store: db.Store, Clock: db.Clock, Log: slog.Default(), KeyDir: t.TempDir()})
	expect.NoError(t, err)
	for _, host := range hosts {
		expect.NoError(t, counter.Count(t.Context(), 0, []exchange.Event{
			{Host: stargazer.Host(host), Type: "Create", Actor: "https://" + host + "/@" + lab.Canary, Status: 202},
			{Outbound: true, Host: stargazer.Host(host), Type: "Follow", Status: 503, DurationMS: stargazer.CountOf(40)},
		}))
	}
	db.Clock.Set(day.Plus(1).Start())
	expect.NoError(t, counter.Flush(t.Context()))
}
