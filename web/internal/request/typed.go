package request

import (
	"errors"
	"regexp"
	"strings"

	"example.org/stargazer/stargazer"
)

var (
	// personal matches a word that may name a person: a handle, an address or a URL.
	personal = regexp.MustCompile(`[@＠].|://|[.,。]\pL[\pL\pN-]+(:\d+)?[/?#]`)
	// beforeServer matches all up to the last @ of a handle, or the scheme of a URL.
	beforeServer = regexp.MustCompile(`^[^/]*[^/\s]\s*[@＠]|^[^/]*://([^/]*[@＠])?`)
	// likeAName matches a host name, even a mistyped one. A bare word may be an account's name.
	likeAName = regexp.MustCompile(`^[^@＠]+([.,。][^@＠]+|:\d+)$`)
)

// Punctuation is what stands around a name or an address in running text.
const Punctuation = `()[]<>.,;:!"'“”„‘’«»「」`

// invisible matches the direction marks and joiners that apps put around a handle, and that come along when it is copied.
var invisible = regexp.MustCompile(`[\x{061C}\x{200B}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2060}\x{2066}-\x{2069}\x{FEFF}]`)

func visible(text string) string { return invisible.ReplaceAllString(text, "") }

// ServerPart returns the part of a typed name, handle or URL that was meant as
// the server's name, valid or not. A form may show it again.
func ServerPart(text string) string {
	text = beforeServer.ReplaceAllString(visible(strings.ToValidUTF8(text, "")), "")
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		text = text[:end]
	}
	for word := range strings.FieldsSeq(text) {
		if word = strings.Trim(word, Punctuation); likeAName.MatchString(word) && len(word) <= MaxParameter {
			return word
		}
	}
	return ""
}

// WithoutPeople cuts each handle or URL in a text down to its ServerPart.
func WithoutPeople(text string) string {
	var words []string
	for word := range strings.FieldsSeq(strings.ToValidUTF8(text, "")) {
		if personal.MatchString(word) {
			word = ServerPart(word)
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// TypedHost returns the host in a name, URL or handle that someone typed.
func TypedHost(names stargazer.Names, text string) (stargazer.Host, error) {
	text = strings.Trim(strings.ReplaceAll(visible(text), "＠", "@"), Punctuation+" ")
	host, err := names.ParseTyped(text)
	if err == nil {
		return host, nil
	}
	advice := "That is not a host name. Type one such as social.example."
	switch part := ServerPart(text); {
	case part == "" && strings.Contains(text, "@"):
		advice = noServerInHandle
	case part != "" && errors.Is(err, stargazer.ErrNotPublic):
		advice = "That is not the name of a public server. Check its spelling, and leave out any port. We do not visit IP addresses, .onion names or local names."
	}
	return "", BadParameter("host", err.Error(), advice)
}

const noServerInHandle = "That handle or link has no valid server name in it, and we know only servers, never accounts. Type the server’s name, such as social.example."
