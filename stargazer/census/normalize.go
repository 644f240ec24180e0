package census

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Normalize gives one form, for search and sorting, to text that differs only in case, width, accents or kana.
func Normalize(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	bare := strings.Map(plainRune, cases.Fold().String(norm.NFKD.String(text)))
	return norm.NFC.String(plainLetters.Replace(bare))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// plainRune drops only the marks that people leave out when they type. Those of
// Indic scripts and of kana tell words apart.
func plainRune(r rune) rune {
	switch {
	case 0x0300 <= r && r <= 0x036f, // accents
		0x0591 <= r && r <= 0x05c7 && r != '־', // Hebrew points
		0x064b <= r && r <= 0x065f,             // Arabic vowel signs
		0xfe00 <= r && r <= 0xfe0f:             // emoji variants
		return -1
	case 'ァ' <= r && r <= 'ヶ':
		return r - 'ァ' + 'ぁ'
	}
	return r
}

// plainLetters holds the letters that Unicode does not take apart.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe", "’", "'")
