package clean

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A finder returns the byte ranges to cut from text in plain spelling, in
// order and without overlap.
type finder func(text string) [][]int

// matches finds the matches of a pattern that confirm accepts, or all of them
// if confirm is nil. Confirm also sees the text before and after the match.
func matches(pattern string, confirm func(before, match, after string) bool) finder {
	compiled := regexp.MustCompile(pattern)
	return func(text string) (found [][]int) {
		for _, at := range compiled.FindAllStringIndex(text, -1) {
			if confirm == nil || confirm(text[:at[0]], text[at[0]:at[1]], text[at[1]:]) {
				found = append(found, at)
			}
		}
		return found
	}
}

// cutAll removes what each finder finds. The rest keeps its own spelling.
func cutAll(text string, finders []finder) string {
	plain, origin := plainSpelling(text)
	for _, find := range finders {
		found := find(plain)
		if len(found) == 0 {
			continue
		}
		var kept strings.Builder
		from := 0
		for _, at := range found {
			kept.WriteString(text[from:origin[at[0]]] + " ")
			from = origin[at[1]]
		}
		text = oneLine(kept.String() + text[from:])
		plain, origin = plainSpelling(text)
	}
	return text
}

// plainSpelling returns text as a reader takes it: without invisible
// characters, and with ASCII in place of full-width and other variant signs.
// Origin maps each offset in plain, and its end, to the offset in text.
func plainSpelling(text string) (plain string, origin []int) {
	var spelled []byte
	for at, r := range text {
		switch {
		case r < utf8.RuneSelf:
		case unicode.In(r, unicode.Cf, unicode.Mn, unicode.Me, unicode.Other_Default_Ignorable_Code_Point):
			continue
		case r == '。' || r == '｡':
			// Between Latin letters this is a dot. Elsewhere it ends a sentence.
			if endsInAlnum(text[:at]) && startsWithAlnum(text[at+utf8.RuneLen(r):]) {
				r = '.'
			}
		case r == 'ー' && startsWithDigit(spelled[max(len(spelled)-1, 0):]), r == '−', unicode.Is(unicode.Pd, r):
			r = '-'
		case unicode.IsDigit(r):
			r = asciiDigit(r)
		default:
			if variant := []rune(norm.NFKC.String(string(r))); len(variant) == 1 {
				r = variant[0]
			}
		}
		if r == ' ' && len(spelled) > 0 && spelled[len(spelled)-1] == ' ' {
			continue
		}
		for spelled = utf8.AppendRune(spelled, r); len(origin) < len(spelled); {
			origin = append(origin, at)
		}
	}
	return string(spelled), append(origin, len(text))
}

// asciiDigit relies on Unicode placing each script's digits in a row from zero.
func asciiDigit(digit rune) rune {
	zero := digit
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (digit-zero)%10
}

func startsWithDigit[T string | []byte](text T) bool {
	return len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

func startsWithLetter(text string) bool {
	return text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
}

func startsWithAlnum(text string) bool { return startsWithDigit(text) || startsWithLetter(text) }

func endsInAlnum(text string) bool { return startsWithAlnum(text[max(len(text)-1, 0):]) }

func countDigits(text string) (count int) {
	for at := range len(text) {
		if startsWithDigit(text[at:]) {
			count++
		}
	}
	return count
}
