package crawl_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

type lists = map[stargazer.Host][]stargazer.Host

// mixed hides who is alive behind names that all look alike to the crawler.
func mixed(live, dead int) []stargazer.Host {
	return slices.Concat(numbered("any-dead%d.test", dead), numbered("any-live%d.test", live))
}

func shuffled(hosts []stargazer.Host) []stargazer.Host {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	return hosts
}

// Two domains in one list take turns at being the one whose names failed, so
// that no tie can pass for learning.
func TestWhatWasLearntOutlastsARestart(t *testing.T) {
	t.Parallel()
	for _, failing := range []string{"one.test", "two.test"} {
		r, p := newFakeRig(t, storetest.SQLite.Open(t), nil)
		r.Must(r.TakeIn(t.Context(), "seed.test", numbered("absent%d."+failing, 210)))
		r.steps(25) // a turn learns of up to a dozen names that do not exist, so this is past the first save
		r.Must(r.TakeIn(t.Context(), "seed.test", []stargazer.Host{"a.one.test", "a.two.test", "b.two.test", "b.one.test"}))
		r.restart()
		if r.steps(1); len(p.visited) != 1 || p.count(failing) != 0 {
			t.Errorf("names under %s had failed before the restart, and then %v was visited", failing, p.visited)
		}
	}
}

func (p *fakeVisitor) wantFloodHeld(t *testing.T, turns int) {
	t.Helper()
	if got := p.count("flood"); got*20 >= len(p.visited) || len(p.visited) < turns*95/100 {
		t.Errorf("the flood took %d of %d visits in %d turns", got, len(p.visited), turns)
	}
}

func TestFloodsTakeUnderOneVisitInTwenty(t *testing.T) {
	t.Parallel()
	for kind, c := range map[string]struct {
		format     string
		names      int
		oneAddress bool
	}{
		"that fail, and dwarf the honest list": {"dead-flood%d.test", 40_000, false},
		"that fail, with all on one address":   {"dead-flood%d.test", 2000, true},
		"that never answer":                    {"silent-flood%d.test", 2000, false},
		"that do not exist":                    {"absent-flood%d.test", 6000, false},
		"that fail on one domain":              {"dead%d.flood.test", 2000, false},
		"from one domain":                      {"big%d.flood.test", 2000, true},
		"from one address":                     {"big-herd-flood%d.test", 2000, false},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			steps, p := newMemoryCrawler(t,
				lists{"seed.test": shuffled(mixed(250, 500)), "liar.test": numbered("any-"+c.format, c.names)}, "liar.test", "seed.test")
			p.oneAddress = c.oneAddress
			steps(400)
			p.wantFloodHeld(t, 400)
		})
	}
}

func TestAFloodThatIsAllThatIsLeftToDiscoverYieldsToOtherLanes(t *testing.T) {
	t.Parallel()
	m := newMemoryRig(t, 1, lists{"liar.test": numbered("dead-flood%d.test", 1000)}, "liar.test")
	for _, host := range numbered("live%d.test", 250) { // they wait in the retry lane
		claim, err := m.Claim(t.Context(), host)
		if err != nil || m.SaveVisit(t.Context(), claim, stargazer.Report{Host: host, Outcome: stargazer.KeptOut}) != nil {
			t.Fatal(err)
		}
	}
	m.clock.Advance(week)
	steps, p := m.steps, m.visitor
	steps(26) // it takes about 20 failures to tell a flood from bad luck
	p.visited = nil
	steps(215)
	p.wantFloodHeld(t, 215)
}

func TestADomainsRefreshesYieldAndTakeOnePlaceAmongTheLargest(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("honest.test", 500))
	for _, host := range numbered("big%d.flood.test", queue.LargeServers) {
		db.Visit(bigServer(host))
	}
	r, p := newFakeRig(t, db, nil)
	p.oneAddress = true
	db.Must(db.TakeIn(t.Context(), "seed.test", numbered("live%d.test", 100)))
	r.after(week, 100)
	if p.wantFloodHeld(t, 100); p.count("honest") != 1 {
		t.Error("the honest server lost its weekly refresh")
	}
}

func TestRequestsCannotLengthenABackOff(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("absent.test", 5000))
	r, _ := newFakeRig(t, db, nil)
	db.Clock.Advance(week)
	for range 6 {
		db.Must(db.RequestVisit(t.Context(), "absent.test"))
		r.steps(1)
	}
	if queued, err := db.Queued(t.Context(), "absent.test"); err != nil || queued.Due.Sub(db.Clock.Now()) > week {
		t.Errorf("%+v, %v", queued, err)
	}
}

func TestAHostingDomainIsCoveredBesideOtherWork(t *testing.T) {
	t.Parallel()
	list := shuffled(slices.Concat(numbered("live%d.hosting.test", 10), mixed(250, 250)))
	steps, p := newMemoryCrawler(t, lists{"seed.test": list}, "seed.test")
	steps(450)
	if got := p.count("hosting"); got != 10 {
		t.Errorf("%d of its 10 servers were visited", got)
	}
}

func TestServersOnABusyAddressDoNotWaitWhenNobodyElseDoes(t *testing.T) {
	t.Parallel()
	steps, p := newMemoryCrawler(t, lists{"seed.test": numbered("herd%d.hosting.test", 300)}, "seed.test")
	steps(301)
	if got := p.count("hosting"); got != 300 {
		t.Errorf("%d of 300 servers in as many turns", got)
	}
}

