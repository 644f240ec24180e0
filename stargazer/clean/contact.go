package clean

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"
)

// What is cut from each kind of text. IP addresses go before telephone numbers,
// which would take only a part of one.
var (
	titleContacts    = slices.Concat(mailAndLinks, []finder{ipv6, ipv4, dashedIPv4, labelledPhone, phoneInTitle})
	softwareContacts = slices.Concat(titleContacts, []finder{streetAddress})
	versionContacts  = slices.Concat([]finder{handleAfterRelease}, mailAndLinks, []finder{ipv6, afterRelease(ipv4), dashedIPv4, labelledPhone, streetAddress, phoneInVersion})
)

// The ways in which people spell out an address to evade harvesters.
const (
	atWord = `(?:at|ät|arroba|arobase|chez|chiocciola|apenstaartje|snabel-a|ma[lł]pa|kukac|zavin[aá][cč]|` +
		`собака|собачка|アットマーク|アット|あっと|艾特|골뱅이)`
	dotWord = `(?:dot|punkt|point|punto|ponto|punt|piste|kropka|pont|te[cč]ka|точка|ドット|どっと|点)`
	opening = ` ?[\[({<【「]+ ?`
	closing = ` ?[\])}>】」]+ ?`

	bracketedAt = opening + `(?:` + atWord + `|@)` + closing
	spelledDot  = `(?:` + opening + `(?:` + dotWord + `|\.)` + closing + `|[ _*-]+` + dotWord + `[ _*-]+| \. |ドット|点)`
	// looseAt also occurs in ordinary titles, so it counts only before a domain.
	looseAt = `(?:[ _*/|:-]+` + atWord + `[ _*/|:.-]+|\.at\.| ?@ ?|` + opening + `[aà]` + closing +
		`| ?(?:[★☆●■#]|%40|&#64;|アットマーク|アット|あっと|艾特|골뱅이) ?)`
	mailDomain   = `[\pL\pN-]+(?:(?:` + spelledDot + `|\.)[\pL\pN-]+)+`
	mailProvider = `(?:gmail|googlemail|hotmail|protonmail|tutanota|gmx|icloud)\b(?:[ ,]+(?:com|net|de)\b|(?:\.[a-z]+)+)?`
	// spacedDomain has a space or an underscore for its dot.
	spacedDomain = `(?:(?:yahoo|posteo|outlook|proton|mailbox|riseup|disroot|fastmail|web) |[a-z0-9-]+_)(?:com|org|net|de|me)\b`
)

var mailAndLinks = []finder{
	matches(`(?i)(?:@ )?\S+`+bracketedAt+`[^\s\[({<]+(?:`+spelledDot+`[^\s\[({<]+)*`, func(_, match, _ string) bool {
		return !startsLikeATitle(match) || strings.Contains(match, ".") || spelledDots.MatchString(match) // Not "Graz (AT) Social".
	}),
	matches(`(?i)(?:@ )?\S+?`+looseAt+mailDomain+`\)?`, isDisguisedAddress),
	matches(`(?i)\S+?`+looseAt+`(?:`+spacedDomain+`|`+mailProvider+`)|\S+:matrix\.\S+`, nil),
	matches(`\S*[a-z0-9]AT[a-z0-9-]+(?:(?:DOT|\.)[a-z]{2,})+`, nil),
	matches(`(?i)\S*@\S+|[a-z][a-z0-9+.-]*://\S*|\b(?:www\.|mailto:|xmpp:)\S+`, nil),
	matches(`[\pL\pN.-]+\.\pL{2,}/\S+`, func(_, match, _ string) bool {
		domain, _, _ := strings.Cut(strings.ToLower(match), "/")
		return !strings.HasSuffix(domain, ".js") // Not "Node.js/Deno".
	}),
}

// handleAfterRelease saves the release in "4.4.3+jane@example.org", which would
// otherwise be cut as a part of the address.
func handleAfterRelease(version string) [][]int {
	word, _, _ := strings.Cut(version, " ")
	if releaseLength(word) == 0 || !strings.Contains(strings.TrimRight(word, "@"), "@") {
		return nil
	}
	return [][]int{{len(releaseAndTags(word)), len(word)}}
}

var (
	addressParts = regexp.MustCompile(`(?i)^(?:@ )?(\S+?)` + looseAt + `(` + mailDomain + `)\)?$`)
	spelledDots  = regexp.MustCompile(`(?i)` + spelledDot)
	// serviceWords name a server rather than a mailbox, as in "Social at example.org".
	serviceWords = setOf("social fediverse fedi blog microblog forum relay videos photos events instance server hosted")
)

// isDisguisedAddress tells "jane at example.org" from "Hackers at Node.js" and
// "Maths at example.org".
func isDisguisedAddress(_, match, _ string) bool {
	parts := addressParts.FindStringSubmatch(strings.ToLower(match))
	if parts == nil {
		return true
	}
	mailbox, domain := parts[1], spelledDots.ReplaceAllString(parts[2], ".")
	if domain == parts[2] && (startsLikeATitle(match) && !strings.Contains(match, mailbox[len(mailbox)-1:]+"@") && !strings.ContainsAny(mailbox, "._") || knownPrograms[mailbox] || serviceWords[mailbox]) {
		return false
	}
	return slices.ContainsFunc(strings.Split(domain, ".")[1:], isTopLevelDomain)
}

// startsLikeATitle reports whether text starts with a capital or in another script, as mailboxes seldom do.
func startsLikeATitle(text string) bool {
	return text[0] >= 'A' && text[0] <= 'Z' || text[0] >= utf8.RuneSelf
}

func isTopLevelDomain(label string) bool {
	// Other words may follow with no space between, as they do in Japanese.
	if end := strings.IndexFunc(label, func(r rune) bool { return r < 'a' || r > 'z' }); end > 0 {
		label = label[:end]
	}
	_, listed := publicsuffix.PublicSuffix("a." + label)
	return listed || label == "example" || label == "test"
}

const (
	streetGap   = `[ ,._-]+`
	houseNumber = `\d{1,5}[a-z]?`
	streetName  = `(?:(?:[\pL']+|\d+(?:st|nd|rd|th))` + streetGap + `){1,4}`
)

// streetAddress takes the rest of the text too, since the town follows the street.
var streetAddress = matches(`(?i)(?:^|[^\pL\pN.])(?:`+
	houseNumber+streetGap+streetName+`(?:street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|way|court|place|square|terrace|close|crescent)\b`+
	`|`+houseNumber+streetGap+`(?:rue|avenue|boulevard|chemin|impasse|allée|quai)`+streetGap+`\pL`+
	`|(?:rue|calle|avenida|carrer|rua|via|viale|piazza|ulica|ul|улица|ул)`+streetGap+streetName+houseNumber+`(?:$|[ ,)])`+
	`|\pL[\pL-]*[ _]?(?:street|road|avenue|stra(?:ß|ss)e|str|weg|gasse|allee|platz|straat|laan|gracht|gatan|vägen|vej|gade|veien|katu)`+
	streetGap+houseNumber+`(?:$|[ ,)_-])).*`, nil)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
