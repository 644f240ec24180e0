// Package robots says what a server's robots.txt and X-Robots-Tag headers ask of
// Stargazer. It does no I/O, so the crawler and the operators' checker share it.
//
// Start with robots.go. parse.go sorts a file's lines by whom they address, and
// rules.go matches paths against them.
package robots

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// File is what a robots.txt asks of the crawler. The zero value has no rules.
type File struct {
	// Named is set if a group names the crawler. That group then takes the
	// place of those for * and indexer, which otherwise both apply.
	Named bool
	// CrawlDelay is the longest wait between requests that is asked of us.
	CrawlDelay time.Duration
	// WebPage is set if the text is plainly something other than a robots.txt,
	// such as a site's home page or a bot wall's challenge.
	WebPage bool

	binding   []rules // the rules that apply to us; a path must pass each set
	archivers rules
}

// Verdict is what a robots.txt means for a visit as a whole.
type Verdict struct {
	Outcome    stargazer.Outcome // KeptOut or KeptOutByName; empty if the visit goes ahead
	Reason     string
	BarredPath string // the NodeInfo path that is barred, if one is
	NoHistory  bool
}

// Parse reads a robots.txt as a visit does. It takes any bytes, obeys the
// whole lines within stargazer.MaxRobotsBytes, and does no I/O.
func Parse(text []byte) File {
	p := parseGroups(text)
	f := File{Named: p.groups[us].present, WebPage: p.hasMarkup || p.hasOtherText && !p.hasRules, archivers: p.groups[archivers].rules}
	applying := everyone | indexers
	if f.Named {
		applying = us
	}
	p.each(applying, func(g *group) {
		f.binding, f.CrawlDelay = append(f.binding, g.rules), max(f.CrawlDelay, g.delay)
	})
	return f
}

// Allows reports whether the crawler may ask for a path, which may have a query.
func (f File) Allows(path string) bool {
	return !slices.ContainsFunc(f.binding, func(r rules) bool { return !r.allow(path) })
}

// Judge decides a visit to a server whose well-known document links to
// linkedPath, which is empty if that is not known.
func (f File) Judge(linkedPath string) Verdict {
	var verdict Verdict
	for _, path := range []string{cmp.Or(linkedPath, stargazer.WellKnownPath), stargazer.WellKnownPath} {
		if !f.Allows(path) {
			verdict.BarredPath = path
		}
		verdict.NoHistory = verdict.NoHistory || !f.archivers.allow(path)
	}
	switch {
	case verdict.BarredPath != "" && f.Named:
		verdict.Outcome, verdict.Reason = stargazer.KeptOutByName, "robots.txt bars "+stargazer.Token+" from NodeInfo by name."
	case verdict.BarredPath != "":
		verdict.Outcome, verdict.Reason = stargazer.KeptOut, "robots.txt bars crawlers from NodeInfo."
	case f.CrawlDelay > stargazer.MaxCrawlDelay:
		verdict.Outcome, verdict.Reason = stargazer.KeptOut, "robots.txt asks for a longer Crawl-delay than we can wait."
	}
	return verdict
}
