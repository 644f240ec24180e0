package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

// leaveStrangers crawls a seed and stops, so that the names in its peer list wait.
func (w *world) leaveStrangers() {
	w.t.Helper()
	strangers := make([]string, 30)
	for i := range strangers {
		strangers[i] = fmt.Sprintf("stranger%d.test", i)
		w.Handle(strangers[i], largeSite("A Stranger"))
	}
	w.Handle("seed.test", largeSite("The Seed", strangers...))
	s := w.serve("--crawl", "--seed", "seed.test", "--pace", "1h")
	s.await("seed.test", stargazer.Up)
	s.stop()
}

// visited returns the host of each visit, oldest first.
func (w *world) visited() (hosts []string) {
	for _, request := range w.Requests() {
		if request.Path == stargazer.RobotsPath {
			hosts = append(hosts, request.Host)
		}
	}
	return hosts
}

const sentToPartner = `{"direction": "out", "host": "partner.test", "type": "Follow", "status": 202}`

func TestWithTheCrawlerOffOnlyPartnersAreVisited(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		w.leaveStrangers()
		w.Handle("partner.test", largeSite("The Partner", "stranger0.test"))
		before := len(w.Requests())

		// The short revisit makes the seed due too, and gives every lane its turns.
		s := w.counting("--revisit", "20ms")
		expect.Equal(t, "the answer", s.report(sentToPartner), http.StatusOK)
		expect.Equal(t, "the title", s.await("partner.test", stargazer.Up).Title, "The Partner")
		s.until("more visits", func() bool { return w.visits("partner.test") >= 30 })
		s.stop()
		for _, request := range w.Requests()[before:] {
			if request.Host != "partner.test" || request.Path == stargazer.PeersPath {
				t.Fatalf("%s was asked for %s", request.Host, request.Path)
			}
		}
	})
}

func TestAPartnerGoesAheadOfWaitingStrangers(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		w.leaveStrangers()
		w.Handle("partner.test", largeSite("The Partner"))
		s := w.counting("--public-url", "") // no visits yet
		expect.Equal(t, "the answer", s.report(sentToPartner), http.StatusOK)
		s.stop()

		s = w.serve("--crawl", "--pace", "200ms")
		s.await("partner.test", stargazer.Up)
		s.until("a stranger's visit", func() bool { return strings.Contains(fmt.Sprint(w.visited()), "stranger") })
		if order := w.visited(); !slices.Equal(order[:2], []string{"seed.test", "partner.test"}) {
			t.Errorf("visits went to %v", order)
		}
	})
}
