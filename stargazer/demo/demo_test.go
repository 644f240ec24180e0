package demo

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/partners"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB) *World {
	w := must(Start(t.Context(), t.TempDir(), stargazer.UserAgent("1", "https://sky.example"), slog.New(slog.DiscardHandler)))
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func (w *World) listed(ctx context.Context, at time.Time) (n int) {
	for server, err := range w.Store.Servers(ctx, at) {
		if must(server, err).Listed() {
			n++
		}
	}
	return n
}

// The subtests share one world, since recording its history takes seconds.
func TestTheWorld(t *testing.T) {
	w, ctx := start(t), t.Context()
	now := must(w.Store.Now(ctx))
	today := stargazer.DayOf(now)

	t.Run("has a past", func(t *testing.T) {
		if then, present := w.listed(ctx, now.AddDate(0, -4, 0)), w.listed(ctx, now); then < 100 || present <= then {
			t.Errorf("%d servers four months ago, %d now", then, present)
		}
		if days := must(w.Store.ExchangeDays(ctx, "", today)); len(days) < exchangeDays-1 {
			t.Errorf("%d days of exchange", len(days))
		}
		for _, day := range must(w.Store.ExchangeDays(ctx, "", today)) {
			if partial := day.Uptime.Partial(24 * time.Hour); partial != stargazer.FlagOf(day.Day == today.Plus(-outageDaysAgo)) {
				t.Errorf("%s: partial is %+v", day.Day, partial)
			}
		}
		day := must(w.Store.PublicExchange(ctx, today.Plus(-3)))
		if len(day.Servers) <= 10 || day.Others.Accounts == 0 || len(day.Failed) < 3 || day.LowerBound {
			t.Errorf("%d rows, others %+v, failed %v, lower bound %v", len(day.Servers), day.Others, day.Failed, day.LowerBound)
		}
		for _, file := range must(filepath.Glob(filepath.Join(w.dir, "*.db*"))) {
			if bytes.Contains(must(os.ReadFile(file)), []byte(lab.Canary)) {
				t.Errorf("%s names an account", file)
			}
		}
	})

	t.Run("has an estimate from the start", func(t *testing.T) {
		servers := census.NewReader(w.Store)
		listed := must(servers.At(ctx, time.Time{}))
		got := must(servers.Estimates(ctx, listed)).Servers
		if counted := float64(listed.Summary().Servers); got.Low < 2*counted || got.High < got.Low+100 || got.High > counted+1.2*longTail {
			t.Errorf("%.0f servers are counted, and the estimate is %+v", counted, got)
		}
	})

	t.Run("has partners in every state", func(t *testing.T) {
		table := must(partners.NewReader(w.Store, census.NewReader(w.Store)).Table(ctx))
		for _, state := range partners.States {
			if table.States[state] == 0 {
				t.Errorf("no partner is %s: %v", state, table.States)
			}
		}
	})

	t.Run("keeps trading", func(t *testing.T) {
		received := func() int64 { return must(w.Store.PrivateExchange(ctx, today)).Received.Sum() }
		before := received()
		trading, stop := context.WithTimeout(ctx, time.Minute)
		var trade sync.WaitGroup
		defer trade.Wait()
		defer stop()
		trade.Go(func() { w.Trade(trading) })
		for received() == before && stargazer.DayOf(time.Now()) == today {
			if err := w.counter.Clock.Sleep(trading, 100*time.Millisecond); err != nil {
				t.Fatal("nothing more was received")
			}
		}
	})

	t.Run("does not wait out a long Crawl-delay", func(t *testing.T) {
		w.lab.Handle("patient.test", lab.Site{Software: "lemmy"})
		ctx, stop := context.WithTimeout(ctx, 30*time.Second) // half of one delay
		defer stop()
		report := w.Visit(ctx, stargazer.Plan{Host: "patient.test", Addresses: must(w.LookUp(ctx, "patient.test"))})
		if report.Outcome != stargazer.Described {
			t.Errorf("%s: %s", report.Outcome, report.Reason)
		}
	})

	t.Run("leaves servers to discover", func(t *testing.T) {
		clock := lab.NewClock(time.Now()) // so that the pace takes no real time
		if err := w.Store.Close(); err != nil {
			t.Fatal(err)
		}
		w.Store = must(w.openStore(ctx, clock))
		before := w.listed(ctx, time.Time{})
		crawler := must(crawl.New(ctx, crawl.Config{Store: w.Store, Visitor: w, Clock: clock, Log: w.log, Discover: true}))
		for step := 0; w.listed(ctx, time.Time{}) <= before; step++ {
			if err := crawler.Step(ctx); err != nil || step == 100 {
				t.Fatalf("nothing new after %d visits: %v", step, err)
			}
		}
	})
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		start(b)
	}
}
