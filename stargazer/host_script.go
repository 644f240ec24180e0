package stargazer

import (
	"slices"
	"strings"
	"unicode"
)

// OwnScript is an international name in Unicode, to be shown beside its ASCII
// form and never in its place. It is empty for any other name, and for one that
// could pass for a name that it is not.
func (h Host) OwnScript() string {
	if !strings.Contains(string(h), "xn--") {
		return ""
	}
	name := h.Unicode() // It stays ASCII if it has control characters or breaks the rules for right-to-left text.
	if name == string(h) || strings.ContainsFunc(name, misleading) {
		return ""
	}
	labels := strings.Split(name, ".")
	latinEnding := !strings.HasPrefix(string(h[strings.LastIndexByte(string(h), '.')+1:]), "xn--")
	for _, label := range labels {
		if mixesScripts(label) || latinEnding && passesForLatin(label) {
			return ""
		}
	}
	return name
}

// misleading reports a character that is invisible, or may pass for a dot, a slash or a plain letter.
func misleading(r rune) bool {
	const firstEmoji, lastEmoji = 0x1f300, 0x1faff
	if r <= unicode.MaxASCII || firstEmoji <= r && r <= lastEmoji {
		return false
	}
	return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) || strings.ContainsRune("ɑɡɩɪǀǃᴄᴏᴜᴠᴡᴢ\u0307\u0337\u0338", r)
}

// mixesScripts allows the one mix that is usual: Latin with Chinese, Japanese and Korean.
func mixesScripts(label string) bool {
	var first *unicode.RangeTable
	for _, r := range label {
		if script := scriptOf(r); first == nil {
			first = script
		} else if script != nil && script != first {
			return true
		}
	}
	return false
}

// scriptOf is nil for characters that all scripts share, such as digits.
func scriptOf(r rune) *unicode.RangeTable {
	switch {
	case unicode.In(r, unicode.Common, unicode.Inherited):
		return nil
	case unicode.In(r, unicode.Latin, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo):
		return unicode.Latin
	}
	for _, script := range unicode.Scripts {
		if unicode.Is(script, r) {
			return script
		}
	}
	return nil
}

// latinTwins are the Cyrillic, Greek and Armenian letters that look like Latin ones.
var latinTwins = []rune("асԁеһіјӏорԛѕԝхуѵьαικνορυχօոսհզց")

func passesForLatin(label string) bool {
	letters := slices.DeleteFunc([]rune(label), func(r rune) bool { return !unicode.IsLetter(r) })
	return len(letters) > 0 && !slices.ContainsFunc(letters, func(r rune) bool { return !slices.Contains(latinTwins, r) })
}
