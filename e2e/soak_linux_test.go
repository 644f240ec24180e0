package e2e

import (
	"context"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

var (
	soakSeed     = flag.Uint64("soak.seed", 1, "the seed of the soak's faults and traffic")
	soakKills    = flag.Int("soak.kills", 9, "the least number of kills")
	soakReplicas = flag.Int("soak.replicas", 0, "the number of replicas, at least 2; by default 3 on PostgreSQL and 2 on SQLite")
	soakMidnight = flag.Duration("soak.midnight", 20*time.Second, "how long after the start the clock of PostgreSQL reaches midnight")
	soakOutage   = flag.Duration("soak.outage", time.Second, "the longest that a fault goes on once it has shown")
)

// A week has about as many slots as servers are due, so that both limits bind.
const (
	soakPace = 200 * time.Millisecond
	soakWeek = 4 * time.Second
)

// A soak runs replicas through faults, and checks the promises from outside.
// The seed fixes the faults and the traffic, but not what the machine makes of them.
type soak struct {
	*world
	random   *rand.Rand
	database *soakDatabase
	door     *door
	replicas *replicas
}

// Only the two soaks run side by side. They time the visits, which the load of
// the package's other tests would delay.
func TestSoak(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { runSoak(t, soakOnSQLite, 2) })
	t.Run("postgres", func(t *testing.T) { runSoak(t, soakOnPostgres, 3) })
}

func runSoak(t *testing.T, open func(*soak) *soakDatabase, replicas int) {
	t.Parallel()
	if *soakReplicas != 0 {
		replicas = max(*soakReplicas, 2)
	}
	s := &soak{world: newWorld(t, noDatabaseYet), random: rand.New(rand.NewPCG(*soakSeed, 0))}
	s.database = open(s)
	s.door = openDoor(s.world)
	s.populate()
	traffic := newTraffic(t, s.database.now)
	keys := t.TempDir()
	s.env = append(s.env, "STARGAZER_KEY_DIR="+keys)

	s.startTogether(replicas, traffic.upstream)
	began := time.Now()
	var memory memoryLog
	stop := inBackground(t, s.replicas, traffic.sendEvents(1), traffic.sendEvents(2), traffic.deliver, browse, memory.sample)
	s.await("a visit to every server", s.allVisited)
	faults := s.injectFaults()
	left := s.forget(leavingHost)
	time.Sleep(time.Until(s.database.midnight))
	s.awaitFullRecovery()
	stop()

	t.Logf("seed %d, %d replicas, %s: %d kills, %d starts refused for want of a database",
		*soakSeed, replicas, time.Since(began).Round(time.Second), s.replicas.kills, s.replicas.refusals)
	t.Logf("faults: %v", faults)
	traffic.check(s.replicas.steady(), stargazer.DayOf(began.Add(s.database.shift)))
	s.awaitOnlyTodaysKey(keys)
	memory.check(t)
	s.replicas.stop()
	s.database.checkNothingAhead()
	contacts := s.door.contacts()
	s.checkSchedule(contacts, left)
	s.checkRequests(contacts)
}

// await polls, and meanwhile does what a service manager would.
func (s *soak) await(what string, done func() bool) {
	s.t.Helper()
	s.replicas.steady().until(what, func() bool { s.replicas.revive(); return done() })
}

func (s *soak) awaitOnlyTodaysKey(dir string) {
	s.await("today's key to be the only one", func() bool {
		keys, err := filepath.Glob(filepath.Join(dir, "*.key"))
		return err == nil && slices.Equal(keys, []string{filepath.Join(dir, string(stargazer.DayOf(s.database.now()))+".key")})
	})
}

// forget returns a time at which the host was forgotten.
func (s *soak) forget(host string) time.Time {
	s.run("forget", host).succeeds()
	return time.Now()
}

// awaitFullRecovery lasts over a week, in which a forgotten server would be due.
func (s *soak) awaitFullRecovery() {
	for range 2 {
		since := time.Now()
		s.await("visits to every healthy server", func() bool { return s.door.visitedSince(since, healthyHosts...) })
	}
	for _, host := range healthyHosts {
		s.replicas.steady().await(host, stargazer.Up)
	}
	for _, host := range []string{namedHost, closedHost, forgottenHost, leavingHost} {
		s.replicas.steady().await(host, stargazer.OptedOut)
	}
	for _, r := range s.replicas.all() {
		r.until("every replica's health", func() bool { return r.health() == "ok\n" })
	}
}

// inBackground repeats each job until stop, which waits for them. A job gives
// up what it has begun only when the test ends.
func inBackground(t *testing.T, replicas *replicas, jobs ...func(context.Context, *replicas)) (stop func()) {
	repeating, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Go(func() {
			for repeating.Err() == nil {
				job(t.Context(), replicas)
				time.Sleep(100 * time.Millisecond)
			}
		})
	}
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}
