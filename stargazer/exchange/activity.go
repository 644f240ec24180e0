package exchange

import (
	"encoding/json"
	"net/http"
	"strings"

	"example.org/stargazer/stargazer"
)

// reference is a JSON-LD value that names something: a string, an object with
// an id, or a list of those, whose first counts. Any other shape names nothing.
type reference string

func (r *reference) UnmarshalJSON(value []byte) error {
	if value[0] == '[' {
		var first [1]json.RawMessage
		if json.Unmarshal(value, &first) != nil || first[0] == nil {
			return nil
		}
		value = first[0]
	}
	var named struct {
		ID string `json:"id"`
	}
	if value[0] == '{' {
		_ = json.Unmarshal(value, &named)
	} else {
		_ = json.Unmarshal(value, &named.ID)
	}
	*r = reference(named.ID)
	return nil
}

// readActivity returns a body's type and actor. A malformed one has neither.
func readActivity(body []byte) (stargazer.ActivityType, string) {
	var activity struct {
		Type  reference `json:"type"`
		Actor reference `json:"actor"`
	}
	if json.Unmarshal(body, &activity) != nil {
		return stargazer.OtherActivity, ""
	}
	return stargazer.ActivityTypeOf(string(activity.Type)), string(activity.Actor)
}

// signatureOf returns the header that names the signing key: that of RFC 9421,
// else that of draft-cavage in either of its places.
func signatureOf(header http.Header) string {
	for _, name := range []string{"Signature-Input", "Signature"} {
		if value := header.Get(name); value != "" {
			return value
		}
	}
	if scheme, parameters, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Signature") {
		return parameters
	}
	return ""
}

// signer returns the host of the first key that a signature header names, or
// stargazer.Others. The rest of the key's id names a person.
func signer(signature string, names stargazer.Names) stargazer.Host {
	for {
		before, rest, quoted := strings.Cut(signature, `"`)
		if !quoted {
			return stargazer.Others
		}
		end := 0
		for ; end < len(rest) && rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		if end >= len(rest) {
			return stargazer.Others
		}
		if name := before[strings.LastIndexAny(before, ",; \t")+1:]; strings.EqualFold(name, "keyid=") {
			host, _ := names.ParseTyped(rest[:end])
			return stargazer.Host(strings.Clone(string(host))) // or it would keep the whole header in memory
		}
		signature = rest[end+1:]
	}
}
