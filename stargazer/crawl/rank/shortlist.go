// Package rank says which of the names that were never visited is the most
// promising, and learns from how each visit turns out. It does no I/O: the caller
// brings the names and stores the weights.
//
// Start with shortlist.go. hints.go says what is known of a name, and model.go
// learns what each hint is worth.
package rank

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

const (
	shortlistSize = 1500
	// No domain and no source may fill the list.
	perDomain = 12
	perSource = shortlistSize / 2
	// leaders is how many names Best puts first for their worth alone.
	leaders = 3
)

// Shortlist holds the most promising names. It is safe for concurrent use.
type Shortlist struct {
	mu        sync.Mutex
	model     *model
	ranked    []*Candidate // best first
	byHost    map[stargazer.Host]*Candidate
	suspended map[string]time.Time // by domain
	yielded   map[queue.Source]bool
	unsaved   int // outcomes learnt since the weights were handed out
}

// A Candidate is a name on the shortlist.
type Candidate struct {
	Host stargazer.Host
	// Unlikely is set if names like this one are hardly ever servers.
	Unlikely bool

	domain string
	source queue.Source
	hints  hints
	worth  float32 // what a visit is expected to find
	// key sorts by score, highest first, in its upper half. The lower half is a
	// hash of the name, so that in a tie no spelling goes first.
	key uint64
}

// New returns an empty shortlist that goes on from stored weights, if there are any.
func New(weights []byte) *Shortlist {
	return &Shortlist{
		model: loadModel(weights), byHost: map[stargazer.Host]*Candidate{}, suspended: map[string]time.Time{}, yielded: map[queue.Source]bool{},
	}
}

// Update adds names, ranks all by what is known now, and keeps the best. It
// reports whether that leaves enough to choose from.
func (l *Shortlist) Update(names []queue.Evidence, now time.Time) (enough bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.suspended, func(_ string, until time.Time) bool { return !until.After(now) })
	for _, name := range names {
		c := l.byHost[name.Host]
		if c == nil {
			c = &Candidate{Host: name.Host, domain: name.Host.Domain(), key: uint64(uint32(hashText(string(name.Host))))}
			l.byHost[c.Host], l.ranked = c, append(l.ranked, c)
		}
		c.source, c.hints = name.First.Source, hintsOf(name, c.domain)
	}
	for _, c := range l.ranked {
		var score float32
		c.worth, score = l.model.rate(&c.hints)
		c.key = uint64(^math.Float32bits(score))<<32 | uint64(uint32(c.key))
	}
	slices.SortFunc(l.ranked, func(a, b *Candidate) int { return cmp.Compare(a.key, b.key) })
	kept, inDomain, fromSource := l.ranked[:0], make(map[string]int, len(l.ranked)), map[queue.Source]int{}
	for _, c := range l.ranked {
		if len(kept) == shortlistSize || !l.suspended[c.domain].IsZero() || inDomain[c.domain] == perDomain || fromSource[c.source] == perSource {
			delete(l.byHost, c.Host)
			continue
		}
		inDomain[c.domain]++
		fromSource[c.source]++
		kept = append(kept, c)
	}
	l.ranked = kept
	return len(kept) >= perSource/2
}

// Best returns up to n names, most promising first, and then one of a busy domain.
func (l *Shortlist) Best(n int, busyDomains map[string]bool) (best []Candidate) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var free, last []*Candidate
	for _, c := range l.ranked {
		switch {
		case !l.suspended[c.domain].IsZero():
		case !busyDomains[c.domain]:
			free = append(free, c)
		case last == nil:
			last = []*Candidate{c}
		}
	}
	// The few of most worth go first even if their addresses are likely to be
	// busy. Should every address prove busy, one of them then gets the visit.
	for i := range min(leaders, len(free)) {
		leader := slices.MaxFunc(free[i:], func(a, b *Candidate) int { return cmp.Compare(a.worth, b.worth) })
		copy(free[i+1:], free[i:slices.Index(free, leader)])
		free[i] = leader
	}
	for _, c := range append(free[:min(n, len(free))], last...) {
		c.Unlikely = l.model.unlikely(&c.hints)
		best = append(best, *c)
	}
	return best
}

// Drop takes a name off the list.
func (l *Shortlist) Drop(host stargazer.Host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	dropped := l.byHost[host]
	delete(l.byHost, host)
	l.ranked = slices.DeleteFunc(l.ranked, func(c *Candidate) bool { return c == dropped })
}

// Suspend keeps a domain's names off the list until the given time.
func (l *Shortlist) Suspend(domain string, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.suspended[domain] = until
}

// Learn takes a name off the list, and learns from how its look-up or visit ended.
func (l *Shortlist) Learn(c Candidate, report stargazer.Report) {
	l.Drop(c.Host)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.model.learn(&c.hints, report)
	if l.unsaved++; report.Outcome == stargazer.Described {
		l.yielded[c.source] = true
	}
}

// Yielded reports whether a name that the source brought in has proved a server since the start.
func (l *Shortlist) Yielded(source queue.Source) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.yielded[source]
}

// LearnAddress learns whether a name's address proved to be busy.
func (l *Shortlist) LearnAddress(c Candidate, busy bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.model.train(&c.hints, isBusy, busy)
}

// Unsaved returns the weights for New, or nil unless at least so many outcomes
// were learnt since it last did.
func (l *Shortlist) Unsaved(outcomes int) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unsaved < outcomes {
		return nil
	}
	l.unsaved = 0
	weights, _ := binary.Append(nil, binary.LittleEndian, l.model) // fails only for a type of no fixed size
	return weights
}
