package clean_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
)

func TestASmallServerKeepsOnlyItsReleaseAndKnownTags(t *testing.T) {
	const whole = "(whole)"
	for version, want := range map[string]string{
		"1.2.3.4": whole, "0.11.4.8": whole, "2024.11.0": whole, "20240523": whole, "2024.03-1557": whole, "2025.02-dev-1580": whole,
		"4.5.0-nightly.2025-10-30": whole, "4.1.2+nightly-20230523": whole, "4.5.0-alpha.2+chuckya": whole, "4.0.0rc1": whole,
		"4.2.10+hometown-1.1.1": whole, "11.0.5+gitea-1.22.0": whole, "v0.6.3": whole, "develop": whole, "0.000000001": whole,
		"2.7.2 (compatible; Akkoma 3.10.4)": whole,

		"4.4.3+jane-doe": "4.4.3", "4.4.3+glitch.jane": "4.4.3+glitch", "4.4.3-devon": "4.4.3", "jane": "", "6b72740": "",
		"0.16.0+git-f1cbf6f": "0.16.0", "0.19.2+git-9085123": "0.19.2", "3.12.2-0-g26a91d5": "3.12.2", "1.0.0-dev-12ab34c": "1.0.0-dev",
		"4.3.0+pr-32577-ba659d5": "4.3.0", "1.0.0+a1234567890b": "1.0.0", "1.0.0-20240523123456": "1.0.0", "0.7.18.2-p84e7e41": "0.7.18.2",
		"1.4.0-2022070920": "1.4.0", "WordPress/6.8.2": "6.8.2",
		"2.7.2 (compatible; Akkoma 3.10.4-0-gebfb617-jane)": "2.7.2 (compatible; Akkoma 3.10.4)",
		"2.7.2 (compatible; JaneDoe 1.0)":                   "1.0",
	} {
		if want == whole {
			want = version
		}
		if got := keptAt(1, "", version, "").Version; got != want {
			t.Errorf("a small server's %q is kept as %q, want %q", version, got, want)
		}
		if got := keptAt(500, "", version, "").Version; got != version {
			t.Errorf("a large server's %q is kept as %q", version, got)
		}
	}
}

func TestWhatIsAppendedToAVersionIsCutAtAnySize(t *testing.T) {
	for _, appended := range []string{
		"+203.0.113.77", "-1.2.3.4", " 1.2.3.4", "+491715550123", "-0171-5550123", "+2001:db8::1", "+4155552012",
		" 12 Elm Street, Springfield", "+12-elm-street", " Ulmenstraße 12, 12345 Ort", " 12 rue des Ormes", " Calle del Olmo 12",
	} {
		if got := keptAt(500, "owlpub"+appended, "4.4.3"+appended, ""); got.Version != "4.4.3" || got.Software != "owlpub" {
			t.Errorf("%q leaves %q and %q", appended, got.Software, got.Version)
		}
	}
}

func TestTheReleaseOutlivesAnAddressJoinedToIt(t *testing.T) {
	for version, want := range map[string]string{"4.4.3+jane@example.org": "4.4.3", "4.5.0-alpha.2@06ab12c": "4.5.0-alpha.2"} {
		if got := keptAt(500, "", version, "").Version; got != want {
			t.Errorf("%q is kept as %q, want %q", version, got, want)
		}
	}
}

func TestASmallServerKeepsOnlyAProgramsName(t *testing.T) {
	for name, want := range map[string]string{
		"Mastodon": "mastodon", "Iceshrimp.NET": "iceshrimp.net", "activity-relay": "activity-relay", "GNU social": "gnu social",
		"mastodon (jane's fork)": "mastodon", "iceshrimp.net-jane": "iceshrimp.net", "WordPress/6.8.2": "wordpress",
		"owlpub": "owlpub", "p3k": "p3k", "ghostly": "ghostly",
		"jane doe, 12 elm street": "", "jane-doe-12-elm-street": "", "janedoe12elmstreet": "", "jane.example": "", "jane1984": "", "山田花子": "",
	} {
		if got := keptAt(1, name, "", "").Software; got != want {
			t.Errorf("%q is kept as %q, want %q", name, got, want)
		}
	}
}

func TestThePastOfAServerThatTurnedSmallLosesItsOwnWords(t *testing.T) {
	past := keptAt(500, "mastodon by jane", "4.4.3+glitch.jane", "")
	if got := past.NoFinerThan(keptAt(1, "", "", "")); got.Software != "mastodon" || got.Version != "4.4.3+glitch" {
		t.Errorf("shown as %q %q", got.Software, got.Version)
	}
	if got := past.NoFinerThan(keptAt(500, "", "", "")); got != past {
		t.Errorf("a large server's past is shown as %+v", got)
	}
}

func BenchmarkNoFinerThan(b *testing.B) {
	past := []stargazer.Server{
		keptAt(500, "mastodon", "4.4.3", ""), keptAt(500, "mastodon", "4.5.0-alpha.2+glitch", ""),
		keptAt(500, "gotosocial", "0.16.0+git-f1cbf6f", ""), keptAt(500, "owlpub", "2024.11.0", ""),
	}
	present := keptAt(1, "", "", "")
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		past[i%len(past)].NoFinerThan(present)
	}
}

func TestBridgyFedsNameForItsProtocolIsKept(t *testing.T) {
	expect.Equal(t, "protocols", clean.Protocols("webmention ATProtocol activitypub"), "activitypub atproto webmention")
}

func TestEveryRealVersionHasOneReleaseAtAnySize(t *testing.T) {
	versions := map[[2]string]bool{}
	files, _ := filepath.Glob(filepath.Join(need.Samples(t), "population/series/*.tsv.gz"))
	for _, name := range files {
		packed, err := os.ReadFile(name)
		expect.NoError(t, err)
		text, err := gzip.NewReader(bytes.NewReader(packed))
		expect.NoError(t, err)
		for lines := bufio.NewScanner(text); lines.Scan(); {
			cells := strings.Split(lines.Text(), "\t")
			versions[[2]string{cells[1], cells[6]}] = true
		}
	}
	for folder, parse := range map[string]func([]byte) (nodeinfo.Server, error){"nodeinfo": nodeinfo.Parse, "instance-v*": nodeinfo.ParseInstance} {
		files, _ := filepath.Glob(filepath.Join(need.Samples(t), "corpus", folder, "*"))
		for _, name := range files {
			text, err := os.ReadFile(name)
			expect.NoError(t, err)
			server, _ := parse(text) // Some are no description.
			versions[[2]string{server.Software, server.Version}] = true
		}
	}
	expect.Equal(t, "enough versions", len(versions) > 2000, true)
	for v := range versions {
		expect.Equal(t, fmt.Sprint(v), keptAt(1, v[0], v[1], "").Release(), keptAt(500, v[0], v[1], "").Release())
	}
	expect.Equal(t, "a small Funkwhale", keptAt(1, "funkwhale", "2.0.0a2", "").Release(), "2.0.0-alpha.2")
}
