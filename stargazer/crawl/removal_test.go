package crawl_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

const accountDomain, splitServer stargazer.Host = "split.test", "social.split.test"

func splitSite(robots string) lab.Site {
	s := site(500)
	s.OwnDomain, s.Robots = string(accountDomain), robots
	return s
}

const barsTheAPI = "User-agent: *\nDisallow: /api/\n"

// revisit has each host visited in turn, as soon as its week allows.
func (r *rig) revisit(hosts ...stargazer.Host) {
	r.t.Helper()
	for _, host := range hosts {
		r.Must(r.RequestVisit(r.t.Context(), host))
		r.after(week+time.Minute, 4)
	}
}

func TestRemovingADomainFindsAServerThatNoLongerNamesIt(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, network := newLabRig(t, db, splitServer)
		network.Handle(string(splitServer), splitSite(""))
		r.steps(2)
		network.Handle(string(splitServer), splitSite(barsTheAPI))
		for range stargazer.MostLapses + 1 {
			r.revisit(splitServer)
		}
		r.wantStatus(stargazer.Up, splitServer)
		db.Must(db.Forget(t.Context(), accountDomain))
		r.wantStatus(stargazer.OptedOut, splitServer)
	})
}

func TestAServerComesBackWhenTheDomainOfItsAccountsLiftsItsBan(t *testing.T) {
	t.Parallel()
	website := func(robots string, rest http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == stargazer.RobotsPath {
				_, _ = io.WriteString(w, robots)
				return
			}
			rest.ServeHTTP(w, r)
		})
	}
	toServer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://"+string(splitServer)+r.URL.Path, http.StatusMovedPermanently)
	})
	for name, c := range map[string]struct {
		domain http.Handler
		lifted bool
	}{
		"a plain website":          {website("User-agent: *\nAllow: /", http.NotFoundHandler()), true},
		"no robots.txt":            {http.NotFoundHandler(), true},
		"NodeInfo leads there":     {website("", toServer), true},
		"everything leads there":   {toServer, true},
		"a bot wall":               {website("<!doctype html><html><body>Wait</body></html>", http.NotFoundHandler()), false},
		"a ban for all":            {website("User-agent: *\nDisallow: /", http.NotFoundHandler()), false},
		"it leads to someone else": {http.RedirectHandler("https://parking.test/robots.txt", http.StatusFound), false},
	} {
		t.Run(name, func(t *testing.T) {
			r, network := newLabRig(t, storetest.SQLite.Open(t), splitServer)
			network.Handle(string(splitServer), splitSite(""))
			network.Handle(string(accountDomain), website(stargazer.OptOutRules, http.NotFoundHandler()))
			r.steps(3)
			network.Handle(string(splitServer), splitSite(barsTheAPI)) // This must not end the ban.
			r.revisit(splitServer)
			r.wantStatus("", splitServer)
			if domain, err := r.KeptOutBy(t.Context(), splitServer); err != nil || domain != accountDomain {
				t.Errorf("it is kept out by %q (%v)", domain, err)
			}
			network.Handle(string(accountDomain), c.domain)
			r.revisit(accountDomain, splitServer)
			if listed, out := r.server(splitServer).Listed(), r.server(accountDomain).Status == stargazer.OptedOut; listed != c.lifted || out == c.lifted {
				t.Errorf("the server is listed: %t; the domain keeps out: %t", listed, out)
			}
		})
	}
}
