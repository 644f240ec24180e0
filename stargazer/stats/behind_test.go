package stats

import (
	"fmt"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

// running is some domains on one release. They were found early, unless they are newcomers.
type running struct {
	release            string
	domains            int
	newcomer, upgraded bool
}

func wideUseOf(census ...running) WideUse {
	w := NewWitnesses(someDay.AddDate(1, 0, 0), someDay.Add(stargazer.Promised.FirstWeeks()))
	for _, r := range census {
		s := stargazer.Server{FirstSeen: someDay}
		if r.newcomer {
			s.FirstSeen = someDay.AddDate(0, 6, 0)
		}
		if r.upgraded {
			s.UpgradedAt = someDay.AddDate(0, 7, 0)
		}
		for i := range r.domains {
			for range 2 { // A domain's second server adds nothing.
				w.Add(Witness{fmt.Sprint(r.release, "-", i), s.FirstSeen, s.UpgradedAt}, r.release)
			}
		}
	}
	return w.WideUse()
}

func TestWhoIsBehind(t *testing.T) {
	t.Parallel()
	on := func(release string, domains int) running { return running{release: release, domains: domains} }
	wide := []running{on("4.4.5", 5)}
	for _, c := range []struct {
		name          string
		census        []running
		release, want string
	}{
		{"an older release", wide, "4.4.3", "4.4.5"},
		{"a candidate for it", wide, "4.4.5-rc.1", "4.4.5"},
		{"an older nightly", wide, "4.4.0-nightly", "4.4.5"},
		{"a snapshot that may follow it", wide, "4.4.5-snapshot", ""},
		{"the same release", wide, "4.4.5", ""},
		{"a newer release", wide, "4.4.10", ""},
		{"only a branch", wide, "4.4", ""},
		{"an unknown release", wide, "", ""},
		{"the newest of two", []running{on("4.4.5", 5), on("4.4.10", 5)}, "4.4.3", "4.4.10"},
		{"too few domains", []running{on("4.4.5", 4)}, "4.4.3", ""},
		{"too small a share", []running{on("4.4.5", 5), on("4.4.3", 96)}, "4.4.3", ""},
		{"just enough of a share", []running{on("4.4.5", 5), on("4.4.3", 95)}, "4.4.3", "4.4.5"},
		{"many domains, however small their share", []running{on("4.3.13", 83), on("4.3.11", 2000)}, "4.3.11", "4.3.13"},
		{"a pre-release marks nobody", []running{on("4.4.6-rc.1", 50)}, "4.4.3", ""},

		{"a few new domains", []running{on("4.4.3", 20), {"4.4.4", 12, true, false}}, "4.4.3", ""},
		{"new domains that we saw upgrade", []running{on("4.4.3", 20), {"4.4.4", 5, true, true}}, "4.4.3", "4.4.4"},
		{"a made-up number in the first weeks", []running{on("4.4.3", 20), on("4.4.98", 1), on("4.4.99", 30)}, "4.4.3", ""},
		{"a long skip that we saw", []running{on("4.4.3", 20), {"4.4.99", 5, false, true}}, "4.4.3", "4.4.99"},
		{"a made-up branch", []running{on("4.4.3", 200), on("9.0.0", 8)}, "4.4.3", ""},

		{"a branch that is still kept up", wide, "4.2.26", ""},
		{"a branch that has been left", wide, "4.1.25", "4.4.5"},
		{"a branch that hardly anyone runs", []running{on("0.19.13", 300), on("0.18.5", 4)}, "0.18.5", "0.19.13"},
		{"a later one that hardly anyone runs", []running{on("0.19.13", 300), on("1.0.0", 4)}, "1.0.0", ""},
		{"an earlier line", wide, "3.5.3", "4.4.5"},
		{"only a branch, long left", wide, "4.0", "4.4.5"},
		{"last year's", []running{on("2025.9.0", 9)}, "2024.11.0", "2025.9.0"},
		{"last month's", []running{on("2025.1.0", 9)}, "2024.11.0", ""},
		{"branches that only their users prove", []running{on("6.1.0", 9), on("6.2.0", 9), on("7.0.0", 9)}, "6.0.4", "7.0.0"},
		{"a program with no patches", []running{on("2024.12", 9)}, "2024.08", "2024.12"},
		{"its work in progress", []running{on("2.83", 9)}, "2.83-dev", ""},
	} {
		expect.Equal(t, c.name, wideUseOf(c.census...).Newer(c.release), c.want)
	}
}

func TestAReleaseThatServersUpgradeToGoesBeforeAMadeUpOne(t *testing.T) {
	counts := ReleaseCounts{
		Releases: stargazer.Counts[string]{"4.4.3": 50, "4.5.0": 2, "4.9.0": 3},
		WideUse:  wideUseOf(running{release: "4.4.3", domains: 50}, running{"4.5.0", 2, false, true}, running{release: "4.9.0", domains: 3}),
	}
	expect.Equal(t, "the newest", fmt.Sprint(counts.Newest()), "[4.4.3 4.5.0]")
}
