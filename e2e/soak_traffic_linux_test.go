package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

// The type of an activity tells by which way it came.
const (
	byEvents    = "Create"
	bySteadyTap = "Like"
	byKilledTap = "Announce"
)

// soakTraffic is the senders' own record, in plain maps.
type soakTraffic struct {
	t        *testing.T
	upstream string
	now      func() time.Time // the true time of the database

	mu               sync.Mutex
	reported         map[flow]int   // in acknowledged batches
	delivered        map[string]int // that reached the upstream, by type
	batches, retries int
	latest           sender // acknowledged last; the tap must not count it as another account
	// Around midnight a sender cannot know on which day an account was counted.
	surely, perhaps map[stargazer.Day]map[string]bool
}

type flow struct{ host, direction string }

type sender struct{ host, actor string }

func newTraffic(t *testing.T, now func() time.Time) *soakTraffic {
	tr := &soakTraffic{
		t: t, now: now, reported: map[flow]int{}, delivered: map[string]int{},
		surely: map[stargazer.Day]map[string]bool{}, perhaps: map[stargazer.Day]map[string]bool{},
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var activity struct{ Type string }
		_ = json.NewDecoder(r.Body).Decode(&activity) // a kill may cut it off
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.delivered[activity.Type]++
		w.WriteHeader(http.StatusAccepted)
	}))
	t.Cleanup(upstream.Close)
	tr.upstream = upstream.URL
	return tr
}

// sendEvents returns a job that sends one batch to any replica until it is
// acknowledged. One answer in five is taken for lost.
func (tr *soakTraffic) sendEvents(stream uint64) func(context.Context, *replicas) {
	content, route := rand.New(rand.NewPCG(*soakSeed, stream)), rand.New(rand.NewPCG(*soakSeed, ^stream))
	return func(ctx context.Context, rs *replicas) {
		var lines strings.Builder
		var senders []sender
		flows := map[flow]int{}
		for range 1 + content.IntN(20) {
			f := flow{healthyHosts[content.IntN(len(healthyHosts))], []string{"in", "out"}[content.IntN(2)]}
			// A few accounts come again and again, and most are rare.
			actor := fmt.Sprintf("https://%s/users/%s%d", f.host, lab.Canary, content.IntN(1<<content.IntN(13)))
			fmt.Fprintf(&lines, `{"direction": %q, "host": %q, "actor": %q, "type": %q, "status": 202}`+"\n", f.direction, f.host, actor, byEvents)
			if flows[f]++; f.direction == "in" {
				senders = append(senders, sender{f.host, actor})
			}
		}
		key, began, tries := fmt.Sprint(content.Uint64()), tr.now(), 1
		for ; ctx.Err() == nil; tries++ {
			all := rs.all()
			if postEvents(ctx, all[route.IntN(len(all))], key, lines.String()) && route.IntN(5) > 0 {
				break
			}
			time.Sleep(50 * time.Millisecond)
		}
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.batches, tr.retries = tr.batches+1, tr.retries+tries-1
		for f, n := range flows {
			tr.reported[f] += n
		}
		for _, tr.latest = range senders {
			tr.noteAccount(tr.latest.actor, began, true)
		}
	}
}

func postEvents(ctx context.Context, r *replica, key, lines string) (acknowledged bool) {
	urls := r.urls()
	if urls == nil {
		return false
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, urls.private+"/events", strings.NewReader(lines))
	request.Header = http.Header{"Authorization": {"Bearer " + eventsToken}, "Idempotency-Key": {key}}
	return statusOf(client, request) == http.StatusOK
}

func (tr *soakTraffic) noteAccount(actor string, since time.Time, acknowledged bool) {
	add := func(days map[stargazer.Day]map[string]bool, day stargazer.Day) {
		if days[day] == nil {
			days[day] = map[string]bool{}
		}
		days[day][actor] = true
	}
	// The tap counts a moment after it answers, and a replica's time may trail the database's by a moment.
	first, last := stargazer.DayOf(since.Add(-time.Second)), stargazer.DayOf(tr.now().Add(time.Second))
	add(tr.perhaps, first)
	add(tr.perhaps, last)
	if acknowledged && first == last {
		add(tr.surely, first)
	}
}

