package robots

import (
	"net/http"
	"slices"
	"strings"
)

// valuedDirectives have a colon but, unlike "otherbot:", address nobody.
var valuedDirectives = []string{"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}

// wordPressAPI is the relation of the Link header on every answer of WordPress's REST API.
const wordPressAPI = `rel="https://api.w.org/"`

// ownTags returns the X-Robots-Tag lines, less the one that WordPress puts
// on every REST answer whatever the site's owner has chosen. A second one stays.
func ownTags(header http.Header) []string {
	lines := header.Values("X-Robots-Tag")
	if at := slices.Index(lines, "noindex"); at >= 0 && strings.Contains(strings.Join(header.Values("Link"), ","), wordPressAPI) {
		return slices.Concat(lines[:at], lines[at+1:])
	}
	return lines
}

// NoIndex reports whether any X-Robots-Tag line refuses all crawlers or us.
func NoIndex(header http.Header) bool {
	for _, line := range ownTags(header) {
		forUs := true
		for directive := range strings.SplitSeq(strings.ToLower(line), ",") {
			if name, rest, found := strings.Cut(directive, ":"); found {
				// A name with spaces is the middle of a date.
				if name = strings.TrimSpace(name); slices.Contains(valuedDirectives, name) || strings.Contains(name, " ") {
					continue
				}
				forUs, directive = audienceOf(name)&(us|everyone|indexers) != 0, rest
			}
			words := strings.Fields(strings.ReplaceAll(directive, ";", " "))
			if forUs && (slices.Contains(words, "noindex") || slices.Equal(words, []string{"none"})) {
				return true
			}
		}
	}
	return false
}
