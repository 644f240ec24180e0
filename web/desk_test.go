package web

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
)

func refusals(status, each int, hosts ...stargazer.Host) (events []exchange.Event) {
	for _, host := range slices.Repeat(hosts, each) {
		events = append(events, exchange.Event{Host: host, Status: status})
	}
	return events
}

func TestTheFirstScreenSaysWhatIsWrongNow(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, f := countTraffic(t, db), serve(t, db, withFlags(false, false), func(c *Config) { c.Tap = true }).private()
		says := func(texts ...string) { t.Helper(); f.reads("/stargazing", "today", texts...) }
		says("No delivery has been counted yet.", "Received 0", "Sent not seen")
		f.lacks("/stargazing", `id="sky"`, "Servers counted")
		for range 3 {
			b.count(received("large.test", "Like", 300), received("other.test", "Like", 100), sent("large.test", 202, 500, 9))
			b.nextDay()
		}
		b.count(received("large.test", "Like", 7), sent("large.test", 410, 1, 9))
		db.Clock.Advance(4 * time.Minute)
		says("We see nothing wrong.", "Received 7 400 on a usual day Refused 0 0 on a usual day Sent 1 500 on a usual day Failed 1", "came in 4 minutes ago")

		for i := range 6 {
			b.count(sent(stargazer.Host(fmt.Sprintf("tiny%d.test", i)), 0, 3, 9))
		}
		b.count(sent("other.test", 202, 1, 9))
		says("We see nothing wrong with our own server or its main partners.", "6 other partners failing")
		b.count(sent("large.test", 403, 60, 9), refusals(http.StatusUnauthorized, 5, "other.test"))
		says("Deliveries to large.test are failing, and we see 1 more problem.", "it answers 401 or 403. If it is up, it may have blocked us.",
			"We have refused every delivery from other.test since 10 Jan")
		expect.Equal(t, "the worst", f.partners("limit=1"), "large:failing")
		expect.Equal(t, "the refused", f.partners("state=refused&cause=refused"), "other:refused")
		f.reads("/servers/large.test", "trouble", "Most deliveries to large.test have failed", "may have blocked us")
		f.expect("/api/v1/partners.csv?state=refused", http.StatusOK, ",refused,,\n")

		for range 2 { // A second outage shows, and a second recovery, however soon they come.
			b.count(refusals(http.StatusBadGateway, 4, "large.test", "other.test", "stranger.test"))
			says("Our inbox is refusing deliveries", "Our inbox has refused every delivery since", "check --tap-upstream")
			b.count(received("other.test", "Like", 3), sent("large.test", 202, 3, 9), sent("large.test", 500, 1, 9))
			says("We see nothing wrong with")
		}
		db.Clock.Advance(3 * 24 * time.Hour)
		says("Nothing has arrived for unusually long", "came in 3 days ago")
		f.expect("/exchange?day=2030-01-10", http.StatusOK, `servers/tiny0.test?at=2030-01-10"`)
	})
}

func TestAServerIsOnePartnerHoweverItsNamesLeadToIt(t *testing.T) {
	t.Parallel()
	claims := storetest.Described("social.a.test", 500)
	claims.OwnDomain = "a.test"
	points := stargazer.Report{Host: "a.test", Outcome: stargazer.PointsElsewhere, PointsTo: "social.a.test"}
	for name, reports := range map[string][]stargazer.Report{
		"it names its domain":           {claims, {Host: "a.test", Outcome: stargazer.NotAServer}},
		"the domain redirects":          {points, storetest.Described("social.a.test", 500)},
		"it redirects to a hidden one":  {points, {Host: "social.a.test", Outcome: stargazer.KeptOut}},
		"the domain bars every crawler": {claims, {Host: "a.test", Outcome: stargazer.KeptOut}},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				b, f := countTraffic(t, db), serve(t, db).private()
				b.count(received("a.test", "Like", 2), sent("social.a.test", 202, 3, 9))
				expect.Equal(t, "before any visit", f.partners("sort=host"), "a:new social.a:new")
				for _, report := range reports {
					db.Visit(report)
				}
				expect.Equal(t, "after the visits", f.partners(""), "social.a:new")
				f.expect("/api/v1/partners", http.StatusOK, `"other_names":["a.test"]`, `"received":2,"refused":0,"sent":3`)
			})
		})
	}
}

