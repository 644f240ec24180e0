package monitor

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// exposition builds Prometheus's text format. Label values are not escaped for
// it, since none comes from outside.
type exposition struct{ strings.Builder }

func (e *exposition) family(name, kind, help string, byLabels map[string]int64) {
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	for _, labels := range slices.Sorted(maps.Keys(byLabels)) {
		fmt.Fprintf(e, "%s%s %d\n", name, labels, byLabels[labels])
	}
}

func (e *exposition) gauge(name, help string, value int64) {
	e.family(name, "gauge", help, map[string]int64{"": value})
}

func oneIf(yes bool) int64 {
	if yes {
		return 1
	}
	return 0
}

func (m *Monitor) metrics(w http.ResponseWriter, r *http.Request) {
	var e exposition
	e.family("stargazer_build_info", "gauge", "The version that runs.", map[string]int64{fmt.Sprintf("{version=%q}", m.version): 1})
	e.gauge("stargazer_healthy", "1 while /healthz says ok.", oneIf(m.problems(r.Context()) == nil))
	m.mu.Lock()
	e.family("stargazer_visits_total", "counter", "Visits that this process made.", m.visits)
	m.mu.Unlock()
	e.gauge("stargazer_database_up", "1 if the figures from the database could be read.", oneIf(m.addFromDatabase(r.Context(), &e) == nil))

	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	e.gauge("go_gc_heap_live_bytes", "Heap memory in use at the last collection.", int64(heap[0].Value.Uint64()))
	e.gauge("go_goroutines", "Goroutines that exist.", int64(runtime.NumGoroutine()))
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	fmt.Fprint(w, e.String())
}

// addFromDatabase adds the figures that all processes on the database share.
func (m *Monitor) addFromDatabase(ctx context.Context, e *exposition) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	state, err := m.store.CrawlState(ctx)
	if err != nil {
		return err
	}
	e.gauge("stargazer_crawl_stalled", "1 while our own DNS, network or clock holds up the crawl.", oneIf(state.Stalled()))
	if !state.LastVisit.IsZero() {
		e.gauge("stargazer_last_visit_timestamp_seconds", "When the latest visit began.", state.LastVisit.Unix())
	}
	reach, err := m.store.Reach(ctx)
	if err != nil {
		return err
	}
	e.gauge("stargazer_names_known", "Names that the crawler knows.", reach.Known)
	e.gauge("stargazer_names_visited", "Names that were visited at least once.", reach.Visited)
	figures, err := m.store.Figures(ctx, stargazer.DayOf(state.Now))
	if err != nil {
		return err
	}
	statuses := map[string]int64{}
	for _, status := range []stargazer.Status{stargazer.Up, stargazer.Down, stargazer.Gone, stargazer.Alias, stargazer.OptedOut} {
		statuses[fmt.Sprintf("{status=%q}", status)] = figures.Servers[status]
	}
	e.family("stargazer_servers", "gauge", "Servers by status.", statuses)
	e.family("stargazer_exchange_today", "gauge", "Deliveries since midnight UTC.", map[string]int64{
		`{kind="received"}`: figures.Received.Sum(), `{kind="sent"}`: figures.Sent.Sum(), `{kind="failed"}`: figures.Failed.Sum(),
		`{kind="refused"}`: figures.Refused.Sum(),
	})
	refusals := map[string]int64{}
	for _, kind := range traffic.Failures {
		refusals[fmt.Sprintf("{kind=%q}", kind)] = figures.Refused[kind]
	}
	e.family("stargazer_refusals_today", "gauge", "Deliveries that our own server did not accept since midnight UTC.", refusals)
	return nil
}
