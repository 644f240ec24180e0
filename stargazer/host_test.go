package stargazer_test

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestSpellingsFoldIntoOneHost(t *testing.T) {
	for text, want := range map[string]stargazer.Host{
		"Social.Example":                   "social.example",
		" social.example. ":                "social.example",
		"HTTPS://social.example:443/about": "social.example",
		"http://social.example/?q=a:b":     "social.example",
		"social.example/":                  "social.example",
		"BÜCHER.example":                   "xn--bcher-kva.example",
		"xn--bcher-kva.example":            "xn--bcher-kva.example",
		"ｓｏｃｉａｌ。example":                   "social.example",
		"faß.example":                      "xn--fa-hia.example",
		"under_score.example":              "under_score.example",
		"ab--cd.example":                   "ab--cd.example",
	} {
		if got, err := (stargazer.Names{}).Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestNamesThatAreDropped(t *testing.T) {
	for want, texts := range map[error][]string{
		stargazer.ErrNotPublic: {
			"127.0.0.1", "192.0.2.1:443", "0x7f.1", "2130706433", "::1", "[::1]:443", "https://[2001:db8::1]/", "social.example:8443",
			"localhost", "a.localhost", "printer.local", "nas.lan", "db.internal", "x.home.arpa", "abc.onion", "abc.i2p", "a.test", "co.uk", "com",
		},
		stargazer.ErrNotAName: {
			"", ".", "a..example", "-a.example", "a b.example", "ftp://a.example", "user@a.example", "https://user:pw@a.example",
			"*.a.example", "a.example\x00", "a\n.example", "a.example..", strings.Repeat("a", 64) + ".example", strings.Repeat("a.", 200) + "example",
		},
	} {
		for _, text := range texts {
			if got, err := (stargazer.Names{}).Parse(text); !errors.Is(err, want) {
				t.Errorf("Parse(%q) = %q, %v; want %v", text, got, err, want)
			}
		}
	}
}

func TestOnlyTheHostOfAHandleIsKept(t *testing.T) {
	for _, text := range []string{"@ann@a.test", "ann@A.test", "acct:ann@a.test", "https://a.test/@ann@b.test", "a.test/@ann"} {
		if got, err := (stargazer.Names{Lab: true}).ParseTyped(text); got != "a.test" {
			t.Errorf("ParseTyped(%q) = %q, %v", text, got, err)
		}
	}
}

func TestDomainGoesByICANNSuffixes(t *testing.T) {
	for host, want := range map[stargazer.Host]string{
		"a.test": "a.test", "x.y.a.test": "a.test", "a.b.example.co.uk": "example.co.uk", "example.com": "example.com",
		"example.github.io": "github.io", "github.io": "github.io", "example.s3.amazonaws.com": "amazonaws.com",
	} {
		if got := host.Domain(); got != want {
			t.Errorf("%s is under %s, want %s", host, got, want)
		}
	}
}

func checkHost(t interface{ Fatalf(string, ...any) }, text string) {
	names := stargazer.Names{Lab: true}
	host, err := names.ParseTyped(text)
	if err != nil {
		return
	}
	if strings.Trim(string(host), "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" || !strings.HasSuffix("."+string(host), "."+host.Domain()) {
		t.Fatalf("%q gave %q under %q", text, host, host.Domain())
	}
	for _, again := range []string{string(host), host.Unicode(), "https://" + strings.ToUpper(string(host)) + "./"} {
		if got, err := names.Parse(again); got != host {
			t.Fatalf("%q gave %q, but %q gives %q, %v", text, host, again, got, err)
		}
	}
}

func TestFoldingIsStable(t *testing.T) {
	expect.Property(t, func(t *rapid.T) {
		checkHost(t, rapid.StringMatching(`(https://)?[a-cA-Cäßσ日_.-]{1,9}\.(test|com|co\.uk)\.?(:443)?`).Draw(t, "text"))
	})
}

func FuzzHost(f *testing.F) {
	for _, text := range []string{"@a@Bücher.test", "https://a.example:443/x", "[::1]", "xn--fa-hia.com."} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkHost(t, text) })
}
