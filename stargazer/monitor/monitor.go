// Package monitor answers /healthz and /metrics. Neither names a host.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// patience is how long the database may take before it counts as stuck.
const patience = 4 * time.Second

// Monitor watches one process. It is safe for concurrent use.
type Monitor struct {
	store   *store.Store
	version string

	mu     sync.Mutex
	checks []func() error
	visits map[visitKind]int64
}

type visitKind struct {
	lane    stargazer.Lane
	outcome stargazer.Outcome
}

// New returns a monitor of the store alone.
func New(s *store.Store, version string) *Monitor {
	return &Monitor{store: s, version: version, visits: map[visitKind]int64{}}
}

// Watch adds a check. Its error is shown as it is.
func (m *Monitor) Watch(check func() error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.checks = append(m.checks, check)
}

// Visited counts a visit.
func (m *Monitor) Visited(lane stargazer.Lane, report stargazer.Report) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.visits[visitKind{lane, report.Outcome}]++
}

// Before answers the monitor's two routes, and leaves the rest to next.
func (m *Monitor) Before(next http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", m.health)
	routes.HandleFunc("GET /metrics", m.metrics)
	routes.Handle("/", next)
	return routes
}

func (m *Monitor) trouble(ctx context.Context) (trouble error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if m.store.Ping(ctx) != nil {
		trouble = errors.New("the database does not answer, or takes no writes")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, check := range m.checks {
		trouble = errors.Join(trouble, check())
	}
	return trouble
}

func (m *Monitor) health(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if trouble := m.trouble(r.Context()); trouble != nil {
		http.Error(w, trouble.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
