package clean

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	ipv6 = matches(`(?i)\+?\[?[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,}(?:\.\d+)*(?:%\w+)?(?:/\d+)?(?:\](?::\d+)?)?`, isIPv6)

	ipv4 = matches(dottedNumbers, func(before, match, _ string) bool {
		return holdsIPv4(match, followsProgram(before))
	})
	// Providers put addresses into host names in this form.
	dashedIPv4 = matches(`\d+(?:-\d+){3,}`, func(_, match, _ string) bool {
		return !calendarOrVersion.MatchString(match) && countDigits(match) <= 12 && strings.Count(match, "-") == 3 && holdsIPv4(match, true)
	})

	labelledPhone = matches(`(?i)(?:\b(?:tel|tél|tlf|telefon|teléfono|telephone|phone|call|fax|sms|whatsapp)|тел|電話|电话|[☎📞])[ .:]*`+phoneShape,
		func(_, match, _ string) bool { return countDigits(match) >= 5 && digitsBesideDates(match) > 0 })
	phoneInTitle   = matches(phoneShape, isPhoneInTitle)
	phoneInVersion = afterRelease(matches(`[_~-]?`+phoneShape, isPhoneInVersion))
)

const (
	dottedNumbers = `(?i)[+_~-]?\d+(?:(?:\.|` + spelledDot + `)\d+){3,}(?:[:/]\d+)?`
	phoneShape    = `(?:\(?\+ ?)?\(?\d(?:[ ()./_·・-]{0,3}\d)+`

	// shortestPhone is the length of a local number without its area code.
	shortestPhone = 7

	yearPattern  = `(?:1[89]|20)\d\d`
	monthPattern = `(?:0?[1-9]|1[0-2])`
	dayPattern   = `(?:0?[1-9]|[12]\d|3[01])`
	datePattern  = yearPattern + `(?:[./-]` + monthPattern + `[./-]` + dayPattern + `|(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))`
)

var (
	numbers = regexp.MustCompile(`\d+`)
	// buildDate matches a date with or without a time of day.
	buildDate         = regexp.MustCompile(`\b` + datePattern + `(?:[._-]?[0-2]\d(?:[0-5]\d){0,2})?\b`)
	calendarOrVersion = regexp.MustCompile(`^(?:` + datePattern + `(?:-\d\d?)?|` + dayPattern + `[./-]` + dayPattern + `[./-]` + yearPattern +
		`|` + yearPattern + `(?:[/-]` + yearPattern + `|[/-]\d\d|\.\d\d?(?:\.\d\d?){0,2}(?:-\d{4})?)?|\d\d?\.\d{1,3}\.\d\d?(?:\.\d\d?)?)$`)
	// plainNumbers are a round number, or a row of models or frequencies such as 500/1200/4000.
	plainNumbers = regexp.MustCompile(`^[1-9]\d{0,2}(?:[ .]?000)+$|^[1-9]\d{0,3}(?:\.\d)?(?: ?/ ?[1-9]\d{0,3}(?:\.\d)?)+$`)
)

// isIPv6 tells an address from a time of day and from names such as std::vector.
func isIPv6(_, match, _ string) bool {
	groups := strings.FieldsFunc(strings.TrimLeft(match, "+["), func(r rune) bool { return r == ':' })
	withDigits := 0
	for _, group := range groups {
		withDigits += min(countDigits(group), 1)
	}
	switch {
	case len(groups) >= 8:
		return true
	case !strings.Contains(match, "::"):
		return false
	case len(groups) == 2:
		return len(groups[0]) == 4 && (withDigits == 2 || strings.EqualFold(groups[0], "ffff"))
	}
	return len(groups) > 2 && withDigits > 0
}

// holdsIPv4 reports whether four numbers in a row could be an address. Where a
// version may stand, numbers that are plainly one do not count.
func holdsIPv4(text string, mayBeVersion bool) bool {
	text, _, _ = strings.Cut(text, ":")
	var last [4]int
	for i, digits := range numbers.FindAllString(text, -1) {
		n, _ := strconv.Atoi(digits) // Too many digits give the largest int.
		last = [4]int{last[1], last[2], last[3], n}
		if i >= 3 && couldBeIPv4(last) && (!mayBeVersion || !plainlyVersion(last)) {
			return true
		}
	}
	return false
}

func couldBeIPv4(n [4]int) bool { return max(n[0], n[1], n[2], n[3]) <= 255 }

// plainlyVersion holds for low numbers, and after a zero, with which no address starts.
func plainlyVersion(n [4]int) bool {
	return n[0] == 0 || n[0] < 20 && n[1] < 130 && n[2] < 50 && n[3] < 20
}

// followsProgram reports whether text ends in a word that announces a version.
func followsProgram(text string) bool {
	text = strings.TrimRight(text, " /")
	word := strings.ToLower(text[strings.LastIndexAny(text, " (;")+1:])
	return word == "v" || word == "version" || knownPrograms[word]
}

// afterRelease keeps find away from the release with which a version starts.
func afterRelease(find finder) finder {
	return func(text string) [][]int {
		skipped := releaseLength(text)
		found := find(text[skipped:])
		for _, at := range found {
			at[0], at[1] = at[0]+skipped, at[1]+skipped
		}
		return found
	}
}

// digitsBesideDates counts the digits that are no part of a year, a date or a version.
func digitsBesideDates(text string) (count int) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ():+", r) }) {
		if !calendarOrVersion.MatchString(word) {
			count += countDigits(word)
		}
	}
	return count
}

func isPhoneInTitle(before, match, _ string) bool {
	if countDigits(match) < shortestPhone || plainNumbers.MatchString(match) {
		return false
	}
	// The sign in "LGBTQ+ 2020-2024" belongs to the word.
	if strings.HasPrefix(strings.TrimPrefix(match, "("), "+") && !endsInAlnum(before) {
		return true
	}
	// One short number may stand beside a date, unless it is an area code.
	others := digitsBesideDates(match)
	return others > 4 || others > 0 && strings.HasPrefix(strings.TrimLeft(match, "(+ "), "0")
}

// isPhoneInVersion asks for more than a title does, since build numbers, dates
// and commit hashes are at home in a version.
func isPhoneInVersion(before, match, after string) bool {
	if isPartOfHash(before, match, after) {
		return false
	}
	match = buildDate.ReplaceAllString(match, "")
	if strings.ContainsAny(strings.TrimSpace(match), " (") || before == "" && startsWithDigit(match) {
		return isPhoneInTitle(before, match, after)
	}
	return digitsBesideDates(match) >= shortestPhone+2
}

// isPartOfHash reports whether the match is an unbroken run of digits in a
// longer hexadecimal word. Git may put a "g" before such a word.
func isPartOfHash(before, match, after string) bool {
	const hex = "0123456789abcdef"
	digits := strings.TrimLeft(match, "+_~-")
	if digits != match {
		before = ""
	}
	left, right := strings.TrimRight(before, hex), strings.TrimLeft(after, hex)
	left = strings.TrimSuffix(left, "g")
	return countDigits(digits) == len(digits) && (left != before || right != after) && !endsInAlnum(left) && !startsWithAlnum(right)
}
