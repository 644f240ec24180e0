package stats

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
)

func TestAServerIsBehindOnlyAReleaseInWideUse(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)
	on := func(version string, count int, hosts string) (servers []stargazer.Server) {
		for i := range count {
			servers = append(servers, stargazer.Server{Host: stargazer.Host(fmt.Sprintf(hosts, i)), Status: stargazer.Up, DescribedAt: now, Description: stargazer.Description{Software: "mastodon", Version: version}})
		}
		return servers
	}
	wide, doubted := on("4.4.5", 5, "a%d.test"), on("4.4.5", 5, "a%d.test")
	doubted[0].Suspicion = "made up"
	for _, c := range []struct {
		name          string
		census        []stargazer.Server
		release, want string
	}{
		{"an older release", wide, "4.4.3", "4.4.5"},
		{"a candidate for it", wide, "4.4.5-rc.1", "4.4.5"},
		{"an older nightly", wide, "4.4.0-nightly", "4.4.5"},
		{"a snapshot that may follow it", wide, "4.4.5-snapshot", ""},
		{"the same release", wide, "4.4.5", ""},
		{"a newer release", wide, "4.4.10", ""},
		{"another branch", wide, "4.3.1", ""},
		{"only a branch", wide, "4.4", ""},
		{"an unknown release", wide, "", ""},
		{"the newest of two", slices.Concat(wide, on("4.4.10", 5, "b%d.test")), "4.4.3", "4.4.10"},
		{"too few domains", wide[:4], "4.4.3", ""},
		{"a suspect server has no say", doubted, "4.4.3", ""},
		{"one domain's servers mark nobody", on("4.4.99", 500, "s%d.farm.test"), "4.4.3", ""},
		{"nor do they hide a release", slices.Concat(wide, on("4.4.3", 500, "s%d.farm.test")), "4.4.3", "4.4.5"},
		{"too small a share", slices.Concat(wide, on("4.4.3", 96, "b%d.test")), "4.4.3", ""},
		{"just enough of a share", slices.Concat(wide, on("4.4.3", 95, "b%d.test")), "4.4.3", "4.4.5"},
		{"a pre-release marks nobody", on("4.4.6-rc.1", 50, "a%d.test"), "4.4.3", ""},
	} {
		w := WideUseOf(slices.Values(c.census), now)
		if got := w.Newer("mastodon", c.release); got != c.want || w.Newer("hometown", c.release) != "" {
			t.Errorf("%s: behind %q, want %q", c.name, got, c.want)
		}
	}
}