// deliver sends one activity through each tap. The steady one must pass it on, whatever the fault.
func (tr *soakTraffic) deliver(ctx context.Context, rs *replicas) {
	tr.mu.Lock()
	from := tr.latest
	tr.mu.Unlock()
	for place, r := range rs.all() {
		urls, kind := r.urls(), byKilledTap
		if urls == nil || from.actor == "" {
			continue
		}
		if place == 0 {
			kind = bySteadyTap
		}
		began := tr.now()
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, urls.tap+"/inbox",
			strings.NewReader(fmt.Sprintf(`{"type": %q, "actor": %q}`, kind, from.actor)))
		request.Header.Set("Signature", `keyId="`+from.actor+`#main-key"`)
		if status := statusOf(client, request); place == 0 && status != http.StatusAccepted && ctx.Err() == nil {
			tr.t.Errorf("the steady tap answers %d", status)
		}
		tr.mu.Lock()
		tr.noteAccount(from.actor, began, false)
		tr.mu.Unlock()
	}
}

// browse reads the steady replica's pages and exports, and breaks off half of them.
func browse(ctx context.Context, rs *replicas) {
	urls := rs.steady().urls()
	if urls == nil {
		return
	}
	for i, path := range readersPaths {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, urls.public+path, nil)
		if response, err := client.Do(request); err == nil {
			_, _ = io.CopyN(io.Discard, response.Body, int64(i%2)<<30)
			_ = response.Body.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (tr *soakTraffic) check(steady *replica, first stargazer.Day) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	var days map[stargazer.Day]counts
	var reported map[flow]int
	var tapped map[string]int
	steady.until("the steady tap's last counts", func() bool {
		days = countedBetween(steady, first, stargazer.DayOf(tr.now()))
		reported, tapped = sumUp(days)
		return tapped[bySteadyTap] >= tr.delivered[bySteadyTap]
	})
	if !maps.Equal(reported, tr.reported) {
		tr.t.Errorf("events counted: %v\nacknowledged: %v", reported, tr.reported)
	}
	expect.Equal(tr.t, "deliveries counted by the steady tap", tapped[bySteadyTap], tr.delivered[bySteadyTap])
	if tapped[byKilledTap] > tr.delivered[byKilledTap] {
		tr.t.Errorf("the killed taps counted %d of %d deliveries", tapped[byKilledTap], tr.delivered[byKilledTap])
	}
	tr.t.Logf("events: %d counted of %d acknowledged, in %d batches with %d retries", total(reported), total(tr.reported), tr.batches, tr.retries)
	tr.t.Logf("tap: the steady replica counted %d of %d deliveries, the killed ones %d of %d",
		tapped[bySteadyTap], tr.delivered[bySteadyTap], tapped[byKilledTap], tr.delivered[byKilledTap])
	for date, day := range days {
		least, most := len(tr.surely[date]), len(tr.perhaps[date])
		tr.t.Logf("accounts on %s: %d counted of %d to %d sent", date, day.Accounts, least, most)
		closedMeanwhile := date < stargazer.DayOf(tr.now())
		if day.Accounts > most || day.LowerBound && !closedMeanwhile || !day.LowerBound && day.Accounts < least {
			tr.t.Errorf("the accounts of %s are wrong (lower bound: %t)", date, day.LowerBound)
		}
	}
}

func countedBetween(r *replica, first, last stargazer.Day) map[stargazer.Day]counts {
	days := map[stargazer.Day]counts{}
	for date := first; date <= last; date = date.Plus(1) {
		var day counts
		if status, body := r.get("/api/v1/exchange?day=" + string(date)); status == http.StatusOK {
			expect.NoError(r.t, json.Unmarshal([]byte(body), &day))
		}
		days[date] = day
	}
	return days
}

func sumUp(days map[stargazer.Day]counts) (reported map[flow]int, tapped map[string]int) {
	reported, tapped = map[flow]int{}, map[string]int{}
	for _, day := range days {
		for _, row := range day.Servers {
			for _, n := range row.Types {
				if n.Type == byEvents {
					reported[flow{row.Host, "in"}] += n.Received
					reported[flow{row.Host, "out"}] += n.Sent
				} else {
					tapped[n.Type] += n.Received
				}
			}
		}
	}
	return reported, tapped
}

func total(flows map[flow]int) (sum int) {
	for _, n := range flows {
		sum += n
	}
	return sum
}
