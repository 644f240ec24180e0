package stargazer_test

import (
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

func counts(accounts, active, posts int64) stargazer.Description {
	return stargazer.Description{Accounts: stargazer.CountOf(accounts), MonthlyActive: stargazer.CountOf(active), Posts: stargazer.CountOf(posts)}
}

func TestAbsurdCountsAreSuspect(t *testing.T) {
	for _, c := range []struct {
		software                       string
		accounts, active, posts, peers int64
		want                           stargazer.Suspicion
	}{
		{"mastodon", 3_000_000, 260_000, 150_000_000, 100_000, ""},
		{"mastodon", 3_000_000, 260_000, -1, -1, ""},
		{"mastodon", 5000, 5500, -1, 3000, ""},
		{"wordpress", 1, 40, -1, -1, ""},
		{"mastodon", -5, -15_000_000, -1, -1, ""},
		{"gotosocial", 140, 10, -1, 9000, ""},
		{"mastodon", 280_000, 30, 6_000_000, 60_000, ""}, // an old giant that has gone quiet
		{"misskey", 680_000, -1, 140_000_000, -1, ""},
		{"peertube", 120_000, 8000, 5000, -1, ""},
		{"bridge", 120_000, -1, -1, -1, ""},
		{"mastodon", 1 << 62, 1, -1, -1, stargazer.BeyondBelief},
		{"mastodon", 2_000_000, 1_999_999, 90_000_000, -1, stargazer.BeyondBelief},
		{"mastodon", 1, 200_000, -1, -1, stargazer.TooManyActive},
		{"GoToSocial", 30_000, 20_000, -1, -1, stargazer.RandomCounts},
		{"sharkey", 750_000, -1, -1, 1700, stargazer.TooFewPeers},
		{"forum", 74_000, 5, 0, -1, ""}, // it does not count posts
		{"forum", 74_000, 5, 800, -1, ""},
		{"forum", 74_000, 80, 2, -1, ""},
		{"forum", 9999, 5, 2, -1, ""},
		{"bots", 74_000, 5, 2, -1, stargazer.NoSignOfLife},
		{"bots", 1_100_000, 4, 11_000, -1, stargazer.NoSignOfLife},
		{"lemmy", 720_000, 1, 140_000, -1, stargazer.NoSignOfLife},
		{"lemmy", 720_000, 1, -1, -1, stargazer.NoSignOfLife},
		{"misskey", 670_000, -1, 11_000, 0, stargazer.NoSignOfLife},
		{"bridge", 5_000_000, -1, -1, -1, stargazer.NoSignOfLife},
	} {
		server := stargazer.Server{Description: counts(c.accounts, c.active, c.posts)}
		server.Software, server.PeerCount = c.software, stargazer.CountOf(c.peers)
		if got, _ := (stargazer.Trust{}).Weigh(stargazer.Server{}, server); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestADomainsServersTogetherMeetTheLimitsOfOne(t *testing.T) {
	for name, c := range map[string]struct {
		own, neighbours stargazer.Description
		suspect         bool
	}{
		"a giant alone":                 {counts(3_000_000, 499_000, -1), counts(-1, -1, -1), false},
		"a second giant":                {counts(600_000, 499_000, -1), counts(600_000, 499_000, -1), true},
		"a giant's video site":          {counts(5000, 900, 7000), counts(3_000_000, 260_000, 150_000_000), false},
		"an established one grows":      {counts(5000, 1001, -1), counts(600_000, 499_000, -1), false},
		"an established one swells":     {counts(500_000, 200_000, -1), counts(600_000, 499_000, -1), true},
		"a newcomer of that size":       {counts(5000, 1001, -1), counts(600_000, 499_000, -1), true},
		"many lifeless servers":         {counts(99_000, 1, 10), counts(99_000, 1, 10), true},
		"a small one beside a liar":     {counts(20, 15, 3000), counts(600_000, 500_000, -1), false},
		"few accounts but untold posts": {counts(1, 1, 900_000_000), counts(1, 1, 900_000_000), true},
	} {
		if got := (stargazer.Server{Description: c.own}).Judged(c.neighbours, strings.HasPrefix(name, "an established")); got.Suspect() != c.suspect {
			t.Errorf("%s: %q", name, got.Suspicion)
		}
	}
}

func TestLeapsAndSwingsAreSuspectUntilLaterVisitsAreSteady(t *testing.T) {
	for name, c := range map[string]struct {
		accounts []int64
		want     string // ! is suspect
	}{
		"steady growth":            {[]int64{1000, 2500, 6000, 15_000}, "...."},
		"a small server takes off": {[]int64{5, 900}, ".."},
		"a confirmed leap":         {[]int64{1000, 50_000, 51_000, 52_000, 53_000}, ".!!.."},
		"one odd reading":          {[]int64{1000, 50_000, 1000, 50_000}, ".!.!"},
		"random numbers":           {[]int64{1000, 50_000, 450_000, 20_000, 400_000}, ".!!!!"},
		"a giant from nowhere":     {[]int64{9_000_000, 9_000_000, 9_000_000, 9_000_000}, "!!!!"},
		"swings":                   {[]int64{10_000, 15_000, 10_000, 15_000, 15_100, 15_200, 15_300, 15_400}, "...!!!.."},
		"swings to new levels":     {[]int64{200_000, 450_000, 120_000, 100_000, 125_000, 110_000}, "..!!!!"},
		"a clear-out":              {[]int64{6124, 1760, 1800, 2000}, "...."},
		"spam and its removal":     {[]int64{5000, 9000, 5100, 5200}, "...."},
		"a small server's swings":  {[]int64{2, 90, 3, 800, 5}, "....."},
		"one dip":                  {[]int64{50_000, 0, 50_000}, "..."},
		"a leap behind a gap":      {[]int64{1000, -1, -1, 50_000}, "...!"},
		"absurd counts never hold": {[]int64{1000, 1 << 40, 1 << 40, 1 << 40, 1000}, ".!!!."},
	} {
		var trust stargazer.Trust
		var previous stargazer.Server
		got := ""
		for _, accounts := range c.accounts {
			fresh := sized(accounts)
			fresh.Suspicion, trust = trust.Weigh(previous, fresh)
			previous, got = fresh, got+map[bool]string{false: ".", true: "!"}[fresh.Suspect()]
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestOldReadingsLeaveTheTotals(t *testing.T) {
	read := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	server := stargazer.Server{Status: stargazer.Up, DescribedAt: read}
	if !server.Counted(read.AddDate(0, 0, 89)) || server.Counted(read.AddDate(0, 0, 90)) {
		t.Error("a reading should count for 90 days")
	}
}
