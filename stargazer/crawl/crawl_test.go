package crawl_test

import (
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/visit"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// rig is a crawler on a real store and a simulated clock.
type rig struct {
	*storetest.DB
	t       *testing.T
	config  crawl.Config
	crawler *crawl.Crawler
}

func newRig(t *testing.T, db *storetest.DB, visitor crawl.Visitor, seeds ...stargazer.Host) *rig {
	r := &rig{DB: db, t: t, config: crawl.Config{Visitor: visitor, Clock: db.Clock, Log: slog.New(slog.DiscardHandler), Discover: true}}
	db.Must(db.Seed(t.Context(), seeds))
	r.restart()
	return r
}

// newLabRig is a rig with the real visitor, over real DNS and TLS.
func newLabRig(t *testing.T, db *storetest.DB, seeds ...stargazer.Host) (*rig, *lab.Lab) {
	network, err := lab.Start(db.Clock)
	db.Must(err)
	t.Cleanup(func() { _ = network.Close() })
	visitor, err := visit.New(visit.Config{
		UserAgent: stargazer.UserAgent("test", "https://observatory.test"), Clock: db.Clock,
		Lab: network.Network(), LabPort: int(network.Port()), Resolver: network.Resolver(), RootCAs: network.RootCAs(),
	})
	db.Must(err)
	return newRig(t, db, visitor, seeds...), network
}

func (r *rig) restart() {
	r.t.Helper()
	r.Reopen()
	r.config.Store = r.Store
	var err error
	r.crawler, err = crawl.New(r.t.Context(), r.config)
	r.Must(err)
}

// steps runs that many turns, with or without a visit.
func (r *rig) steps(n int) {
	r.t.Helper()
	for range n {
		r.Must(r.crawler.Step(r.t.Context()))
	}
}

// after lets time pass with the crawler stopped, and then runs some turns.
func (r *rig) after(d time.Duration, steps int) {
	r.t.Helper()
	r.Clock.Advance(d)
	r.steps(steps)
}

// server returns what the public sees of a host, with no status if that is nothing.
func (r *rig) server(host stargazer.Host) stargazer.Server {
	r.t.Helper()
	server, err := r.Server(r.t.Context(), host, time.Time{})
	if !errors.Is(err, store.ErrNotFound) {
		r.Must(err)
	}
	return server
}

func (r *rig) wantStatus(want stargazer.Status, hosts ...stargazer.Host) {
	r.t.Helper()
	for _, host := range hosts {
		if got := r.server(host).Status; got != want {
			r.t.Errorf("%s is %q, want %q", host, got, want)
		}
	}
}

func numbered(format string, n int) []stargazer.Host {
	hosts := make([]stargazer.Host, n)
	for i := range hosts {
		hosts[i] = stargazer.Host(fmt.Sprintf(format, i))
	}
	return hosts
}

func site(accounts int64, peers ...stargazer.Host) lab.Site {
	s := lab.Site{Software: "mastodon", Version: "4.4.3", Accounts: stargazer.CountOf(accounts), InstanceAPI: true, Peers: []string{}}
	for _, peer := range peers {
		s.Peers = append(s.Peers, string(peer))
	}
	return s
}
