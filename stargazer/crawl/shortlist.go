package crawl

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	shortlistSize = 1500
	// No domain and no source may fill the list.
	perDomain = 12
	perSource = shortlistSize / 2
	leaders   = 3
	// lessonsPerSave is how much learning a crash can lose.
	lessonsPerSave = 200
)

// shortlist holds the most promising of the names that were never visited.
type shortlist struct {
	store *store.Store
	sweep sweep

	mu      sync.Mutex
	model   *model
	entries map[stargazer.Host]*entry
	ranked  []*entry
	shelved map[string]time.Time // domains that have used up their failed visits
	unsaved int
}

type entry struct {
	host    stargazer.Host
	domain  string
	source  stargazer.Source
	hints   hints
	dropped bool
	worth   float32
	score   float32 // worth, less for an address that is likely to be crowded
}

func (e *entry) judge(m *model) {
	worth, free := m.promise(&e.hints)
	e.worth, e.score = worth, worth*free
}

func openShortlist(ctx context.Context, s *store.Store) (*shortlist, error) {
	weights, err := s.Hints(ctx)
	if err != nil {
		return nil, err
	}
	return &shortlist{
		store: s, sweep: sweep{cursors: map[stargazer.Source]stargazer.Host{}},
		model: loadModel(weights), entries: map[stargazer.Host]*entry{}, shelved: map[string]time.Time{},
	}, nil
}

// refresh takes in the next names, and ranks all by what is known now.
func (l *shortlist) refresh(ctx context.Context, now time.Time) error {
	found, err := l.sweep.next(ctx, l.store, now, len(l.ranked) < perSource/2)
	if err != nil {
		return err
	}
	if l.rank(found, now) {
		return l.save(ctx)
	}
	return nil
}

func (l *shortlist) rank(found []stargazer.Evidence, now time.Time) (worthSaving bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.shelved, func(_ string, until time.Time) bool { return !until.After(now) })
	for _, e := range l.ranked {
		e.judge(l.model)
	}
	for _, evidence := range found {
		domain := evidence.Host.Domain()
		if _, shelved := l.shelved[domain]; shelved {
			continue
		}
		e := entry{host: evidence.Host, domain: domain, source: evidence.First.Source, hints: hintsOf(evidence, domain)}
		e.judge(l.model)
		if known := l.entries[e.host]; known != nil {
			*known = e
		} else {
			added := e
			l.entries[e.host], l.ranked = &added, append(l.ranked, &added)
		}
	}
	slices.SortFunc(l.ranked, func(a, b *entry) int {
		if a.score == b.score {
			return cmp.Compare(hashText(string(a.host)), hashText(string(b.host))) // so that no spelling goes first
		}
		return cmp.Compare(b.score, a.score)
	})
	kept, inDomain, fromSource := l.ranked[:0], make(map[string]int, len(l.ranked)), map[stargazer.Source]int{}
	for _, e := range l.ranked {
		_, shelved := l.shelved[e.domain]
		switch {
		case e.dropped:
		case shelved || len(kept) == shortlistSize || inDomain[e.domain] == perDomain || fromSource[e.source] == perSource:
			delete(l.entries, e.host)
		default:
			inDomain[e.domain]++
			fromSource[e.source]++
			kept = append(kept, e)
		}
	}
	l.ranked = kept
	return l.unsaved >= lessonsPerSave
}

// best returns up to n names, most promising first, and then one of a crowded
// domain.
func (l *shortlist) best(n int, crowded func(domain string) bool) []*job {
	l.mu.Lock()
	defer l.mu.Unlock()
	var free, last []*entry
	for _, e := range l.ranked {
		switch _, shelved := l.shelved[e.domain]; {
		case shelved || e.dropped:
		case !crowded(e.domain):
			free = append(free, e)
		case last == nil:
			last = []*entry{e}
		}
	}
	// The few of most worth lead, crowded or not: if every address proves to be
	// crowded, it is they who should have the slot.
	for i := range min(leaders, len(free)) {
		best := slices.MaxFunc(free[i:], func(a, b *entry) int { return cmp.Compare(a.worth, b.worth) })
		copy(free[i+1:], free[i:slices.Index(free, best)])
		free[i] = best
	}
	var jobs []*job
	for _, e := range append(free[:min(n, len(free))], last...) {
		jobs = append(jobs, &job{host: e.host, lane: stargazer.DiscoveryLane, hints: e.hints, longShot: l.model.longShot(&e.hints)})
	}
	return jobs
}

func (l *shortlist) drop(host stargazer.Host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(host)
}

func (l *shortlist) remove(host stargazer.Host) {
	if e := l.entries[host]; e != nil {
		e.dropped = true
		delete(l.entries, host)
	}
}

func (l *shortlist) shelve(domain string, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shelved[domain] = until
}

func (l *shortlist) learn(h hints, report stargazer.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(report.Host)
	l.model.learn(h, report)
	l.unsaved++
}

func (l *shortlist) learnCrowding(h hints, crowded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.model.train(h, isCrowded, crowded)
}

func (l *shortlist) save(ctx context.Context) error {
	l.mu.Lock()
	if l.unsaved == 0 {
		l.mu.Unlock()
		return nil
	}
	weights := l.model.bytes()
	l.unsaved = 0
	l.mu.Unlock()
	return l.store.SaveHints(ctx, weights)
}
