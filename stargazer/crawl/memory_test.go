package crawl_test

import (
	"log/slog"
	"testing"

	"example.org/stargazer/internal/memstore"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

// memoryRig is a real crawler on a store in memory, for statistical tests, which need hundreds of turns.
type memoryRig struct {
	*memstore.Store
	clock   *lab.Clock
	visitor *fakeVisitor
	steps   func(int)
}

func newMemoryRig(t *testing.T, lotKey int64, lists lists, seeds ...stargazer.Host) memoryRig {
	m := memoryRig{clock: lab.NewClock(storetest.Start), visitor: &fakeVisitor{lists: lists}}
	m.Store = memstore.New(m.clock, lotKey)
	crawler, err := crawl.New(t.Context(), crawl.Config{
		Store: m.Store, Visitor: m.visitor, Clock: m.clock, Log: slog.New(slog.DiscardHandler), Discover: true,
	})
	if err != nil || m.Seed(t.Context(), seeds) != nil {
		t.Fatal(err)
	}
	m.steps = func(turns int) {
		for range turns {
			if err := crawler.Step(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
	}
	return m
}

func newMemoryCrawler(t *testing.T, lists lists, seeds ...stargazer.Host) (steps func(int), p *fakeVisitor) {
	m := newMemoryRig(t, 1, lists, seeds...)
	return m.steps, m.visitor
}
