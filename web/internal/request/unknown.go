package request

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// AsksForData reports whether a request is for the API or an export file, and not for a page.
func AsksForData(r *http.Request) bool {
	rest, _ := strings.CutSuffix(r.URL.Path, "/")
	return rest != "/api/v1" && (strings.HasPrefix(r.URL.Path+"/", "/api/") || strings.HasPrefix(rest, "/export/"))
}

var plainName = regexp.MustCompile(`^[\w-]{1,40}$`)

// refuseUnknown refuses a parameter that was not read, since a misspelt filter
// or date would otherwise give a plausible, wrong answer. Other sites add all
// sorts of parameters to links, so a page refuses only those that seem meant for it.
func (p *Params) refuseUnknown() {
	for _, name := range slices.Sorted(maps.Keys(p.unread)) {
		if !AsksForData(p.request) && !meantForUs(strings.ToLower(name), p.known) {
			continue
		}
		if !plainName.MatchString(name) { // It may be a handle.
			name = "query"
		}
		known := "parameters are: " + strings.Join(p.known, ", ")
		p.refuse(name, "unknown parameter; the "+known, fmt.Sprintf("This page has no parameter “%s”. Correct it in the address, or remove it. Its %s.", name, known))
	}
}

// commonGuesses are names with which people ask for a date or a filter.
var commonGuesses = strings.Fields("at day date time q query search filter order host domain server instance software country status version")

func meantForUs(name string, known []string) bool {
	return slices.Contains(commonGuesses, name) || slices.ContainsFunc(known, func(ours string) bool {
		shortened := len(name) >= 4 && strings.HasPrefix(ours, name)
		return name == ours || shortened || len(ours) >= 4 && oneSlipApart(name, ours)
	})
}

// oneSlipApart reports whether two words differ by one letter that is added,
// dropped or changed, or by two neighbours that are swapped.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
