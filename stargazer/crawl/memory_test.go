package crawl_test

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// memoryStore is a queue for statistical tests, which need hundreds of turns.
// Every slot is open, each host is visited once, and nothing limits a list or a
// domain, so whatever holds a flood back is the crawler's own doing.
type memoryStore struct {
	crawl.Store // nil; these tests never reach the other methods
	turns       int64
	lanes       map[stargazer.Lane][]stargazer.Host
	names       map[stargazer.Source][]stargazer.Evidence // sorted by host
	done        map[stargazer.Host]bool
}

func newMemoryStore() *memoryStore {
	return &memoryStore{lanes: map[stargazer.Lane][]stargazer.Host{}, names: map[stargazer.Source][]stargazer.Evidence{}, done: map[stargazer.Host]bool{}}
}

func newMemoryCrawler(t *testing.T, lists lists, seeds ...stargazer.Host) (steps func(int), p *fakeVisitor) {
	m, p := newMemoryStore(), &fakeVisitor{lists: lists}
	m.lanes[stargazer.SeedLane] = seeds
	return m.crawl(t, p), p
}

// crawl returns a function that runs so many turns of a real crawler.
func (m *memoryStore) crawl(t *testing.T, visitor crawl.Visitor) func(int) {
	crawler, err := crawl.New(t.Context(), crawl.Config{
		Store: m, Visitor: visitor, Clock: lab.NewClock(storetest.Start), Log: slog.New(slog.DiscardHandler), Discover: true,
	})
	return func(turns int) {
		for ; err == nil && turns > 0; turns-- {
			err = crawler.Step(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (*memoryStore) Schedule() stargazer.Schedule                                 { return stargazer.Promised }
func (*memoryStore) AdoptSchedule(context.Context) error                          { return nil }
func (*memoryStore) SetStalled(context.Context, bool) error                       { return nil }
func (*memoryStore) Admits(context.Context, stargazer.Host, time.Time) error      { return nil }
func (*memoryStore) StepBack(context.Context, stargazer.Host) error               { return nil }
func (*memoryStore) Hints(context.Context) ([]byte, error)                        { return nil, nil }
func (*memoryStore) SaveHints(context.Context, []byte) error                      { return nil }
func (*memoryStore) Record(context.Context, store.Claim, stargazer.Report) error  { return nil }
func (*memoryStore) LatelyReached(context.Context, int) ([]stargazer.Host, error) { return nil, nil }

func (m *memoryStore) CrawlState(context.Context) (stargazer.CrawlState, error) {
	return stargazer.CrawlState{Now: storetest.Start, Turns: m.turns}, nil
}

func (m *memoryStore) TakeTurn(context.Context) error {
	m.turns++
	return nil
}

func (m *memoryStore) Claim(_ context.Context, host stargazer.Host) (store.Claim, error) {
	m.done[host] = true
	return store.Claim{Host: host}, nil
}

func (m *memoryStore) RecordAbsent(_ context.Context, host stargazer.Host, _ string) error {
	m.done[host] = true
	return nil
}

func (m *memoryStore) Waiting(_ context.Context, host stargazer.Host, _ time.Time) (bool, error) {
	return !m.done[host], nil
}

func (m *memoryStore) Due(_ context.Context, lane stargazer.Lane, _ time.Time, _ bool, limit int) ([]stargazer.Host, error) {
	m.lanes[lane] = slices.DeleteFunc(m.lanes[lane], func(host stargazer.Host) bool { return m.done[host] })
	return m.lanes[lane][:min(limit, len(m.lanes[lane]))], nil
}

func (m *memoryStore) TakeIn(_ context.Context, from stargazer.Host, peers []stargazer.Host) error {
	source, siblings := stargazer.SourceOf(from), map[string]int{}
	for _, peer := range peers {
		siblings[peer.Domain()]++
	}
	for i, peer := range peers {
		mention := stargazer.Mention{Source: source, Place: i * stargazer.Places / len(peers)}
		m.names[source] = append(m.names[source], stargazer.Evidence{
			Host: peer, Voters: source.Vote(), First: mention, Latest: mention, PlaceSum: mention.Place, Siblings: siblings[peer.Domain()],
		})
	}
	slices.SortFunc(m.names[source], func(a, b stargazer.Evidence) int { return byHost(a, b.Host) })
	return nil
}

func byHost(e stargazer.Evidence, host stargazer.Host) int { return cmp.Compare(e.Host, host) }

func (m *memoryStore) SourceAfter(_ context.Context, after stargazer.Source) (stargazer.Source, error) {
	sources := slices.Sorted(maps.Keys(m.names))
	if len(sources) == 0 {
		return 0, store.ErrNotFound
	}
	return sources[max(slices.IndexFunc(sources, func(s stargazer.Source) bool { return s > after }), 0)], nil
}

func (m *memoryStore) Names(_ context.Context, source stargazer.Source, after stargazer.Host, _ time.Time, limit int) (
	page []stargazer.Evidence, next stargazer.Host, err error,
) {
	start, _ := slices.BinarySearchFunc(m.names[source], after, byHost)
	for _, name := range m.names[source][start:] {
		if name.Host == after || m.done[name.Host] {
			continue
		}
		if page = append(page, name); len(page) == limit {
			return page, name.Host, nil
		}
	}
	return page, "", nil
}
