package clean

import (
	"slices"
	"strings"
	"testing"
)

var releaseCases = []struct{ name, software, version, release, branch string }{
	{"a plain release", "mastodon", "4.4.3", "4.4.3", "4.4"},
	{"a build tag goes", "mastodon", "4.4.3+glitch", "4.4.3", "4.4"},
	{"a fork's own tag goes", "mastodon", "4.2.22-somefork.3", "4.2.22", "4.2"},
	{"a tag that starts like a stage is none", "mastodon", "4.4.4-devon", "4.4.4", "4.4"},
	{"a pre-release stays one", "mastodon", "4.5.0-alpha.2+glitch", "4.5.0-alpha.2", "4.5"},
	{"a stage is spelt one way", "mastodon", "4.1.0rc3", "4.1.0-rc.3", "4.1"},
	{"nightlies are one release", "mastodon", "4.5.0-nightly.2025-10-30", "4.5.0-nightly", "4.5"},
	{"an early nightly", "mastodon", "4.1.2+nightly-20230523", "4.1.2-nightly", "4.1"},
	{"Hometown has its Mastodon's", "hometown", "4.2.17+hometown-1.1.2", "4.2.17", "4.2"},
	{"early Hometown too", "hometown", "1.0.7+3.5.5", "3.5.5", "3.5"},
	{"the truth behind a pretence", "akkoma", "2.7.2 (compatible; Akkoma 3.10.4-0-gabcdef1)", "3.10.4", "3.10"},
	{"a pretence with no number", "takahe", "4.0.0 (compatible; Takahe)", "", ""},
	{"a bare pretence", "pixelfed", "3.5.3", "", ""},
	{"Ghost's fixed number", "ghost", "0.1.0", "", ""},
	{"a fork keeps its program's pretence", "pixelfed-fork", "3.5.3", "", ""},
	{"no software", "", "3.0.0", "", ""},
	{"commits after a tag", "pleroma", "2.8.0-3-gabcdef1", "2.8.0", "2.8"},
	{"Pleroma's development", "pleroma", "2.6.50-888-gabcdef1", "2.6.50-dev", "2.6"},
	{"a snapshot", "gotosocial", "0.19.1-SNAPSHOT+git-abcdef1", "0.19.1-snapshot", "0.19"},
	{"a calendar version", "misskey", "2025.9.0", "2025.9.0", "2025.9"},
	{"a stage after a dot", "sharkey", "2024.1.0.beta1", "2024.1.0-beta.1", "2024.1"},
	{"a schema number goes", "friendica", "2024.12-1576", "2024.12", "2024.12"},
	{"a schema number is no candidate's", "friendica", "2025.07-rc-1581", "2025.07-rc", "2025.07"},
	{"a date", "firefish", "20241205-er2", "20241205", "2024"},
	{"a date with dashes", "firefish", "2024-12-05", "20241205", "2024"},
	{"a leading v", "aoderelay", "v0.3.116-HEAD-abcdef1", "0.3.116", "0.3"},
	{"a leading name", "wordpress", "WordPress/6.8.2, ActivityPub/7.0", "6.8.2", "6.8"},
	{"a Python pre-release", "funkwhale", "2.0.0a2.dev0+abcdef1", "2.0.0-alpha.2", "2.0"},
	{"another program's version goes", "forgejo", "12.0.4+gitea-1.22.0", "12.0.4", "12.0"},
	{"no number", "owncast", "dev", "", ""},
	{"an address is no release", "mastodon", "192.168.10.20", "", ""},
}

func TestAVersionGivesItsReleaseAndBranch(t *testing.T) {
	t.Parallel()
	for _, c := range releaseCases {
		if release := ReleaseOf(c.software, c.version); release != c.release || BranchOf(release) != c.branch {
			t.Errorf("%s: %q is %q on %q, want %q on %q", c.name, c.version, release, BranchOf(release), c.release, c.branch)
		}
	}
}

func TestASmallServerKeepsEveryStage(t *testing.T) {
	t.Parallel()
	for _, stage := range stages {
		if !isVersionWord(stage) {
			t.Errorf("%s is not among versionWords", stage)
		}
	}
}

func FuzzRelease(f *testing.F) {
	for _, c := range releaseCases {
		f.Add(c.software, c.version)
	}
	f.Fuzz(func(t *testing.T, software, version string) {
		release := ReleaseOf(software, version)
		branch := BranchOf(release)
		if small := ReleaseOf(HarmlessSoftware(software), HarmlessVersion(version)); small != release {
			t.Errorf("%q is %q, but %q on a small server", version, release, small)
		}
		numbers, stage, early := strings.Cut(release, "-")
		word, number, _ := strings.Cut(stage, ".")
		if strings.Trim(numbers+number, "0123456789.") != "" || early && !slices.Contains(stages, word) || !strings.HasPrefix(release, branch) || (release == "") != (branch == "") {
			t.Errorf("%q is %q on %q", version, release, branch)
		}
	})
}

func TestReleasesSortAsVersions(t *testing.T) {
	t.Parallel()
	ordered := []string{"", "0.0.0-dev", "4.4", "4.4.9", "4.4.10", "4.5.0-nightly", "4.5.0-alpha.2", "4.5.0-alpha.10", "4.5.0-beta.1", "4.5.0-rc", "4.5.0-rc.1", "4.5.0", "4.10.0", "2025.9.0", "2025.10.0", "20241205"}
	for i, older := range ordered {
		for _, newer := range ordered[i+1:] {
			if CompareReleases(older, newer) >= 0 || CompareReleases(newer, older) <= 0 {
				t.Errorf("%q is not before %q", older, newer)
			}
		}
	}
}