func TestTheAdminSeesThatAHiddenPartnerNoLongerAnswers(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		public := serve(t, db)
		f := public.private()
		db.Visit(stargazer.Report{Host: "shy.test", Outcome: stargazer.KeptOut})
		countTraffic(t, db).count(received("shy.test", "Like", 1))
		f.lacks("/partners", "did not answer")
		db.Visit(stargazer.Report{Host: "shy.test", Outcome: stargazer.Unreachable})
		f.expect("/partners?answers=false", http.StatusOK, "It did not answer our last visit.")
		f.expect("/servers/shy.test", http.StatusOK, "did not answer our last visit")
		public.lacks("/servers/shy.test", "did not answer")
		countTraffic(t, db).count(sent("dead.test", 0, 1, 9), sent("plain.test", 202, 1, 9))
		db.Visit(stargazer.Report{Host: "dead.test", Outcome: stargazer.Unreachable})
		db.Visit(stargazer.Report{Host: "plain.test", Outcome: stargazer.NotAServer})
		expect.Equal(t, "with those that were never described", f.partners("answers=false&sort=host"), "dead:new shy:ok")
	})
}

func TestTheFirstScreenNeverReassuresWhileNothingSucceeds(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, f := countTraffic(t, db), serve(t, db, withFlags(false, false)).private()
	says := func(texts ...string) { t.Helper(); f.reads("/stargazing", "today", texts...) }
	toAll := func(status int) {
		for i := range 30 {
			b.count(sent(stargazer.Host(fmt.Sprintf("p%d.test", i)), status, 1, 9))
		}
	}
	b.count(refusals(http.StatusUnauthorized, 4, "a.test", "b.test"))
	says("Our inbox has refused the last 8 deliveries.")
	b.count(received("relay.test", "Announce", 5000), sent("p0.test", 502, 2, 9))
	says("Every attempt to deliver has failed today.")
	for i := range 40 {
		b.count(sent(stargazer.Host(fmt.Sprintf("dead%d.test", i)), 0, 1, 9))
	}
	toAll(http.StatusAccepted)
	says("We see nothing wrong.")
	for range 8 {
		toAll(http.StatusUnauthorized)
		says("Deliveries to most of our partners are failing.", "21 of our 21 main partners", "answers 401 or 403", "look at our clock")
	}
	for i := range 20 { // The others wait for their retries.
		b.count(sent(stargazer.Host(fmt.Sprintf("p%d.test", i)), http.StatusAccepted, 1+i%3, 9))
	}
	says("We see nothing wrong with")
	for range 3 {
		toAll(http.StatusAccepted)
	}
	says("We see nothing wrong.")
	db.Clock.Advance(time.Hour)
	b.count(sent("p1.test", 403, 4, 9))
	says("The last 4 attempts to deliver to p1.test failed")
	b.count(sent("p1.test", 403, 5, 9))
	says("Deliveries to p1.test are failing.") // The relay does not drown it.
}

func TestSmallPartnersThatClosedAreNoOutageOfOurs(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b := countTraffic(t, db)
	b.count(sent("a.test", 202, 500, 9), sent("b.test", 202, 500, 9))
	for i := range 5 {
		host := stargazer.Host(fmt.Sprintf("closed%d.test", i))
		b.count(sent(host, 202, 1, 9), sent(host, 410, 1, 9))
	}
	serve(t, db).private().reads("/stargazing", "today", "We see nothing wrong.")
}

func TestRetriesThatAreReportedTogetherFailNoPartner(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	var attempts []exchange.Event
	for _, seconds := range []int{30, 28, 24, 16, 0} {
		attempts = append(attempts, exchange.Event{Outbound: true, Host: "a.test", Type: "Like", Status: 502, Age: time.Duration(seconds) * time.Second})
	}
	countTraffic(t, db).count(attempts)
	expect.Equal(t, "the partners", serve(t, db).private().partners(""), "a:new")
}

func TestAPartnerWithTwoNamesFailsOnThoughItSendsAndIsNotTakenByAStranger(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, f := countTraffic(t, db), serve(t, db).private()
	for host, domain := range map[stargazer.Host]stargazer.Host{"social.a.test": "a.test", "thief.test": "victim.test"} {
		claims := storetest.Described(host, 500)
		claims.OwnDomain = domain
		db.Visit(claims)
	}
	b.count(sent("social.a.test", 502, 12, 9), received("victim.test", "Like", 9), received("thief.test", "Like", 1))
	db.Clock.Advance(time.Minute)
	b.count(received("a.test", "Like", 1))
	expect.Equal(t, "the partners", f.partners("sort=host"), "social.a:failing thief:new victim:new")
}
