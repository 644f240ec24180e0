package web

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
)

// census is the listed servers at one time. It never changes, so requests read
// it without a lock. Each derived figure is worked out on first use.
type census struct {
	at       time.Time
	revision int64    // of the store, when it was read
	entries  []*entry // by host

	summary  func() stargazer.Summary
	overview func() overview
}

func newCensus(entries []*entry, at time.Time, revision int64) *census {
	c := &census{at: at, revision: revision, entries: entries}
	c.summary = sync.OnceValue(func() stargazer.Summary { return stargazer.Summarize(c.servers, at) })
	c.overview = sync.OnceValue(func() overview { return overviewOf(c) })
	return c
}

// startOn works a derived figure out in the background. A panic there is raised
// again by the figure's next use, where it ends one request and not the process.
func startOn[T any](figure func() T) (wait func()) {
	var working sync.WaitGroup
	working.Go(func() {
		defer func() { _ = recover() }()
		figure()
	})
	return working.Wait
}

func (c *census) servers(yield func(stargazer.Server) bool) {
	for _, e := range c.entries {
		if !yield(e.server()) {
			return
		}
	}
}

// around splits entries at a host, which is left out.
func around(entries []*entry, host stargazer.Host) (before, after []*entry) {
	i, found := slices.BinarySearchFunc(entries, host, func(e *entry, host stargazer.Host) int { return cmp.Compare(e.host, host) })
	if found {
		return entries[:i], entries[i+1:]
	}
	return entries[:i], entries[i:]
}

// change gives a host a new entry, or none when it is no longer listed.
type change struct {
	host  stargazer.Host
	entry *entry
}

// applied returns a copy of the entries with the changes, at most one a host.
func applied(entries []*entry, changes []change) []*entry {
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.host, b.host) })
	merged := make([]*entry, 0, len(entries)+len(changes))
	for _, change := range changes {
		var before []*entry
		before, entries = around(entries, change.host)
		if merged = append(merged, before...); change.entry != nil {
			merged = append(merged, change.entry)
		}
	}
	return append(merged, entries...)
}
