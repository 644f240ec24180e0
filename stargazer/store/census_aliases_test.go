package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

func points(from, to stargazer.Host) stargazer.Report {
	return stargazer.Report{Host: from, Outcome: stargazer.PointsElsewhere, PointsTo: to}
}

// serves returns a report in which host has a fixed description, under a domain of its own.
func serves(host, ownDomain stargazer.Host, accounts int64) stargazer.Report {
	report := storetest.Described("same.test", accounts)
	report.Host, report.OwnDomain = host, ownDomain
	return report
}

func TestEachServerCountsOnce(t *testing.T) {
	blog := serves("a.test", "a.test", 1)
	blog.Description.Software = "wordpress"
	type visits = []stargazer.Report
	cases := map[string]struct {
		visits visits
		want   string // how a, b and c stand; > is an alias
	}{
		"a pointer waits for its target":      {visits{points("a.test", "b.test")}, ""},
		"the target proves a server":          {visits{points("a.test", "b.test"), serves("b.test", "", 5)}, "a>b b:up"},
		"the target is known":                 {visits{serves("b.test", "", 5), points("a.test", "b.test")}, "a>b b:up"},
		"the target is no server":             {visits{points("a.test", "b.test"), outcome("b.test", stargazer.NotAServer)}, ""},
		"a chain":                             {visits{points("a.test", "b.test"), points("b.test", "c.test"), serves("c.test", "", 5)}, "a>c b>c c:up"},
		"a loop":                              {visits{points("a.test", "b.test"), points("b.test", "c.test"), points("c.test", "b.test")}, ""},
		"a loop through a listed server":      {visits{serves("a.test", "", 5), points("b.test", "a.test"), points("a.test", "b.test")}, "a:down"},
		"a move takes its aliases along":      {visits{serves("b.test", "", 5), points("a.test", "b.test"), points("b.test", "c.test"), serves("c.test", "", 5)}, "a>c b>c c:up"},
		"two names change places":             {visits{serves("a.test", "a.test", 500), points("b.test", "a.test"), points("a.test", "b.test"), serves("b.test", "a.test", 500)}, "a>b b:up"},
		"an alias becomes a server":           {visits{serves("b.test", "", 500), points("a.test", "b.test"), serves("a.test", "a.test", 5)}, "a:up b:up"},
		"split domains":                       {visits{serves("b.test", "a.test", 500), points("a.test", "b.test"), serves("b.test", "a.test", 500)}, "a>b b:up"},
		"a blog on the account domain":        {visits{blog, serves("b.test", "a.test", 500)}, "a:up b:up"},
		"a shy site on the account domain":    {visits{outcome("a.test", stargazer.KeptOut), serves("b.test", "a.test", 500)}, "a:opted_out b:up"},
		"a mirror":                            {visits{serves("a.test", "a.test", 5), serves("b.test", "a.test", 6)}, "a:up b>a"},
		"a mirror that came first":            {visits{serves("b.test", "a.test", 5), serves("a.test", "a.test", 5)}, "a:up b>a"},
		"a mirror with no instance API":       {visits{serves("a.test", "", 500), serves("b.test", "", 500), serves("b.test", "", 510)}, "a:up b>a"},
		"a copy under its own domain":         {visits{serves("a.test", "a.test", 500), serves("b.test", "b.test", 500), serves("a.test", "a.test", 500)}, "a:up b>a"},
		"a mirror that goes its own way":      {visits{serves("a.test", "", 500), serves("b.test", "", 500), serves("b.test", "", 100)}, "a:up b:up"},
		"a mirror of split domains, first":    {visits{serves("c.test", "a.test", 500), points("a.test", "b.test"), serves("b.test", "a.test", 510)}, "a>b b:up c>b"},
		"a copy under its own domain, first":  {visits{serves("b.test", "b.test", 500), serves("a.test", "a.test", 500), serves("a.test", "a.test", 510)}, "a:up b:up"},
		"fresh installs":                      {visits{serves("a.test", "a.test", 1), serves("b.test", "b.test", 1), serves("c.test", "", 1)}, "a:up b:up c:up"},
		"an older server copies a listed one": {visits{serves("b.test", "b.test", 400), serves("a.test", "a.test", 500), serves("b.test", "b.test", 600), serves("a.test", "a.test", 600)}, "a:up b:up"},
		"twins with no instance API":          {visits{serves("a.test", "", 24_000), serves("b.test", "", 24_040), serves("b.test", "", 24_300)}, "a:up b>a"},
		"twins under their own domains":       {visits{serves("a.test", "a.test", 24_000), serves("b.test", "b.test", 24_001), serves("b.test", "b.test", 24_200)}, "a:up b>a"},
		"a twin of split domains":             {visits{serves("a.test", "c.test", 24_000), serves("b.test", "b.test", 24_001)}, "a:up b>a"},
		"alike by chance":                     {visits{serves("a.test", "", 24_000), serves("b.test", "", 24_100)}, "a:up b:up"},
		"too small to be twins":               {visits{serves("a.test", "", 998), serves("b.test", "", 999)}, "a:up b:up"},
		"twins first read days apart":         {visits{serves("a.test", "", 24_000), serves("b.test", "", 24_100), serves("a.test", "", 24_200), serves("b.test", "", 24_210)}, "a:up b>a"},
		"twins whose elder is read second":    {visits{serves("a.test", "", 24_000), serves("b.test", "", 24_100), serves("a.test", "", 24_101)}, "a:up b>a"},
		"a twin's original opts out":          {visits{serves("a.test", "a.test", 24_000), serves("b.test", "b.test", 24_001), outcome("a.test", stargazer.KeptOutByName), serves("b.test", "b.test", 24_001)}, "a:opted_out"},
		"an older server turns twin":          {visits{serves("b.test", "", 15_000), serves("a.test", "", 24_000), serves("b.test", "", 24_000), serves("a.test", "", 24_001)}, "a:up b:up"},
		"the original is down for a while":    {visits{serves("a.test", "a.test", 500), outcome("a.test", stargazer.Failed), serves("b.test", "a.test", 500)}, "a:down b>a"},
		"a server that moved opts out": {visits{
			serves("a.test", "", 500), points("a.test", "b.test"), serves("b.test", "", 500), outcome("b.test", stargazer.KeptOut), points("a.test", "b.test"),
		}, "b:opted_out"},
		"a lapsed domain is parked": {visits{serves("a.test", "", 500), points("a.test", "b.test"), outcome("b.test", stargazer.KeptOut)}, "a:down b:opted_out"},
		"the original opts out": {visits{
			serves("a.test", "a.test", 500), serves("b.test", "a.test", 500), points("c.test", "a.test"),
			outcome("a.test", stargazer.KeptOutByName), serves("b.test", "a.test", 500),
		}, "a:opted_out"},
	}
	for _, engine := range storetest.Engines {
		t.Run(engine.Name, func(t *testing.T) {
			db := engine.Open(t)
			for name, c := range cases {
				for _, table := range []string{"hosts", "servers", "snapshots"} {
					db.Exec("DELETE FROM " + table)
				}
				for _, report := range c.visits {
					db.Visit(report)
				}
				var got []string
				for _, host := range []stargazer.Host{"a.test", "b.test", "c.test"} {
					server := shown(t, db, host, present)
					switch {
					case server.Status == stargazer.Alias && server.Description == stargazer.Description{}:
						got = append(got, fmt.Sprintf("%.1s>%.1s", host, server.AliasOf))
					case server.Status != "":
						got = append(got, fmt.Sprintf("%.1s:%s", host, server.Status))
					}
					for _, at := range []time.Time{present, db.Clock.Now().Add(time.Hour)} {
						if slices.Contains(listed(t, db, at), host) != server.Listed() {
							t.Errorf("%s: the list at %s is wrong about %s", name, at, host)
						}
					}
				}
				if strings.Join(got, " ") != c.want {
					t.Errorf("%s: %v, want %s", name, got, c.want)
				}
			}
		})
	}
}

func TestAServerShowsOnlyTheAliasesThatItConfirms(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(serves("web.test", "accounts.test", 500))
		if leads, err := db.Due(t.Context(), queue.LeadLane, db.Clock.Now(), false, 5); err != nil || !slices.Equal(leads, []stargazer.Host{"accounts.test"}) {
			t.Errorf("queued %v, %v", leads, err)
		}
		db.Visit(points("accounts.test", "web.test"))
		db.Visit(points("an-insult.test", "web.test"))
		if got, err := db.ConfirmedAliases(t.Context(), "web.test"); err != nil || !slices.Equal(got, []stargazer.Host{"accounts.test"}) {
			t.Errorf("%v, %v", got, err)
		}
	})
}

func TestWWWWithNoDomainOfItsOwnIsItsParentsAlias(t *testing.T) {
	for _, order := range [][]stargazer.Host{{"a.test", "www.a.test"}, {"www.a.test", "a.test"}} {
		db := storetest.SQLite.Open(t)
		db.Visit(serves(order[0], "", 5))
		db.Visit(serves(order[1], "", 6))
		if got := listed(t, db, present); !slices.Equal(got, []stargazer.Host{"a.test"}) {
			t.Errorf("after %v: %v", order, got)
		}
	}
}
