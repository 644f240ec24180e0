package census

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	adoptionsKept = 32 // programs
	// A curve has a point a day until it is adoptionPoints long, and then one a week.
	adoptionPoints = 53
)

// Adoptions follows each software's releases through history. It reads a software's
// history once, and afterwards only that of servers that changed. An opt-out
// shows in its next answer. It is safe for concurrent use.
type Adoptions struct {
	store *store.Store
	// Each software has a cache of its own, since a shared one would drop the
	// others' entries at every visit, and they would be read in full again.
	caches  *Cache[string, *Cache[struct{}, timelines]]
	reading *semaphore.Weighted // for reads in full
}

// NewAdoptions returns one that has read nothing yet.
func NewAdoptions(db *store.Store) *Adoptions {
	neverChanges := func(context.Context) (int64, error) { return 0, nil }
	return &Adoptions{db, NewCache[string, *Cache[struct{}, timelines]](neverChanges, db.Clock().Steady, adoptionsKept), semaphore.NewWeighted(1)}
}

// timelines hold when each server took up and left the releases of one software.
type timelines map[stargazer.Host]timeline

type timeline struct {
	states []releaseState // oldest first
	// settled is false if what may be shown can change while the server does not:
	// an alias's past is hidden with its original's.
	settled bool
}

type releaseState struct {
	from    int64 // Unix milliseconds
	counted bool  // as a server of this software
	release string
}

// AdoptionPoint is a software's counted servers by release, at the end of a day.
type AdoptionPoint struct {
	Day      stargazer.Day
	Releases stargazer.Counts[string]
}

// Of returns up to a year of points, oldest first. The last is at the census's time.
func (a *Adoptions) Of(ctx context.Context, c *Census, software string) ([]AdoptionPoint, error) {
	cache, err := a.caches.Get(ctx, software, func(Entry[*Cache[struct{}, timelines]]) (*Cache[struct{}, timelines], time.Duration, error) {
		return NewCache[struct{}, timelines](a.store.Revision, a.store.Clock().Steady, 1), math.MaxInt64, nil
	})
	if err != nil {
		return nil, err
	}
	lines, err := cache.Get(ctx, struct{}{}, func(previous Entry[timelines]) (lines timelines, _ time.Duration, err error) {
		if previous.Value == nil {
			lines, err = a.readAll(ctx, software)
		} else {
			lines, err = a.readChanged(ctx, software, previous)
		}
		return lines, math.MaxInt64, err
	})
	if err != nil {
		return nil, err
	}
	return lines.points(c), nil
}

func (a *Adoptions) readAll(ctx context.Context, software string) (timelines, error) {
	if err := a.reading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer a.reading.Release(1)
	// The result serves everyone, so a client that leaves must not cancel it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	hosts, err := a.store.HostsThatRan(ctx, software)
	if err != nil {
		return nil, err
	}
	blank := timelines{}
	for _, host := range hosts {
		blank[host] = timeline{}
	}
	return blank, a.fill(ctx, software, blank)
}

func (a *Adoptions) readChanged(ctx context.Context, software string, previous Entry[timelines]) (timelines, error) {
	changed := timelines{}
	for host, line := range previous.Value {
		if !line.settled {
			changed[host] = timeline{}
		}
	}
	err := a.store.Changes(ctx, previous.Revision, func(s stargazer.Server) { changed[s.Host] = timeline{settled: s.Status != stargazer.Alias} })
	if err != nil {
		return nil, err
	}
	if len(changed) > len(previous.Value)+rereadAbove {
		return a.readAll(ctx, software)
	}
	lines := maps.Clone(previous.Value)
	for host := range changed {
		delete(lines, host)
	}
	err = a.fill(ctx, software, changed)
	maps.Copy(lines, changed)
	return lines, err
}

// rereadAbove is about how many histories can be read in the time that it takes to search them all.
const rereadAbove = 1000

// fill reads the states of blank timelines, and drops those that have nothing to say.
func (a *Adoptions) fill(ctx context.Context, software string, lines timelines) error {
	var version, release string // of the last counted snapshot, since the next seldom differs
	err := a.store.ReleaseHistories(ctx, slices.Sorted(maps.Keys(lines)), func(s *stargazer.Snapshot) {
		line, state := lines[s.Host], releaseState{from: s.ObservedAt.UnixMilli()}
		if state.counted = s.Software == software && s.Counted(s.DescribedAt); state.counted {
			if s.Version != version {
				version, release = s.Version, s.Release()
			}
			state.release = release
		}
		var last releaseState
		if len(line.states) > 0 {
			last = line.states[len(line.states)-1]
		}
		if state.counted != last.counted || state.release != last.release {
			line.states = append(line.states, state)
		}
		line.settled = s.Status != stargazer.Alias
		lines[s.Host] = line
	})
	maps.DeleteFunc(lines, func(_ stargazer.Host, line timeline) bool { return line.settled && len(line.states) == 0 })
	return err
}

func (lines timelines) points(c *Census) []AdoptionPoint {
	first := int64(math.MaxInt64)
	for _, line := range lines {
		if len(line.states) > 0 {
			first = min(first, line.states[0].from)
		}
	}
	points, moments := adoptionDays(first, c.At)
	for host, line := range lines {
		// Visits that find no change leave no snapshot, so only the census knows when a reading grew too old.
		stale := int64(math.MaxInt64)
		if before, after := splitAt(c.servers, host); len(before)+len(after) < len(c.servers) {
			stale = c.servers[len(before)].describedAt + stargazer.FreshFor.Milliseconds()
		}
		var state releaseState
		for i, moment := range moments {
			for ; len(line.states) > 0 && line.states[0].from <= moment; line.states = line.states[1:] {
				state = line.states[0]
			}
			if state.counted && moment < stale {
				points[i].Releases[state.release]++
			}
		}
	}
	return points
}

// adoptionDays returns empty points from a first reading up to a time, and the moment for which each stands.
func adoptionDays(first int64, at time.Time) (points []AdoptionPoint, moments []int64) {
	day, step := stargazer.DayOf(at), 1
	if first < day.Plus(1-adoptionPoints).Start().UnixMilli() {
		step = 7
	}
	for moment := at.UnixMilli(); moment >= first && len(points) < adoptionPoints; {
		points, moments = append(points, AdoptionPoint{day, stargazer.Counts[string]{}}), append(moments, moment)
		day = day.Plus(-step)
		moment = day.Plus(1).Start().UnixMilli() - 1
	}
	slices.Reverse(points)
	slices.Reverse(moments)
	return points, moments
}
