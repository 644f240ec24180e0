package exchange

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// reference is a JSON-LD value that names something: a string, an object with
// an id, or a list of those, of which only the first is read. Any other shape names nothing.
type reference string

func (r *reference) UnmarshalJSON(value []byte) error {
	if value[0] == '[' {
		list := jsontext.NewDecoder(bytes.NewReader(value), lenient)
		_, _ = list.ReadToken()
		if value, _ = list.ReadValue(); value == nil { // the list is empty
			return nil
		}
	}
	var named struct {
		ID string `json:"id"`
	}
	if value[0] == '{' {
		_ = json.Unmarshal(value, &named, lenient)
	} else {
		_ = json.Unmarshal(value, &named.ID, lenient)
	}
	*r = reference(named.ID)
	return nil
}

// lenient accepts the faulty JSON that an inbox would. This is not encoding/json,
// whose slower parsing would cost the tap a tenth of its throughput.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// readActivity returns a body's type and actor. A malformed one has neither.
func readActivity(body []byte) (traffic.ActivityType, string) {
	var activity struct {
		Type  reference `json:"type"`
		Actor reference `json:"actor"`
	}
	if json.Unmarshal(body, &activity, lenient) != nil {
		return traffic.OtherActivity, ""
	}
	return traffic.ActivityTypeOf(string(activity.Type)), string(activity.Actor)
}

// signaturesOf returns the headers that may name a signing key: that of
// RFC 9421, and that of draft-cavage in both of its places.
func signaturesOf(header http.Header) []string {
	signatures := slices.Concat(header.Values("Signature-Input"), header.Values("Signature"))
	for _, value := range header.Values("Authorization") {
		if scheme, parameters, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Signature") {
			signatures = append(signatures, parameters)
		}
	}
	return signatures
}

// signer returns the host of the signing key; the rest of its id names a person.
// Keys on two hosts give stargazer.Others, since the upstream checked only one of them.
func signer(signatures []string, names stargazer.Names) (host stargazer.Host) {
	for _, signature := range signatures {
		for _, id := range keyIDs(signature) {
			named, err := names.ParseTyped(id)
			if err != nil || host != traffic.Others && host != named {
				return traffic.Others
			}
			host = named
		}
	}
	return stargazer.Host(strings.Clone(string(host))) // or it would keep the whole header in memory
}

func keyIDs(signature string) (ids []string) {
	for {
		before, rest, _ := strings.Cut(signature, `"`)
		end := 0
		for ; end < len(rest) && rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		if end >= len(rest) {
			return ids
		}
		name := strings.TrimRight(before, "= \t")
		if strings.EqualFold(name[strings.LastIndexAny(name, ",; \t")+1:], "keyid") {
			ids = append(ids, rest[:end])
		}
		signature = rest[end+1:]
	}
}
