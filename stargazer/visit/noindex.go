package visit

import (
	"net/http"
	"slices"
	"strings"
)

// valuedDirectives have a colon but, unlike "otherbot:", address nobody.
var valuedDirectives = []string{"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}

// saysNoIndex reports whether any X-Robots-Tag line refuses all crawlers or us.
func saysNoIndex(header http.Header) bool {
	for _, line := range header.Values("X-Robots-Tag") {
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
