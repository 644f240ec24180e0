package stargazer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Lengths in characters past which a server's own words are cut.
const (
	maxSoftware  = 40
	maxVersion   = 80
	maxTitle     = 100
	maxLanguages = 10
)

var (
	// contact matches a word that holds an address, a handle or a link, and
	// addresses that are spelled out to evade harvesters.
	contact = regexp.MustCompile(`(?i)\S+ ?[\[({]at[\])}] ?\S+( ?[\[({]dot[\])}] ?\S+)*` +
		`|\S*[@＠﹫]\S+|[a-z][a-z0-9+.-]*://\S*|\b(www\.|mailto:|xmpp:)\S+|[\pL\pN.-]+\.\pL{2,}/\S+`)
	languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}$`)
)

// cleanText makes one short line of a server's words, with no way to reach a
// person in it.
func cleanText(text string, limit int) string {
	// Long text is cut early, at a space, since half an address would not be recognised.
	if head := clip(text, 20*limit); head != text {
		text = head[:max(strings.LastIndexFunc(head, unicode.IsSpace), 0)]
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == unicode.ReplacementChar:
			return -1
		}
		return r
	}, text)
	text = contact.ReplaceAllString(text, " ")
	text = clip(strings.Join(strings.Fields(text), " "), limit)
	return strings.TrimRight(text, " -–—|·:,(")
}

func clip(text string, limit int) string {
	for at := range text {
		if limit == 0 {
			return text[:at]
		}
		limit--
	}
	return text
}

func cleanSoftware(name string) string {
	return strings.ToLower(cleanText(name, maxSoftware))
}

func cleanLanguages(tags string) string {
	var kept []string
	for tag := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(tags, "_", "-"))) {
		if len(kept) < maxLanguages && languageTag.MatchString(tag) && !slices.Contains(kept, tag) {
			kept = append(kept, tag)
		}
	}
	return strings.Join(kept, " ")
}
