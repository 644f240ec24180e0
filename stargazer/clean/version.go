package clean

import (
	"strconv"
	"strings"
)

// versionWords may follow a small server's release: the stages of a release,
// and then build tags that many unrelated servers share.
var versionWords = strings.Fields(`alpha beta rc pre preview dev devel develop development nightly snapshot edge stable lts patch security
	glitch hometown chuckya kmyblue whippyedit gitea cursed`)

// mostVersionWords keeps a row of words with numbers from spelling something else.
const mostVersionWords = 4

// Version returns a version as one short line, without contact details.
func Version(version string) string {
	if HarmlessVersion(version) == version {
		return version
	}
	return cleanText(version, maxVersion, func(text string) string { return cutAll(text, versionContacts) })
}

// HarmlessVersion returns the part of a version that cannot point at a person.
func HarmlessVersion(version string) string {
	const compatible = " (compatible; "
	pretended, truth, pretends := strings.Cut(version, compatible)
	if !pretends {
		// Some programs put their name first, as in "WordPress/6.8.2".
		if at := strings.IndexAny(version, "/ "); at > 0 && knownPrograms[strings.ToLower(version[:at])] {
			version = version[at+1:]
		}
		return releaseAndTags(version)
	}
	// The pretended number alone would be false, so it stays only beside the true program.
	name, own, _ := strings.Cut(strings.TrimSuffix(truth, ")"), " ")
	pretended, own = releaseAndTags(pretended), releaseAndTags(own)
	whole := pretended + compatible + strings.TrimSpace(name+" "+own) + ")"
	if pretended == "" || !knownPrograms[strings.ToLower(name)] || len(whole) > maxVersion {
		return own
	}
	return whole
}

// releaseAndTags returns the version up to its first part that is neither the
// release nor one of versionWords with its number.
func releaseAndTags(version string) string {
	end := releaseLength(version)
	if end == len("2024.03") && isYear(version[:4]) && strings.HasPrefix(version[end:], "-1") {
		// Friendica adds the four-digit number of its database schema.
		if rest := version[end+1:]; digitsLength(rest) == 4 && tagNumberLength(rest) == 4 {
			end += len("-1557")
		}
	}
	if end > 0 {
		end += max(pythonStageLength(version[end:]), baseReleaseLength(version[end:]))
	}
	for range mostVersionWords {
		start := end
		if end > 0 {
			start += separatorLength(version[end:])
		}
		stop := start
		for startsWithLetter(version[stop:]) {
			stop++
		}
		if !isVersionWord(version[start:stop]) {
			break
		}
		number := stop + separatorLength(version[stop:])
		if length := tagNumberLength(version[number:]); length > 0 {
			stop = number + length
		}
		if stop > maxVersion {
			break
		}
		end = stop
	}
	return version[:end]
}

// pythonStageLength measures a stage as Python writes it, as in the "a2" of Funkwhale's 2.0.0a2.
func pythonStageLength(text string) int {
	if !strings.HasPrefix(text, "a") && !strings.HasPrefix(text, "b") {
		return 0
	}
	if digits := digitsLength(text[1:]); 0 < digits && digits <= 2 && !startsWithLetter(text[1+digits:]) {
		return 1 + digits
	}
	return 0
}

// baseReleaseLength measures the release that a fork is built on, as in the "+3.5.5" of Hometown's 1.0.7+3.5.5.
func baseReleaseLength(text string) int {
	base, found := strings.CutPrefix(text, "+")
	if length, count, _ := dottedLength(base); found && count == 3 && tagNumberLength(base) == length {
		return 1 + length
	}
	return 0
}

func isVersionWord(word string) bool {
	for _, known := range versionWords {
		if len(word) == len(known) && strings.EqualFold(word, known) {
			return true
		}
	}
	return false
}

// releaseLength measures the release with which a version starts. It is 0 if
// the numbers there could be an IP address, a telephone number or a commit hash.
func releaseLength(version string) int {
	start := 0
	if strings.HasPrefix(version, "v") || strings.HasPrefix(version, "V") {
		start = 1
	}
	text := version[start:]
	if length := dateLength(text); length > 0 {
		return start + length
	}
	length, count, parts := dottedLength(text)
	first, digits := text[:digitsLength(text)], length-(count-1)
	var plausible bool
	switch {
	case count == 0 || count > len(parts):
	case count == 1:
		plausible = digits <= 4 && (length == len(text) || separatorLength(text[length:]) > 0 && startsWithLetter(text[length+1:]))
	case count == 4 && couldBeIPv4(parts):
		plausible = plainlyVersion(parts) && digits <= 8
	case isYear(first):
		plausible = digits <= 10 && parts[1] < 100
	case count == 2 && first == "0":
		plausible = digits <= 10 && parts[1] < 10_000
	default:
		plausible = digits < shortestPhone || len(first) <= 2 && digits <= 8
	}
	if !plausible {
		return 0
	}
	return start + length
}

// tagNumberLength measures the date or short number with which text starts. It
// is 0 if more follows, as it does in a commit hash or a telephone number.
func tagNumberLength(text string) int {
	if length := dateLength(text); length > 0 {
		return length
	}
	length, count, _ := dottedLength(text)
	rest := text[length:]
	if count > 3 || length-(count-1) > 5 || digitsLength(text) > 4 || startsWithLetter(rest) || startsWithDigit(rest[separatorLength(rest):]) && rest[0] != '+' {
		return 0
	}
	return length
}

// dottedLength measures numbers joined by dots, counts them and reads the first four.
func dottedLength(text string) (length, count int, parts [4]int) {
	for at := 0; startsWithDigit(text[at:]); at = length + 1 {
		length = at + digitsLength(text[at:])
		if count < len(parts) {
			parts[count], _ = strconv.Atoi(text[at:length]) // Too many digits give the largest int.
		}
		count++
		if !strings.HasPrefix(text[length:], ".") {
			break
		}
	}
	return length, count, parts
}

// dateLength measures a leading date of the form 20240523 or 2024-05-23.
func dateLength(text string) int {
	var month, day string
	length := digitsLength(text)
	switch {
	case length == 8:
		month, day = text[4:6], text[6:8]
	case length == 4 && len(text) >= 10 && text[4] == '-' && text[7] == '-' && countDigits(text[:10]) == 8:
		length, month, day = 10, text[5:7], text[8:10]
	default:
		return 0
	}
	if !isYear(text[:4]) || month < "01" || month > "12" || day < "01" || day > "31" || startsWithAlnum(text[length:]) {
		return 0
	}
	return length
}

func isYear(text string) bool {
	return len(text) == 4 && digitsLength(text) == 4 && "2000" <= text && text < "2100"
}

func digitsLength(text string) (length int) {
	for startsWithDigit(text[length:]) {
		length++
	}
	return length
}

func separatorLength(text string) int {
	if text != "" && strings.IndexByte("+-._~", text[0]) >= 0 {
		return 1
	}
	return 0
}
