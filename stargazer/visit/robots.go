package visit

import (
	"time"

	"example.org/stargazer/stargazer"
)

// Robots is what a robots.txt asks of the crawler. The zero value has no rules.
type Robots struct {
	// Named is set if a group names the crawler. That group then takes the
	// place of those for * and indexer, which otherwise both apply.
	Named bool
	// CrawlDelay is the longest wait between requests that is asked of us.
	CrawlDelay time.Duration
	// WebPage is set if the text has no rules and is plainly something else,
	// such as a site's home page or a bot wall's challenge.
	WebPage bool

	binding   []rules // a path must pass each
	archivers rules
}

// Verdict is what a robots.txt means for a visit as a whole.
type Verdict struct {
	Outcome    stargazer.Outcome // KeptOut or KeptOutByName; empty if the visit goes ahead
	Reason     string
	BarredPath string // the NodeInfo path that is barred, if one is
	NoHistory  bool
}

// ReadRobots reads a robots.txt as a visit does. It takes any bytes, obeys the
// whole lines within stargazer.MaxRobotsBytes, and does no I/O.
func ReadRobots(text []byte) Robots {
	file := readFile(text)
	groups := file.groups
	robots := Robots{Named: groups[us].present, WebPage: file.hasOtherText && !file.hasRules, archivers: groups[archivers].rules}
	audiences := []audience{everyone, indexers}
	if robots.Named {
		audiences = []audience{us}
	}
	for _, audience := range audiences {
		robots.binding = append(robots.binding, groups[audience].rules)
		robots.CrawlDelay = max(robots.CrawlDelay, groups[audience].delay)
	}
	return robots
}

// Allows reports whether the crawler may ask for a path, which may have a query.
func (r Robots) Allows(path string) bool {
	for _, rules := range r.binding {
		if !rules.allow(path) {
			return false
		}
	}
	return true
}

// Judge decides a visit to a server whose well-known document links to
// linkedPath, which is empty if that is not known.
func (r Robots) Judge(linkedPath string) Verdict {
	var verdict Verdict
	for _, path := range []string{linkedPath, stargazer.WellKnownPath} {
		if path == "" {
			continue
		}
		if !r.Allows(path) {
			verdict.BarredPath = path
		}
		verdict.NoHistory = verdict.NoHistory || !r.archivers.allow(path)
	}
	switch {
	case verdict.BarredPath != "" && r.Named:
		verdict.Outcome, verdict.Reason = stargazer.KeptOutByName, "robots.txt bars "+stargazer.Token+" from NodeInfo by name."
	case verdict.BarredPath != "":
		verdict.Outcome, verdict.Reason = stargazer.KeptOut, "robots.txt bars crawlers from NodeInfo."
	case r.CrawlDelay > stargazer.MaxCrawlDelay:
		verdict.Outcome, verdict.Reason = stargazer.KeptOut, "robots.txt asks for a longer Crawl-delay than we can wait."
	}
	return verdict
}
