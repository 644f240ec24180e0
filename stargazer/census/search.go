package census

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unique"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/clean"
)

// Filter selects servers. Its zero value selects all.
type Filter struct {
	Search string         // each of its words must be in the host, title or software
	Named  stargazer.Host // the server that Search names, which is found whatever its words

	Software          []string // any of them
	Country, Language string
	Network           uint32 // an ASN
	Version           string // a release or a branch; see ReleaseAlone
	Protocol          string
	Registration      stargazer.Registration
	OpenRegistrations stargazer.Flag
	TakesAccounts     bool
	NotByApproval     bool // leaves out the servers that say that they ask for approval
	Status            stargazer.Status
	Counted           stargazer.Flag // whether it is in the totals
	Behind            stargazer.Flag
}

// ReleaseAlone, before a Filter's Version, asks for a release and not for the
// branch of the same name: "=6.8" does not find 6.8.1.
const ReleaseAlone = "="

func searchWords(s stargazer.Server) string {
	words := s.Title
	if strings.Contains(string(s.Host), "xn--") {
		words += " " + s.Host.Unicode()
	}
	if !isASCII(s.Software) {
		words += " " + s.Software
	}
	return Normalize(words)
}

// wordsOf splits a search into the words to find. Quotation marks only part words,
// and the punctuation around a word is dropped, so a title is found however it was quoted.
func wordsOf(search string) (words []string) {
	parts := func(r rune) bool { return unicode.IsSpace(r) || r != '\'' && unicode.Is(unicode.Quotation_Mark, r) }
	for word := range strings.FieldsFuncSeq(Normalize(search), parts) {
		words = append(words, cmp.Or(strings.TrimRight(strings.Trim(word, "'()[]<>,;"), "."), word))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// matcher returns the test of whether a filter selects a server.
func (c *Census) matcher(f Filter) func(*packedServer) bool {
	words := wordsOf(f.Search)
	verdicts := map[unique.Handle[stargazer.Description]]bool{} // Many servers share a description.
	hasRelease := func(description unique.Handle[stargazer.Description]) bool {
		has, known := verdicts[description]
		if !known {
			release := description.Value().Release()
			has = (f.Version == "" || strings.TrimPrefix(f.Version, ReleaseAlone) == release || f.Version == clean.BranchOf(release)) &&
				(!f.Behind.Known || f.Behind.Yes == (c.WideUse(description.Value().Software).Newer(release) != ""))
			verdicts[description] = has
		}
		return has
	}
	return func(p *packedServer) bool {
		switch {
		case len(f.Software) > 0 && !slices.Contains(f.Software, p.description.Value().Software),
			f.Network != 0 && f.Network != p.rest.Value().Location.ASN,
			f.Country != "" && f.Country != p.rest.Value().Location.Country,
			f.Language != "" && !hasLanguage(p.description.Value().Languages, f.Language),
			f.OpenRegistrations.Known && f.OpenRegistrations != p.description.Value().OpenRegistrations,
			f.Registration != "" && f.Registration != p.description.Value().Registration,
			f.TakesAccounts && !p.description.Value().TakesAccounts(),
			f.NotByApproval && p.description.Value().Registration == stargazer.ApprovalRegistration,
			f.Protocol != "" && !hasWord(p.description.Value().Protocols, f.Protocol),
			(f.Version != "" || f.Behind.Known) && !hasRelease(p.description),
			f.Status != "" && f.Status != p.rest.Value().Status,
			f.Counted.Known && f.Counted.Yes != p.unpack().Counted(c.At):
			return false
		}
		for _, word := range words {
			if !strings.Contains(string(p.host), word) && !strings.Contains(p.searchWords, word) && !strings.Contains(p.description.Value().Software, word) {
				return p.host == f.Named
			}
		}
		return true
	}
}

// NameMatcher returns the test of whether a name holds each word of a search, in ASCII or in its own script.
func NameMatcher(search string) func(stargazer.Host) bool {
	words := wordsOf(search)
	return func(host stargazer.Host) bool {
		name := string(host)
		if len(words) > 0 && strings.Contains(name, "xn--") {
			name += " " + Normalize(host.Unicode())
		}
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) })
	}
}

func hasWord(words, wanted string) bool {
	for word := range strings.FieldsSeq(words) {
		if word == wanted {
			return true
		}
	}
	return false
}

// hasLanguage finds pt-br when pt is wanted, but not pt when pt-br is.
func hasLanguage(languages, wanted string) bool {
	for tag := range strings.SplitSeq(languages, " ") {
		if rest, ok := strings.CutPrefix(tag, wanted); ok && (rest == "" || rest[0] == '-') {
			return true
		}
	}
	return false
}

// Facets counts the listed servers by the values that a Filter can ask for.
type Facets struct {
	Software, Countries, Languages, Protocols, Networks map[string]int // networks by ASN
	NetworkNames                                        map[string]string
}

// Facets returns those counts. Callers share them, and must not change them.
func (c *Census) Facets() Facets { return facetsOf(c) }

var facetsOf = Once(func(c *Census) Facets {
	// Counting by handle first is faster, since it hashes each distinct text once.
	descriptions, rests := map[unique.Handle[stargazer.Description]]int{}, map[unique.Handle[stargazer.Server]]int{}
	for _, p := range c.servers {
		descriptions[p.description]++
		rests[p.rest]++
	}
	f := Facets{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]string{}}
	for description, n := range descriptions {
		f.Software[description.Value().Software] += n
		for tag := range strings.FieldsSeq(description.Value().Languages) {
			base, _, _ := strings.Cut(tag, "-")
			f.Languages[base] += n
		}
		for protocol := range strings.FieldsSeq(description.Value().Protocols) {
			f.Protocols[protocol] += n
		}
	}
	for rest, n := range rests {
		f.Countries[rest.Value().Location.Country] += n
		if place := rest.Value().Location; place.ASN != 0 {
			asn := fmt.Sprint(place.ASN)
			f.Networks[asn], f.NetworkNames[asn] = f.Networks[asn]+n, max(f.NetworkNames[asn], place.Network)
		}
	}
	delete(f.Software, "")
	delete(f.Countries, "")
	return f
})
