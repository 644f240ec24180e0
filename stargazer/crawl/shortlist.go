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
	// Each turn reads sweepPage more of the waiting names, round and round, so
	// a choice takes the same time however many there are.
	sweepPage = 400
	// warmUpPages is how many pages a turn may read while the list is short.
	warmUpPages   = 8
	shortlistSize = 1500
	// perDomain keeps one domain from filling the list.
	perDomain = 12
	// lessonsPerSave is how much learning a crash can lose.
	lessonsPerSave = 200
)

// shortlist holds the most promising of the names that were never visited.
type shortlist struct {
	store *store.Store

	mu      sync.Mutex
	model   *model
	entries map[stargazer.Host]*entry
	ranked  []*entry
	shelved map[string]time.Time // domains that have used up their failed visits
	cursor  stargazer.Host
	unsaved int
}

type entry struct {
	host   stargazer.Host
	domain string
	hints  hints
	score  float32
}

func openShortlist(ctx context.Context, s *store.Store) (*shortlist, error) {
	weights, err := s.Hints(ctx)
	if err != nil {
		return nil, err
	}
	return &shortlist{store: s, model: loadModel(weights), entries: map[stargazer.Host]*entry{}, shelved: map[string]time.Time{}}, nil
}

// refresh takes in the next names, and ranks all by what is known now.
func (l *shortlist) refresh(ctx context.Context, now time.Time) error {
	var found []stargazer.Evidence
	for range warmUpPages {
		page, next, err := l.store.Names(ctx, l.cursor, now, sweepPage)
		if err != nil {
			return err
		}
		found, l.cursor = append(found, page...), next
		if next == "" || len(l.ranked)+len(found) >= shortlistSize/2 {
			break
		}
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
	for _, e := range l.entries {
		e.score = l.model.promise(e.hints)
	}
	var bar float32
	if len(l.ranked) >= shortlistSize {
		bar = l.ranked[len(l.ranked)-1].score
	}
	for _, evidence := range found {
		domain := evidence.Host.Domain()
		if _, shelved := l.shelved[domain]; shelved {
			continue
		}
		e := entry{host: evidence.Host, domain: domain, hints: hintsOf(evidence, domain)}
		e.score = l.model.promise(e.hints)
		if known := l.entries[e.host]; known != nil {
			*known = e
		} else if e.score > bar {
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
	kept, inDomain := l.ranked[:0], make(map[string]int, shortlistSize)
	for _, e := range l.ranked {
		_, shelved := l.shelved[e.domain]
		switch {
		case l.entries[e.host] != e:
		case shelved || len(kept) == shortlistSize || inDomain[e.domain] == perDomain:
			delete(l.entries, e.host)
		default:
			inDomain[e.domain]++
			kept = append(kept, e)
		}
	}
	l.ranked = kept
	return l.unsaved >= lessonsPerSave
}

// best returns up to n names, most promising first, and those of crowded
// domains after all others.
func (l *shortlist) best(n int, crowded func(domain string) bool) []*job {
	l.mu.Lock()
	defer l.mu.Unlock()
	var free, last []*job
	for _, e := range l.ranked {
		if _, shelved := l.shelved[e.domain]; shelved || l.entries[e.host] != e {
			continue
		}
		j := &job{host: e.host, lane: stargazer.DiscoveryLane, hints: e.hints}
		if crowded(e.domain) {
			last = append(last, j)
		} else if free = append(free, j); len(free) == n {
			break
		}
	}
	return append(free, last...)[:min(n, len(free)+len(last))]
}

func (l *shortlist) drop(host stargazer.Host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.entries, host)
}

func (l *shortlist) shelve(domain string, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shelved[domain] = until
}

func (l *shortlist) learn(h hints, report stargazer.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.entries, report.Host)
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
