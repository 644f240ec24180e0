package main

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// dated is the census of one date, taken to hold at that day's end.
type dated struct {
	*world
	at time.Time
}

// readSeries gives each census the latest peer lists of its date or before.
func readSeries(dir string) (all []dated, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.tsv.gz"))
	for i, file := range files {
		date := strings.TrimSuffix(filepath.Base(file), ".tsv.gz")
		w, err := readWorld(file, filepath.Join(dir, "peers-"+date))
		if err != nil {
			return nil, err
		}
		if w.refusals = *refusals; len(w.lists) == 0 && i > 0 {
			w.lists = all[i-1].lists
		}
		all = append(all, dated{w, stargazer.Day(date).Plus(1).Start()})
	}
	if len(all) < 2 || len(all[0].lists) == 0 {
		return nil, fmt.Errorf("-series: %s needs two files DATE.tsv.gz or more, and a folder peers-DATE for the first", dir)
	}
	return all, nil
}

// movingWorld is a series in which each server changes at a seeded moment between
// two dates. Before the first date and after the last, nothing changes. It is the crawler's visitor.
type movingWorld struct {
	series []dated
	seed   int64
	clock  stargazer.Clock
	known  map[stargazer.Host]bool // the names that the crawler was told
}

// worldOf returns the census that a host follows at a time.
func (m *movingWorld) worldOf(host stargazer.Host, now time.Time) *world {
	i := 0
	for ; i+1 < len(m.series); i++ {
		from, to := m.series[i].at, m.series[i+1].at
		// A negative key keeps these moments apart from the crawler's own lots.
		if now.Before(to) && float64(now.Sub(from)) < float64(to.Sub(from))*float64(queue.LotOf(-m.seed<<8-int64(i), host))/queue.Lots {
			break
		}
	}
	return m.series[i].world
}

func (m *movingWorld) LookUp(ctx context.Context, host stargazer.Host) ([]netip.Addr, error) {
	return m.worldOf(host, m.clock.Now()).LookUp(ctx, host)
}

func (m *movingWorld) Visit(ctx context.Context, plan stargazer.Plan) stargazer.Report {
	report := m.worldOf(plan.Host, m.clock.Now()).Visit(ctx, plan)
	m.known[plan.Host] = true
	for _, peer := range report.Peers {
		m.known[peer] = true
	}
	return report
}

// truth returns the servers that a full census of some names would count at a time.
func (m *movingWorld) truth(names []stargazer.Host, at time.Time) (servers []stargazer.Server) {
	for _, host := range names {
		w := m.worldOf(host, at)
		if server, live := w.servers[host]; live && !server.Suspect() && !w.keepsOut(host) {
			servers = append(servers, server)
		}
	}
	return servers
}

func (m *movingWorld) knownServers() []stargazer.Server {
	return m.truth(slices.Collect(maps.Keys(m.known)), m.clock.Now())
}
