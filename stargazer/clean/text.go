// Package clean makes text from other servers harmless. It cuts contact details from
// titles, versions and software names, and reads the release from a version.
package clean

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

// maxPasses bounds the work on text in which each cut joins a new contact.
const maxPasses = 8

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}$`)

// Title returns a title as one short line, without contact details.
func Title(title string) string {
	return cleanText(title, maxTitle, func(text string) string { return cutAll(text, titleContacts) })
}

// cleanText makes one short line of a server's words, in which cut finds
// nothing more to remove. Cutting and clipping can each form a new contact, so
// both are repeated until the text stays the same. Text that does not settle is
// dropped.
func cleanText(text string, limit int, cut func(string) string) string {
	// Long text is cut early, at a space, since half an address would not be recognised.
	if head := clip(text, 20*limit); head != text {
		text = head[:max(strings.LastIndexFunc(head, unicode.IsSpace), 0)]
	}
	text = oneLine(text)
	for range maxPasses {
		next := cut(text)
		if next == text {
			next = strings.TrimRight(clip(text, limit), " -–—|·:,(")
		}
		if next == text {
			return text
		}
		text = next
	}
	return ""
}

// oneLine drops control characters and leaves single spaces between words.
func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == unicode.ReplacementChar:
			return -1
		}
		return r
	}, text)), " ")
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

// Languages keeps the first few well-formed language tags of a list that spaces separate.
func Languages(tags string) string {
	var kept []string
	for tag := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(tags, "_", "-"))) {
		if len(kept) < maxLanguages && languageTag.MatchString(tag) && !slices.Contains(kept, tag) {
			kept = append(kept, tag)
		}
	}
	return strings.Join(kept, " ")
}

// KnownProtocols are the names that are kept, in the order in which they are shown: those
// of NodeInfo's schemas and a few in common use. Any other word could be a person's name.
var KnownProtocols = strings.Fields(`activitypub atproto buddycloud dfrn diaspora friendica gnusocial libertree matrix
	mediagoblin nomad nostr ostatus pumpio redmatrix smtp tent webmention xmpp zot zot6`)

// Protocols keeps the KnownProtocols of a list that spaces separate.
func Protocols(names string) string {
	named := strings.Fields(strings.ReplaceAll(strings.ToLower(names), "atprotocol", "atproto")) // as Bridgy Fed spells it
	return strings.Join(slices.DeleteFunc(slices.Clone(KnownProtocols), func(known string) bool { return !slices.Contains(named, known) }), " ")
}
