package robots

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
)

// audience is a set of the User-agent names that concern us.
type audience uint8

const (
	us audience = 1 << iota
	everyone
	indexers
	archivers
)

var audiences = map[string]audience{strings.ToLower(stargazer.Token): us, "indexer": indexers, "archiver": archivers}

// group merges all the groups of a file that address one audience.
type group struct {
	present bool
	rules   rules
	delay   time.Duration
}

// longestDelay keeps an absurd Crawl-delay from overflowing.
const longestDelay = 365 * 24 * time.Hour

var leadingNumber = regexp.MustCompile(`^\+?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)

// parser sorts the lines of a file by audience. It runs before temoto/robotstxt,
// which on its own picks groups by prefix and drops a whole file, opt-out
// included, for one odd line.
type parser struct {
	groups map[audience]*group
	// hasRules is set by any rule or Crawl-delay in a group, whoever it is for.
	hasRules bool
	// hasOtherText is set by a line that belongs in no robots.txt.
	hasOtherText bool
	hasMarkup    bool // A CDN may put rules of its own above a page.
	number       int  // of the present group, from 1
	// A rule ends a run of User-agent lines. A Crawl-delay, which RFC 9309 does
	// not know, belongs to the lines right above it, and ends the run only with
	// a blank line after it.
	rulesFor, delayFor       audience
	sawRule, sawDelay, ended bool
}

func parseGroups(text []byte) *parser {
	p := &parser{groups: map[audience]*group{us: {}, everyone: {}, indexers: {}, archivers: {}}, ended: true}
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(wholeLines(text))) {
		p.read(strings.TrimSpace(line))
	}
	for _, group := range p.groups {
		group.rules = group.rules.sorted()
	}
	return p
}

func (p *parser) read(line string) {
	switch key, value := directive(line); key {
	case "user-agent", "useragent", "user agent":
		if p.sawRule || p.ended {
			p.number, p.rulesFor = p.number+1, 0
		}
		if p.sawRule || p.sawDelay {
			p.delayFor = 0
		}
		named := audienceOf(value)
		p.rulesFor, p.delayFor = p.rulesFor|named, p.delayFor|named
		p.sawRule, p.sawDelay, p.ended = false, false, false
		p.each(named, func(g *group) { g.present = true })
	case "allow", "disallow", "dissallow", "disalow":
		p.sawRule, p.hasRules = true, p.number > 0
		if value != "" && p.rulesFor != 0 {
			rule := newRule(value, key == "allow", p.number)
			p.each(p.rulesFor, func(g *group) { g.rules = append(g.rules, rule) })
		}
	case "crawl-delay", "crawldelay":
		p.sawDelay, p.hasRules = true, p.number > 0
		delay := delayOf(value)
		p.each(p.delayFor, func(g *group) { g.delay = max(g.delay, delay) })
	case "sitemap", "host", "content-signal":
	default:
		p.ended = p.ended || line == "" && p.sawDelay
		p.hasOtherText = p.hasOtherText || line != "" && line[0] != '#'
		p.hasMarkup = p.hasMarkup || strings.HasPrefix(line, "<")
	}
}

func (p *parser) each(addressed audience, change func(*group)) {
	for audience := us; audience <= archivers; audience <<= 1 {
		if addressed&audience != 0 {
			change(p.groups[audience])
		}
	}
}

// wholeLines cuts the text at the size limit, and drops byte order marks. With
// its zero bytes gone, a file saved as UTF-16 can be read too.
func wholeLines(text []byte) string {
	if len(text) > stargazer.MaxRobotsBytes {
		text = text[:bytes.LastIndexAny(text[:stargazer.MaxRobotsBytes+1], "\r\n")+1]
	}
	return strings.NewReplacer("\x00", "", "\ufeff", "", "\xff\xfe", "", "\xfe\xff", "").Replace(string(text))
}

// directive splits a line at its colon, or between its two words if it has none.
func directive(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, found := strings.Cut(line, ":")
	if !found {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// audienceOf reads the product token that a User-agent value begins with.
func audienceOf(agent string) audience {
	if agent == "*" || strings.HasPrefix(agent, "* ") || strings.HasPrefix(agent, "*\t") {
		return everyone
	}
	agent = strings.ToLower(agent)
	rest := strings.TrimLeft(agent, "abcdefghijklmnopqrstuvwxyz-_")
	return audiences[strings.TrimSuffix(agent, rest)]
}

func delayOf(value string) time.Duration {
	seconds, _ := strconv.ParseFloat(leadingNumber.FindString(value), 64) // 0 for no number, infinite for a huge one
	return time.Duration(min(seconds, longestDelay.Seconds()) * float64(time.Second))
}
