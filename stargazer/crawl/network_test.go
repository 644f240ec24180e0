package crawl_test

import (
	"errors"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

func (r *rig) wantStalled(want bool) {
	r.t.Helper()
	state, err := r.CrawlState(r.t.Context())
	if r.Must(err); state.Stalled() != want {
		r.t.Errorf("stalled is %t", !want)
	}
	if err := r.crawler.Health(); want && err == nil {
		r.t.Error("a stalled crawl is healthy")
	}
}

func TestADNSOutageStallsTheCrawlAndBlamesNobody(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, network := newLabRig(t, db, "a.test")
		network.Handle("a.test", site(5, "b.test"))
		network.Handle("b.test", site(5))
		r.steps(1)
		network.SetOutage(lab.ServFail)
		r.after(week, 4)
		r.restart()
		r.steps(2)
		r.wantStalled(true)
		r.wantStatus(stargazer.Up, "a.test")
		network.SetOutage(lab.NoOutage)
		r.steps(2)
		r.wantStalled(false)
		if r.wantStatus(stargazer.Up, "a.test", "b.test"); db.Clock.Now().Sub(r.server("a.test").DescribedAt) > day {
			t.Error("a.test was backed off")
		}
		network.Remove("b.test")
		r.after(week, 2)
		r.wantStatus(stargazer.Down, "b.test")
	})
}

func TestOtherFaultsOfOurOwnBlameNobody(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fakeVisitor{
		"no route, with DNS working":       {noRoute: true},
		"a resolver that denies all names": {lookUp: stargazer.ErrNoSuchName},
		"a resolver that is out of reach":  {lookUp: errors.New("timeout")},
	} {
		t.Run(name, func(t *testing.T) {
			servers := numbered("s%d.test", 6)
			r, p := newFakeRig(t, storetest.SQLite.Open(t), nil, servers...)
			r.steps(6)
			r.restart()
			p.noRoute, p.lookUp = fault.noRoute, fault.lookUp
			r.after(week, 8)
			r.wantStalled(true)
			p.noRoute, p.lookUp, p.visited = false, nil, nil
			r.after(week, 1)
			r.wantStalled(false)
			r.wantStatus(stargazer.Up, servers...)
			if r.steps(5); len(p.visited) != 6 {
				t.Errorf("after the fault, visited %v", p.visited)
			}
		})
	}
}

func TestAServersOwnSilenceOrBrokenDNSMarksItDown(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for _, host := range []stargazer.Host{"lame.test", "silent.test", "fine.test"} {
		db.Visit(storetest.Described(host, 50))
	}
	r, _ := newFakeRig(t, db, nil)
	r.after(week, 3)
	r.wantStatus(stargazer.Down, "lame.test", "silent.test")
	r.wantStalled(false)
}

func TestDuringAStallWaitingNamesAreNotWrittenOff(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fakeVisitor{"no route": {noRoute: true}, "all names denied": {lookUp: stargazer.ErrNoSuchName}} {
		r, p := newFakeRig(t, storetest.SQLite.Open(t), lists{"seed.test": numbered("live%d.test", 100)}, "seed.test")
		r.steps(10)
		p.noRoute, p.lookUp = fault.noRoute, fault.lookUp
		r.steps(80)
		r.wantStalled(true)
		p.noRoute, p.lookUp, p.visited = false, nil, nil
		// It takes up to 20 names to tell a stall from bad luck.
		if r.after(week, 110); p.count("live") < 80 {
			t.Errorf("%s: %d of 100 were visited a week later", name, p.count("live"))
		}
	}
}

func TestServersThatAreSilentTogetherWhileOthersAnswerAreMarkedDown(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	all := append(numbered("fine%d.test", 2), numbered("silent%d.test", 3)...)
	for _, host := range all {
		db.Visit(storetest.Described(host, 50))
	}
	r, _ := newFakeRig(t, db, nil)
	for range 2 {
		r.after(week+day, 6)
	}
	r.wantStalled(false)
	r.wantStatus(stargazer.Down, all[2:]...)
}

func TestASuccessEndsAStallThatAnotherProcessReported(t *testing.T) {
	t.Parallel()
	r, _ := newFakeRig(t, storetest.SQLite.Open(t), nil, numbered("s%d.test", 5)...)
	r.steps(2)
	r.Must(r.SetStalled(t.Context(), true))
	r.steps(1)
	r.wantStalled(false)
}
