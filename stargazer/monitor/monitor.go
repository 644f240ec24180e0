// Package monitor tells the admin how the service is doing: at /healthz and
// /metrics, which name no host, and through notices. Read monitor.go first.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
)

// databaseTimeout is how long the database may take before it counts as stuck.
const databaseTimeout = 4 * time.Second

// Monitor watches one process. It is safe for concurrent use.
type Monitor struct {
	store   *store.Store
	version string

	mu     sync.Mutex
	checks []func() error
	visits map[string]int64 // by their Prometheus labels
}

// New returns a monitor that checks only the database. Watch adds more checks.
func New(s *store.Store, version string) *Monitor {
	return &Monitor{store: s, version: version, visits: map[string]int64{}}
}

// Watch adds a health check. /healthz shows its error, so that must name no host.
func (m *Monitor) Watch(check func() error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.checks = append(m.checks, check)
}

// Visited counts a visit.
func (m *Monitor) Visited(lane queue.Lane, report stargazer.Report) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.visits[fmt.Sprintf("{lane=%q,outcome=%q}", lane, report.Outcome)]++
}

// Before answers the monitor's two routes, and leaves the rest to next.
func (m *Monitor) Before(next http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", m.health)
	routes.HandleFunc("GET /metrics", m.metrics)
	routes.Handle("/", next)
	return routes
}

// problems joins the errors of all health checks.
func (m *Monitor) problems(ctx context.Context) error {
	err := m.storeProblem(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, check := range m.checks {
		err = errors.Join(err, check())
	}
	return err
}

func (m *Monitor) storeProblem(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	err := m.store.Ping(ctx)
	if newer, ok := errors.AsType[*store.FormatError](err); ok {
		return fmt.Errorf("the database was upgraded under this service: %w", newer)
	}
	if err != nil {
		return errors.New("the database does not answer, or takes no writes")
	}
	if clock := notice.OfClock(m.store.ClockState(), m.store.Clock().Now()); clock.Holds {
		return errors.New(clock.Words)
	}
	return nil
}

func (m *Monitor) health(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if err := m.problems(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
