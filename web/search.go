package web

import (
	"regexp"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
)

func searchWords(s stargazer.Server) string {
	words := s.Title
	if strings.Contains(string(s.Host), "xn--") {
		words += " " + s.Host.Unicode()
	}
	if !isASCII(s.Software) {
		words += " " + s.Software
	}
	return fold(words)
}

// filter selects servers. Its zero value takes all.
type filter struct {
	text  string         // the search, with each handle or URL cut down to its host
	words []string       // each must be in the host, title or software
	named stargazer.Host // the search as a name; that server is taken whatever the words

	software, country, language string
	openRegistrations           stargazer.Flag
	status                      stargazer.Status
}

var listedStatuses = []string{string(stargazer.Up), string(stargazer.Down), string(stargazer.Gone)}

func (p *params) filter(names stargazer.Names) filter {
	text := p.search(names)
	named, _ := names.Parse(text) // most searches are not names
	return filter{
		text: text, words: slices.Compact(slices.Sorted(strings.FieldsSeq(fold(text)))), named: named,
		software: strings.ToLower(p.text("software")), country: p.country(), language: p.language(),
		openRegistrations: p.flag("open_registrations"), status: stargazer.Status(p.oneOf("status", listedStatuses...)),
	}
}

// personal matches a word that may name a person: a handle, an address or a URL.
var personal = regexp.MustCompile(`@.|://|\.\pL[\pL\pN-]+(:\d+)?[/?#]`)

func (p *params) search(names stargazer.Names) string {
	words := strings.Fields(strings.ReplaceAll(p.text("q"), "＠", "@"))
	for i, word := range words {
		if personal.MatchString(word) {
			host, err := names.ParseTyped(word)
			if err != nil {
				p.refuse("q", "holds a handle or URL with no server’s name in it; only servers can be found here")
			}
			words[i] = string(host)
		}
	}
	return strings.Join(words, " ")
}

func (f filter) takes(e *entry) bool {
	software, traits := e.program.Value().software, e.traits.Value()
	switch {
	case f.software != "" && f.software != software,
		f.country != "" && f.country != e.location.Value().Country,
		f.language != "" && !speaks(traits.languages, f.language),
		f.openRegistrations.Known && f.openRegistrations != traits.openRegistrations,
		f.status != "" && f.status != traits.status:
		return false
	}
	for _, word := range f.words {
		if !strings.Contains(string(e.host), word) && !strings.Contains(e.words, word) && !strings.Contains(software, word) {
			return e.host == f.named
		}
	}
	return true
}

// speaks takes pt-br for pt, but not pt for pt-br.
func speaks(languages, wanted string) bool {
	for tag := range strings.SplitSeq(languages, " ") {
		if rest, ok := strings.CutPrefix(tag, wanted); ok && (rest == "" || rest[0] == '-') {
			return true
		}
	}
	return false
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