func (r *rig) exchangeWith(hosts ...stargazer.Host) {
	tally := traffic.Tally{Day: stargazer.DayOf(r.Clock.Now()), Traffic: map[stargazer.Host]*traffic.Traffic{}}
	for _, host := range hosts {
		tally.Traffic[host] = &traffic.Traffic{}
	}
	_, err := r.AddExchange(r.t.Context(), tally)
	r.Must(err)
}

func TestNoLaneStarves(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for lane, hosts := range map[string][]stargazer.Host{
			"partner": numbered("p%d.test", 70), "large": numbered("big%d.test", 40), "tail": numbered("t%d.test", 40),
			"retry": numbered("r%d.test", 10), "lead": numbered("l%d.test", 10), "dead": numbered("d%d.test", 10),
		} {
			for _, host := range hosts {
				db.Visit(storetest.Described(host, 50))
			}
			if lane != "partner" {
				db.Exec("UPDATE hosts SET lane = $1 WHERE host LIKE $2", lane, string(hosts[0][:1])+"%")
			}
		}
		db.Exec("UPDATE hosts SET due = due + $1 WHERE host LIKE 'p%'", (9 * week).Milliseconds())
		db.Clock.Advance(2 * week)
		r, p := newFakeRig(t, db, nil)
		db.Must(db.TakeIn(t.Context(), "seed.test", numbered("new%d.test", 100)))
		r.exchangeWith(slices.Concat(numbered("p%d.test", 70), numbered("absent%d.test", 200), numbered("q%d.test", 100))...)
		if r.steps(20); p.lanes["partner"]+p.lanes["new_partner"] != 20 {
			t.Errorf("partners did not go first: %v", p.lanes)
		}
		r.steps(35)
		clear(p.lanes)
		for _, host := range numbered("wish%d.test", 100) {
			db.Must(db.RequestVisit(t.Context(), host))
		}
		r.steps(48)
		p.lanes["discovery"] += p.lanes["survey"]
		for lane, least := range map[queue.Lane]int{"partner": 8, "large": 6, "tail": 12, "discovery": 10, "requested": 2, "retry": 2, "lead": 2, "dead": 2} {
			if p.lanes[lane] < least {
				t.Errorf("%s got under %d of 48 turns: %v", lane, least, p.lanes)
			}
		}
	})
}

func TestWithTheCrawlOffOnlyPartnersAndListedServersOnRequestAreVisited(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, p := newFakeRig(t, db, lists{"seed.test": numbered("n%d.test", 5), "partner.test": {"secret.test"}}, "seed.test", "old.test")
		r.steps(2)
		db.Must(db.Seed(t.Context(), []stargazer.Host{"late-seed.test"}))
		db.Must(db.RequestVisit(t.Context(), "stranger.test"))
		db.Must(db.RequestVisit(t.Context(), "old.test"))
		r.config.Discover, p.visited = false, nil
		r.restart()
		r.exchangeWith("partner.test")
		for range 7 {
			r.steps(3)
			db.Clock.Advance(week)
			db.Must(db.Tidy(t.Context()))
		}
		waiting, err := db.Waiting(t.Context(), "secret.test", db.Clock.Now())
		if db.Must(err); p.count("partner") != 5 || p.count("old") != 1 || len(p.visited) != 6 || waiting {
			t.Errorf("visited %v; a peer list was read: %t", p.visited, waiting)
		}
	})
}

func TestFailingServersBackOffAndAreFoundAgain(t *testing.T) {
	t.Parallel()
	r, network := newLabRig(t, storetest.SQLite.Open(t), "a.test")
	network.Handle("a.test", site(5))
	r.steps(1)
	network.Handle("a.test", lab.Site{Status: 503})
	var weeks []int
	for w := 1; w <= 90; w++ {
		if w == 70 {
			network.Handle("a.test", site(5))
		}
		before := len(network.Requests())
		if r.after(week+time.Hour, 1); len(network.Requests()) > before && w < 87 {
			weeks = append(weeks, w)
		}
	}
	if got := strings.Trim(fmt.Sprint(weeks), "[]"); got != "1 2 4 8 16 32 58 84 85 86" {
		t.Errorf("visited in weeks %s", got)
	}
	r.wantStatus(stargazer.Up, "a.test")
}

func TestOnlyTheLargestAreRefreshedWeeklyWhileNamesWait(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("outgrown.test", 50))
	for _, host := range numbered("big%d.test", queue.LargeServers) {
		db.Visit(bigServer(host))
	}
	db.Exec("UPDATE hosts SET due = due + $1 WHERE host LIKE 'big%' AND host NOT LIKE 'big_.test'", (9 * week).Milliseconds())
	db.Clock.Advance(week)
	r, p := newFakeRig(t, db, nil)
	db.Must(db.TakeIn(t.Context(), "seed.test", numbered("new%d.test", 20)))
	r.steps(30)
	if p.count("big") != 10 || p.count("new") != 20 {
		t.Errorf("visited %v", p.visited)
	}
	if r.steps(1); p.count("outgrown") != 1 {
		t.Error("with nothing else to do, the tail was left alone")
	}
}
