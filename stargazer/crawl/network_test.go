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
	for name, fault := range map[string]paper{
		"no route, with DNS working":       {noRoute: true},
		"a resolver that denies all names": {lookUp: stargazer.ErrNoSuchName},
		"a resolver that is out of reach":  {lookUp: errors.New("timeout")},
	} {
		t.Run(name, func(t *testing.T) {
			servers := numbered("s%d.test", 6)
			r, p := newPaperRig(t, storetest.SQLite.Open(t), nil, servers...)
			r.steps(6)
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
	db := storetest.SQLite.Open(t)
	for _, host := range []stargazer.Host{"lame.test", "silent.test", "fine.test"} {
		db.Visit(storetest.Described(host, 50))
	}
	r, _ := newPaperRig(t, db, nil)
	r.after(week, 3)
	r.wantStatus(stargazer.Down, "lame.test", "silent.test")
	r.wantStalled(false)
}
