package web

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"example.org/stargazer/stargazer"
)

// fold gives one form to text that differs only in case or width.
func fold(text string) string { return cases.Fold().String(norm.NFKC.String(text)) }

func searchWords(s stargazer.Server) string {
	if strings.Contains(string(s.Host), "xn--") {
		return fold(s.Title + " " + s.Host.Unicode())
	}
	return fold(s.Title)
}

// filter selects servers. Its zero value takes all.
type filter struct {
	words    []string       // each must be in the host, title or software
	named    stargazer.Host // the search text as a name, URL or handle
	software string
	country  string
}

func (p *params) filter(names stargazer.Names) filter {
	q := p.text("q")
	named, _ := names.ParseTyped(q) // most searches are not names
	return filter{words: strings.Fields(fold(q)), named: named, software: strings.ToLower(p.text("software")), country: p.country()}
}

func (f filter) takes(e *entry) bool {
	software := e.program.Value().software
	if f.software != "" && f.software != software || f.country != "" && f.country != e.location.Value().Country {
		return false
	}
	for _, word := range f.words {
		if !strings.Contains(string(e.host), word) && !strings.Contains(e.words, word) && !strings.Contains(software, word) {
			return e.host == f.named
		}
	}
	return true
}

// find returns up to limit servers after a host, by name, and whether more follow.
func (c *census) find(f filter, after stargazer.Host, limit int) (found []stargazer.Server, more bool) {
	_, rest := around(c.entries, after)
	for _, e := range rest {
		if f.takes(e) {
			if len(found) == limit {
				return found, true
			}
			found = append(found, e.server())
		}
	}
	return found, false
}
