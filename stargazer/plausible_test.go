package stargazer_test

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

func TestAbsurdCountsAreSuspect(t *testing.T) {
	for _, c := range []struct {
		software                string
		accounts, active, peers int64
		want                    stargazer.Suspicion
	}{
		{"mastodon", 3_000_000, 260_000, 100_000, ""},
		{"mastodon", 3_000_000, 260_000, -1, ""},
		{"mastodon", 5000, 5500, 3000, ""},
		{"wordpress", 1, 40, -1, ""},
		{"mastodon", -5, -15_000_000, -1, ""},
		{"gotosocial", 140, 10, 9000, ""},
		{"mastodon", 1 << 62, 1, -1, stargazer.BeyondBelief},
		{"mastodon", -1, 9_000_000, -1, stargazer.BeyondBelief},
		{"mastodon", 1, 200_000, -1, stargazer.TooManyActive},
		{"GoToSocial", 30_000, 20_000, -1, stargazer.RandomCounts},
		{"sharkey", 750_000, -1, 1700, stargazer.TooFewPeers},
	} {
		server := stargazer.Server{Description: stargazer.Description{
			Software: c.software, Accounts: stargazer.CountOf(c.accounts), MonthlyActive: stargazer.CountOf(c.active), PeerCount: stargazer.CountOf(c.peers),
		}}
		if got, _ := (stargazer.Trust{}).Weigh(stargazer.Server{}, server); got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestALeapIsSuspectUntilLaterVisitsConfirmIt(t *testing.T) {
	for name, c := range map[string]struct {
		accounts []int64
		want     string // ! is suspect
	}{
		"steady growth":            {[]int64{1000, 2500, 6000, 15_000}, "...."},
		"a small server takes off": {[]int64{5, 900}, ".."},
		"a confirmed leap":         {[]int64{1000, 50_000, 51_000, 52_000, 53_000}, ".!!.."},
		"one odd reading":          {[]int64{1000, 50_000, 1000, 50_000}, ".!.!"},
		"random numbers":           {[]int64{1000, 50_000, 900_000, 20_000, 400_000}, ".!!!!"},
		"a giant from nowhere":     {[]int64{9_000_000, 9_000_000, 9_000_000, 9_000_000}, "!!.."},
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
