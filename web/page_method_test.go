package web

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTheMethodPageFollowsItsDateAndTheSettings(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db, func(c *Config) { c.DataLicense = "CC0-1.0" })
	f.expect("/method", http.StatusOK, "nothing to download or to cite", `href="./api/v1/"`, `href="./export/"`)
	f.lacks("/method", "[data set]", `href="./export/servers`)
	db.Clock.Set(stargazer.Day("2029-05-06").Start())
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(time.Hour)
	f = serve(t, db, func(c *Config) { c.DataLicense = "CC0-1.0" })
	f.expect("/method", http.StatusOK, "as of 2029-05-06T01:01:00Z", "first day of this census", "export/servers-2029-05-06T010100Z.csv")
	f.expect("/export/servers-2029-05-06T010100Z.csv", http.StatusOK, "a.test")
	db.Clock.Set(storetest.Start)
	f.expect("/method", http.StatusOK, `href="./export/snapshots-2030-01-06.parquet"`, `href="./export/snapshots.parquet"`,
		`href="./export/datapackage-2030-01-06.json"`, "servers-2030-01-06.parquet' WHERE", "stats?at=2030-01-06", "CC0-1.0", "GoToSocial, Forgejo", "robots.txt lives on another host", "from peer lists",
		"<strong>90 days</strong>", "Each is due once in 35 days", "in the last 3 days", "up to 182 days", "as of 2030-01-06", "https://sky.example/method?at=2030-01-06. Retrieved 2030-01-07")
	f.expect("/method?at=2029-05-06", http.StatusOK, `href="./export/exchange-2029-05-06.csv"`, "datapackage-2029-05-06.json",
		"WHERE counted", "as of 2029-05-06")
	f.expect("/method?at=soon", http.StatusBadRequest, "That is not a date")
	f.lacks("/method?at=2029-05-06", "servers.csv")
	serve(t, db, func(c *Config) { c.Crawl, c.PublicURL = false, "" }).expect("/method", http.StatusOK, "named no licence", "The crawler is off", "[data set]. Retrieved")
}

func TestTheStatedThresholdsAreTheRules(t *testing.T) {
	t.Parallel()
	const unknown = -1
	stated := stargazer.Believable()
	reading := func(software string, accounts, active, posts, peers int64) stargazer.Server {
		return stargazer.Server{Status: stargazer.Up, FirstSeen: storetest.Start, DescribedAt: storetest.Start, Description: stargazer.Description{
			Software: software, Accounts: stargazer.CountOf(accounts), MonthlyActive: stargazer.CountOf(active),
			Posts: stargazer.CountOf(posts), PeerCount: stargazer.CountOf(peers),
		}}
	}
	endsSuspect := func(readings ...stargazer.Server) bool {
		var trust stargazer.Trust
		var previous stargazer.Server
		for _, fresh := range readings {
			fresh.Suspicion, trust = trust.Weigh(previous, fresh)
			previous = fresh
		}
		return previous.Suspect()
	}
	staysSuspect := func(s stargazer.Server) bool {
		return endsSuspect(slices.Repeat([]stargazer.Server{s}, 1+int(stated.LeapConfirmations))...)
	}
	sized := func(accounts int64) stargazer.Server { return reading("a", accounts, unknown, 10*accounts, unknown) }
	const large = 100_000
	copied := func(accounts, originals int64, wasCopy bool) bool {
		name := stargazer.Record{Server: sized(accounts), Identity: stargazer.Identity{OwnDomain: "copy.test"}}
		name.Host = name.OwnDomain
		return stargazer.LooksCopied(name, stargazer.Record{Server: sized(originals)}, wasCopy, storetest.Start)
	}
	// Each rule is false at its limit, and true one past it.
	for name, rule := range map[string]func(past int64) bool{
		"MostAccounts":     func(n int64) bool { return staysSuspect(sized(stated.MostAccounts + n)) },
		"MostActive":       func(n int64) bool { return staysSuspect(reading("", unknown, stated.MostActive+n, 0, 0)) },
		"MostPosts":        func(n int64) bool { return endsSuspect(reading("", 1, 1, stated.MostPosts+n, 0)) },
		"ActiveFloor":      func(n int64) bool { return endsSuspect(reading("", 1, stated.ActiveFloor+n, 0, 0)) },
		"ActiveFactor":     func(n int64) bool { return endsSuspect(reading("", large, stated.ActiveFactor*large+n, 0, 0)) },
		"MostOnGoToSocial": func(n int64) bool { return endsSuspect(reading("gotosocial", stated.MostOnGoToSocial+n, 0, 0, 0)) },
		"ManyAccounts": func(n int64) bool {
			return endsSuspect(reading("", stated.ManyAccounts-1+n, 0, large, stated.WithheldPeers))
		},
		"WithheldPeers": func(n int64) bool {
			return endsSuspect(reading("", stated.ManyAccounts, 0, large, stated.WithheldPeers-1+n))
		},
		"FewPeers":         func(n int64) bool { return endsSuspect(reading("", stated.ManyAccounts, 0, large, stated.FewPeers-n)) },
		"OneActiveIn":      func(n int64) bool { return endsSuspect(reading("", large, large/stated.OneActiveIn-n, 0, 0)) },
		"MostWithoutSigns": func(n int64) bool { return endsSuspect(reading("", stated.MostWithoutSigns+n, unknown, unknown, 0)) },
		"TwinAccounts":     func(n int64) bool { return !copied(stated.TwinAccounts-n, stated.TwinAccounts-n, false) },
		"TwinPercent":      func(n int64) bool { return !copied(large-int64(large/100*stated.TwinPercent)-n, large, false) },
		"StayTwinsPercent": func(n int64) bool { return !copied(large-int64(large/100*stated.StayTwinsPercent)-n, large, true) },
		"LeapFactor":       func(n int64) bool { return endsSuspect(sized(large), sized(stated.LeapFactor*large+n)) },
		"LeapFloor":        func(n int64) bool { return endsSuspect(sized(1), sized(1+stated.LeapFloor+n)) },
		"LeapPercent": func(n int64) bool {
			lower := sized(large*(100-int64(stated.LeapPercent))/100 - n)
			return endsSuspect(sized(1), lower, lower, sized(large))
		},
		"SomeAccounts": func(n int64) bool { return endsSuspect(reading("", stated.SomeAccounts-1+n, 0, 1, 0)) },
		"OnePostIn": func(n int64) bool {
			return endsSuspect(reading("", stated.SomeAccounts, 0, stated.SomeAccounts/stated.OnePostIn-n, 0))
		},
		"SwingPercent": func(n int64) bool {
			higher := sized(large*(100+stated.SwingPercent)/100 + n)
			return endsSuspect(sized(large), higher, sized(large), higher)
		},
		"CopyPercent": func(n int64) bool {
			name := stargazer.Record{Server: sized(large*(100-int64(stated.CopyPercent))/100 - n), Identity: stargazer.Identity{OwnDomain: "original.test", Fingerprint: 1}}
			return !stargazer.LooksCopied(name, stargazer.Record{Server: sized(large)}, true, storetest.Start)
		},
	} {
		if rule(0) || !rule(1) {
			t.Errorf("%s is not where the page says", name)
		}
	}
}
