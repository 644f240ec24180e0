package visit

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestALongPeerListWaitsForItsTurnAndKeepsItsPlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var written, distinct []stargazer.Host
	seen := map[stargazer.Host]bool{}
	for range 20_000 { // with repeats, and more names under one domain than get room
		name := stargazer.Host(fmt.Sprintf([]string{"n%d.test", "n%d.big.test"}[random.IntN(2)], random.IntN(10_000)))
		if written = append(written, name); !seen[name] {
			seen[name], distinct = true, append(distinct, name)
		}
	}
	list, _ := json.Marshal(written)
	w, turns := newWorld(t, routes{peers: body(string(list))}), 0
	w.plan.AwaitListTurn = func() { turns++ }
	report := w.expect(stargazer.Described, wholeVisit...)
	expect.Equal(t, "turns", turns, 1)
	expect.Equal(t, "count", report.Description.PeerCount.N, int64(len(distinct)))
	expect.Equal(t, "names held whole", len(report.Peers), 0)
	expect.Equal(t, "the listings are those of the whole list", slices.Equal(report.Listings(), stargazer.ListingsOf(distinct)), true)

	w.Handle(host, routes{peers: body(`["b.test"]`)})
	w.visit()
	expect.Equal(t, "turns after a short list", turns, 1)
}

func TestAWaitOfOursDoesNotUseUpTheServersTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, ended := time.Now(), make(chan time.Time, 1)
		timer := requestTimer{time.AfterFunc(time.Minute, func() { ended <- time.Now() }), start.Add(time.Minute)}
		time.Sleep(time.Second)
		timer.without(func() { time.Sleep(time.Hour) })
		expect.Equal(t, "the time", (<-ended).Sub(start), time.Hour+time.Minute)
	})
}

func TestTheEndOfALongRobotsFileIsObeyed(t *testing.T) {
	w := newWorld(t, routes{robotsPath: body(strings.Repeat("# a comment\n", 10_000) + stargazer.OptOutRules)})
	expect.Equal(t, "the outcome", w.visitor().Visit(t.Context(), w.plan).Outcome, stargazer.KeptOutByName)
	expect.Equal(t, "requests", len(w.Requests()), 1)
}
