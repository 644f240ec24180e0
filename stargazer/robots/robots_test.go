package robots

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

const linked = "/nodeinfo/2.0"

// Each case asks for /nodeinfo/2.0.
var robotsCases = map[string]bool{
	"": true,
	"User-agent: Stargazer/2 (x)\rDisallow: *":                                       false,
	"User-agent: Star\nDisallow: /":                                                  true,
	"User-agent: Stargazer-x\nDisallow: /":                                           true,
	"Disallow: /\nUser-agent: *\nDisallow: /x":                                       true,
	"\ufeffUSER AGENT : stargazer#us\nDisallow /":                                    false,
	"\xff\xfeU\x00ser-agent: *\x00\n\x00Disallow: /\x00":                             false,
	"User-agent: *\nCrawl-delay: x\nUser-agent: b\nDisallow: /":                      false,
	"User-agent: *\nDisallow:\nUser-agent: b\nDisallow: /":                           true,
	"User-agent: *\nDisallow: /\nUser-agent: Stargazer":                              true,
	"User-agent: *\nDisallow: /\nUser-agent: indexer\nAllow: /n":                     false,
	"User-agent: *\nDisallow: /%6eodeinfo":                                           false,
	"User-agent: *\nDisallow: /nodeinfo%2F":                                          true,
	"User-agent: *\nDisallow: /node info":                                            true,
	"User-agent: *\nDisallow: /node%2A":                                              true,
	"User-agent: *\nDisallow: nodeinfo":                                              false,
	"User-agent: *\nAllow: /\n\nUser-agent: *\nDisallow: /":                          false,
	"User-agent: *\nAllow: /n\n\nUser-agent: *\nDisallow: /":                         true,
	"User-agent: *\nDisallow: /\nAllow: /\nUser-agent: *\nAllow: /":                  true,
	"User-agent: *\r\nCrawl-delay: 1\r\n \r\n# next\r\nUser-agent: b\r\nDisallow: /": true,
	"User-agent: *\r\nCrawl-delay: 1\r\nUser-agent: b\r\nDisallow: /":                false,
	"User-agent: *\nCrawl-delay: 1\n\nDisallow: /":                                   false,
	"User-agent: *\n\nUser-agent: b\nDisallow: /":                                    false,
	"User-agent: *\nDisallow: /2.0$":                                                 true,
}

func TestRobotsSyntax(t *testing.T) {
	for text, want := range robotsCases {
		expect.Equal(t, fmt.Sprintf("%q", text), Parse([]byte(text)).Allows(linked), want)
	}
}

func TestWhoseCrawlDelay(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"User-agent: *\nCrawl-delay: 0.5":                                       500 * time.Millisecond,
		"User-agent: *\nCrawl-delay: 10s":                                       10 * time.Second,
		"User-agent: *\nCrawl-delay: -3\nCrawl-delay: NaN":                      0,
		"User-agent: *\nCrawl-delay: 1e999":                                     longestDelay,
		"User-agent: *\nCrawl-delay: 1\nUser-agent: otherbot\nCrawl-delay: 900": time.Second,
		"User-agent: *\nCrawl-delay: 1\nUser-agent: indexer\nCrawl-delay: 2":    2 * time.Second,
		"User-agent: *\nCrawl-delay: 9\nUser-agent: Stargazer\nAllow: /":        0,
	} {
		expect.Equal(t, text, Parse([]byte(text)).CrawlDelay, want)
	}
}

func TestLongestRuleWins(t *testing.T) {
	expect.Property(t, func(t *rapid.T) {
		path := rapid.StringMatching(`/[ab/.]{0,6}`).Draw(t, "path")
		text, longest, want := "User-agent: *\n", 0, true
		for _, pattern := range rapid.SliceOfN(rapid.StringMatching(`[/*][ab/.*]{0,4}\$?`), 0, 8).Draw(t, "patterns") {
			key := rapid.SampledFrom([]string{"Allow", "Disallow"}).Draw(t, "key")
			text += key + ": " + pattern + "\n"
			matches := regexp.MustCompile("^" + strings.NewReplacer(".", `\.`, "*", ".*").Replace(pattern)).MatchString(path)
			if matches && (len(pattern) > longest || len(pattern) == longest && key == "Allow") {
				longest, want = len(pattern), key == "Allow"
			}
		}
		if got := Parse([]byte(text)).Allows(path); got != want {
			t.Fatalf("%s allowed: %v under\n%s", path, got, text)
		}
	})
}

// fullRobots fills a file to the size limit with numbered lines.
func fullRobots(line func(int) string) []byte {
	text := []byte("User-agent: *\nUser-agent: indexer\nUser-agent: archiver\n")
	for i := 0; len(text) < stargazer.MaxRobotsBytes; i++ {
		text = append(text, line(i)+"\n"...)
	}
	return text
}

func honestRule(i int) string { return fmt.Sprintf("Disallow: /*/page%d*", i) }

// nearMiss holds only letters of the paths that we read, and never matches.
func nearMiss(i int) string {
	return "Allow:" + strings.NewReplacer("0", "*n", "1", "*o").Replace(fmt.Sprintf("%b", i)) + "*e$"
}

func TestOnlyContrivedFilesExhaustTheMatcher(t *testing.T) {
	expect.Equal(t, "honest", Parse(fullRobots(honestRule)).Judge(linked).Outcome, "")
	expect.Equal(t, "contrived", Parse(fullRobots(nearMiss)).Judge(linked).Outcome, stargazer.KeptOut)
}

func BenchmarkFullRobots(b *testing.B) {
	for name, line := range map[string]func(int) string{
		"honest": honestRule, "near misses": nearMiss,
		"short rules": func(i int) string { return fmt.Sprintf("allow:%x", i) },
		"stars":       func(int) string { return "Allow:" + strings.Repeat("*", 100_000) },
	} {
		text := fullRobots(line)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				robots := Parse(text)
				robots.Judge(linked)
				for _, path := range []string{stargazer.InstanceV2Path, stargazer.InstanceV1Path, stargazer.PeersPath} {
					robots.Allows(path)
				}
			}
		})
	}
}

func FuzzNothingHidesAnOptOut(f *testing.F) {
	for text := range robotsCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > stargazer.MaxRobotsBytes/2 {
			return
		}
		robots := Parse([]byte(text + "\n" + stargazer.OptOutRules))
		for _, rule := range robots.binding[0] {
			if rule.allow && rule.matches(stargazer.WellKnownPath) {
				return
			}
		}
		expect.Equal(t, "outcome", robots.Judge("").Outcome, stargazer.KeptOutByName)
	})
}

func TestAnEscapedSlashInAQueryIsASlash(t *testing.T) {
	if Parse([]byte("User-agent: *\nDisallow: /?rest_route=%2Fnodeinfo")).Allows("/?rest_route=/nodeinfo/2.0") {
		t.Error("the rule was missed")
	}
}
