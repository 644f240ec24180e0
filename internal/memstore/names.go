package memstore

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store"
)

type name struct {
	queue.Evidence
	due     time.Time
	lot     int64
	draw    queue.Draw
	chance  float64
	dropped bool
}

func (n *name) undrawn() bool { return !n.dropped && n.draw == "" && n.Absences == 0 }

// waitingNames are the names from peer lists. Their number has no bound here.
type waitingNames struct {
	names   map[stargazer.Host]*name
	sources map[queue.Source][]*name // by host
	strata  map[queue.Source][]*name // by lot
	// Survey is the last one that the crawler saved.
	Survey stats.Survey
}

func byHost(n *name, host stargazer.Host) int { return cmp.Compare(n.Host, host) }

func (w *waitingNames) drop(host stargazer.Host) {
	if n := w.names[host]; n != nil {
		at, _ := slices.BinarySearchFunc(w.sources[n.First.Source], host, byHost)
		if w.sources[n.First.Source] = slices.Delete(w.sources[n.First.Source], at, at+1); len(w.sources[n.First.Source]) == 0 {
			delete(w.sources, n.First.Source)
		}
		n.dropped = true
		delete(w.names, host)
	}
}

func (w *waitingNames) nameAbsent(host stargazer.Host, now time.Time) {
	if n := w.names[host]; n != nil {
		n.Absences++
		n.draw, n.due = "", now.Add(time.Duration(queue.AbsentRest(n.Absences))*schedule.Revisit)
	}
}

func (s *Store) TakeIn(ctx context.Context, from stargazer.Host, peers []stargazer.Host) error {
	return s.TakeInListings(ctx, from, stargazer.ListingsOf(peers))
}

// TakeInListings is TakeIn for a list whose names have their places already.
func (s *Store) TakeInListings(_ context.Context, from stargazer.Host, listings []stargazer.Listing) error {
	return s.takeIn(queue.SourceOf(from), listings)
}

// TakeInDirectory must come before any peer list.
func (s *Store) TakeInDirectory(_ context.Context, names queue.Directory) error {
	return s.takeIn(queue.DirectorySource, names.Listings())
}

func (s *Store) takeIn(source queue.Source, listings []stargazer.Listing) error {
	var added []*name
	for _, listing := range listings {
		n, mention := s.names[listing.Host], queue.Mention{Source: source, Place: listing.Place}
		if n == nil && s.hosts[listing.Host] == nil {
			n = &name{Evidence: queue.Evidence{Host: listing.Host, First: mention, Latest: mention, Siblings: listing.Siblings}, lot: queue.LotOf(s.lotKey, listing.Host)}
			s.names[n.Host], added = n, append(added, n)
		}
		if n != nil && source.Vote()&^n.Voters != 0 {
			n.Voters, n.Latest, n.PlaceSum = n.Voters|source.Vote(), mention, n.PlaceSum+mention.Place
		}
	}
	if len(added) == 0 {
		return nil
	}
	s.sources[source] = append(s.sources[source], added...)
	slices.SortFunc(s.sources[source], func(a, b *name) int { return byHost(a, b.Host) })
	if len(s.sources[source]) < stats.OwnStratumFrom && source != queue.DirectorySource {
		source = 0
	}
	s.strata[source] = append(s.strata[source], added...)
	slices.SortFunc(s.strata[source], func(a, b *name) int { return cmp.Compare(a.lot, b.lot) })
	return nil
}

func (s *Store) SourceAfter(_ context.Context, after queue.Source) (queue.Source, error) {
	sources := slices.Sorted(maps.Keys(s.sources))
	if len(sources) == 0 {
		return 0, store.ErrNotFound
	}
	return sources[max(slices.IndexFunc(sources, func(s queue.Source) bool { return s > after }), 0)], nil
}

func (s *Store) Names(_ context.Context, source queue.Source, after stargazer.Host, now time.Time, limit int) (
	due []queue.Evidence, next stargazer.Host, err error,
) {
	start, _ := slices.BinarySearchFunc(s.sources[source], after+"\x00", byHost)
	page := s.sources[source][start:]
	if len(page) >= limit {
		page, next = page[:limit], page[limit-1].Host
	}
	due = make([]queue.Evidence, 0, len(page))
	for _, n := range page {
		if !n.due.After(now) {
			due = append(due, n.Evidence)
		}
	}
	return due, next, nil
}

func (s *Store) Waiting(_ context.Context, host stargazer.Host, now time.Time) (bool, error) {
	return s.names[host] != nil && !s.names[host].due.After(now), nil
}

func (s *Store) DropName(_ context.Context, host stargazer.Host) error {
	s.drop(host)
	return nil
}

func (s *Store) Undrawn(_ context.Context, stratum queue.Source, limit int) (hosts []stargazer.Host, err error) {
	for _, n := range s.strata[stratum] {
		if n.undrawn() {
			if hosts = append(hosts, n.Host); len(hosts) == limit {
				break
			}
		}
	}
	return hosts, nil
}

func (s *Store) ClaimDrawn(ctx context.Context, host stargazer.Host) (store.Claim, error) {
	s.names[host].draw = queue.DrawVisited
	return s.claim(ctx, host)
}

func (s *Store) DrawnUnvisited(_ context.Context, host stargazer.Host, draw queue.Draw) error {
	if s.names[host].draw = draw; draw == queue.DrawHeld {
		s.names[host].chance = s.misses(host, s.clock.Now()).Chance()
	}
	return nil
}

func (s *Store) Surveyed(_ context.Context, host stargazer.Host) (server stargazer.Server, visited bool, err error) {
	if visited = s.names[host].draw == queue.DrawVisited; visited {
		server = s.hosts[host].record.Server
	}
	return server, visited, nil
}

func (s *Store) Strata(_ context.Context, now time.Time) (strata []stats.Stratum, unsampled int64, err error) {
	for _, id := range slices.Sorted(maps.Keys(s.strata)) {
		stratum, cutOff := stats.Stratum{ID: id}, int64(math.MaxInt64)
		var drawn []stats.DrawnName
		var undrawn []int64
		for _, n := range s.strata[id] {
			if n.undrawn() {
				undrawn = append(undrawn, n.lot)
			} else if n.draw != "" && !n.dropped {
				drawn = append(drawn, stats.DrawnName{Lot: n.lot, Chance: n.chance, Server: cmp.Or(s.hosts[n.Host], &host{}).record.Server})
			}
		}
		if skips := stats.SkipsAllowed(len(drawn)); skips < len(undrawn) {
			cutOff = undrawn[skips]
		}
		if stratum.Undrawn = int64(len(undrawn)); stratum.Undrawn > 0 {
			strata = append(strata, stratum.WithSample(drawn, cutOff, now))
		}
	}
	return strata, int64(len(s.lanes[queue.SeedLane])), nil
}

func (s *Store) SaveSurvey(_ context.Context, survey stats.Survey) error {
	s.Survey = survey
	return nil
}

func (s *Store) DirectoryProgress(context.Context) (queue.DirectoryProgress, error) {
	p := queue.DirectoryProgress{Names: int64(len(s.strata[queue.DirectorySource])), Servers: int64(len(s.up)), Began: s.began}
	for _, n := range s.strata[queue.DirectorySource] {
		if n.undrawn() {
			p.Waiting++
		}
	}
	return p, nil
}
