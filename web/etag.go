package web

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
)

// tagOf returns a weak ETag, since one tag stands for every Content-Encoding.
func tagOf(content []byte) string { return fmt.Sprintf(`W/"%.16x"`, sha256.Sum256(content)) }

// notModified answers 304 if the client holds what the tag stands for.
func notModified(w http.ResponseWriter, r *http.Request, tag string) bool {
	for held := range strings.SplitSeq(strings.Join(r.Header.Values("If-None-Match"), ","), ",") {
		if held = strings.TrimSpace(held); held == "*" || held == tag || "W/"+held == tag {
			w.Header().Set("ETag", tag)
			w.WriteHeader(http.StatusNotModified)
			return true
		}
	}
	return false
}
