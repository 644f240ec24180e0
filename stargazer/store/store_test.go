package store_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const week = 7 * 24 * time.Hour

var present time.Time

func outcome(host stargazer.Host, o stargazer.Outcome) stargazer.Report {
	return stargazer.Report{Host: host, Outcome: o}
}

// shown returns what the public sees of a host, with no status if that is nothing.
func shown(t *testing.T, db *storetest.DB, host stargazer.Host, at time.Time) stargazer.Server {
	t.Helper()
	server, err := db.Server(t.Context(), host, at)
	if !errors.Is(err, store.ErrNotFound) {
		db.Must(err)
	}
	return server
}

func listed(t *testing.T, db *storetest.DB, at time.Time) (hosts []stargazer.Host) {
	t.Helper()
	for server, err := range db.Servers(t.Context(), at) {
		db.Must(err)
		hosts = append(hosts, server.Host)
	}
	return hosts
}

func history(t *testing.T, db *storetest.DB, host stargazer.Host) []stargazer.Snapshot {
	t.Helper()
	snapshots, err := db.History(t.Context(), host)
	db.Must(err)
	return snapshots
}

func TestManyProcessesStartOnAnEmptyDatabaseAndShareOneSlot(t *testing.T) {
	for _, engine := range storetest.Engines {
		t.Run(engine.Name, func(t *testing.T) {
			config := engine.Config(t)
			errs := make([]error, 6)
			var all sync.WaitGroup
			for i := range errs {
				all.Go(func() {
					s, err := store.Open(t.Context(), config)
					if errs[i] = err; err == nil {
						defer s.Close()
						_, errs[i] = s.Claim(t.Context(), stargazer.Host(string(rune('a'+i))+".test"))
					}
				})
			}
			all.Wait()
			claims := 0
			for _, err := range errs {
				if err == nil {
					claims++
				} else if !errors.Is(err, store.ErrTooSoon) {
					t.Error(err)
				}
			}
			if claims != 1 {
				t.Errorf("%d claims in one minute", claims)
			}
		})
	}
}
