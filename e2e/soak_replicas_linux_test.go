package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.org/stargazer/stargazer/lab"
)

// A replica is one life of a serve process.
type replica struct {
	*service
	sides atomic.Pointer[sides]
}

type sides struct{ public, private, tap string }

var listening = regexp.MustCompile(`(?s)side=public url=(\S+)/\n.*side=private url=(\S+)/\n.*side=tap url=(\S+)/\n`)

// urls is nil unless the replica listens.
func (r *replica) urls() *sides {
	if r.ended() {
		return nil
	}
	if r.sides.Load() == nil {
		if found := listening.FindStringSubmatch(r.log()); found != nil {
			r.sides.Store(&sides{found[1], found[2], found[3]})
		}
	}
	return r.sides.Load()
}

func (r *replica) ended() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// private returns an answer of the private side, or nothing.
func (r *replica) private(path string) string {
	urls := r.urls()
	if urls == nil {
		return ""
	}
	request, _ := http.NewRequest(http.MethodGet, urls.private+path, nil)
	_, body := answerTo(request)
	return body
}

func (r *replica) health() string { return r.private("/healthz") }

// answerTo gives the status 0 for no whole answer.
func answerTo(request *http.Request) (status int, body string) {
	response, err := client.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, ""
	}
	return response.StatusCode, string(content)
}

// replicas are kept running as by a service manager. The first is steady: it is
// never killed, and must never end.
type replicas struct {
	*soak
	flags           []string
	lives           []*replica
	databaseAway    time.Time // until when the database may have refused a start
	kills, refusals int

	mu      sync.Mutex
	current []*replica
	born    map[*replica]time.Time
}

// startTogether starts the replicas on an empty database. DNS is held back
// until the claims are being noted.
func (s *soak) startTogether(n int, upstream string) {
	s.env = append(s.env, "STARGAZER_EVENTS_TOKEN="+eventsToken)
	s.replicas = &replicas{soak: s, current: make([]*replica, n), born: map[*replica]time.Time{}, flags: []string{
		"--crawl", "--pace", soakPace.String(), "--revisit", soakWeek.String(), "--lab", soakNetwork, "--lab-port", fmt.Sprint(s.door.port()),
		"--admin-listen", "127.0.0.1:0", "--tap-listen", "127.0.0.1:0", "--tap-upstream", upstream,
	}}
	s.SetOutage(lab.ServFail)
	for i := range n {
		s.replicas.start(i, soakHosts()...)
	}
	for _, r := range s.replicas.all() {
		r.url = r.urlOf("private")
	}
	s.database.noteClaims()
	s.forget(forgottenHost)
	s.SetOutage(lab.NoOutage)
}

// start gives each life a public URL of its own, by which servers tell them apart.
func (rs *replicas) start(place int, seeds ...string) {
	flags := append(slices.Clone(rs.flags), "--public-url", fmt.Sprint(publicURL, "/", len(rs.lives)))
	for _, seed := range seeds {
		flags = append(flags, "--seed", seed)
	}
	r := &replica{service: &service{process: rs.run(rs.serveArgs(flags...)...)}}
	rs.lives = append(rs.lives, r)
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.current[place], rs.born[r] = r, time.Now()
}

// restart seeds some servers again, which cuts their back-off short.
func (rs *replicas) restart(place int) {
	hosts := soakHosts()
	rs.start(place, forgottenHost, hosts[len(rs.lives)%len(hosts)])
}

func (rs *replicas) all() []*replica {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.Clone(rs.current)
}

func (rs *replicas) steady() *replica { return rs.all()[0] }

// killOne kills a replica after a random wait, be it starting or at work.
func (rs *replicas) killOne(within time.Duration) {
	time.Sleep(time.Duration(rs.random.Int64N(int64(within) + 1)))
	rs.revive()
	place := 1 + rs.random.IntN(len(rs.all())-1)
	victim := rs.all()[place]
	victim.kill()
	if victim.wait() == -1 {
		rs.kills++
	}
	rs.restart(place)
}

// revive restarts those that found no database as they started. No other end is allowed.
func (rs *replicas) revive() {
	for place, r := range rs.all() {
		if !r.ended() {
			continue
		}
		if place == 0 || r.wait() != 1 || rs.born[r].After(rs.databaseAway) || len(r.logged("msg=visit ")) > 0 {
			rs.t.Fatalf("replica %d ended by itself, with code %d", place, r.wait())
		}
		if time.Since(rs.born[r]) > 300*time.Millisecond {
			rs.refusals++
			rs.restart(place)
		}
	}
}

func (rs *replicas) stop() {
	for _, r := range rs.all() {
		r.stop()
	}
	for _, r := range rs.lives {
		lacks(rs.t, "the log", r.output(), "panic:", "fatal error", "A fault of ours", lab.Canary)
	}
}
