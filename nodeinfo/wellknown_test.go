package nodeinfo

import (
	"strings"
	"testing"
)

var wellKnownCases = []struct{ name, doc, want string }{
	{"highest schema", `{"links":[{"rel":"REL/2.0","href":"a"},{"rel":"REL/2.2","href":"b"},{"rel":"REL/1.1","href":"c"}]}`, "b"},
	{"unknown major schema", `{"links":[{"rel":"REL/3.0","href":"a"},{"rel":"REL/1.0","href":"b"}]}`, "b"},
	{"one link as an object", `{"links":{"rel":"REL/2.0","href":"a.test/nodeinfo/2.0"}}`, "a.test/nodeinfo/2.0"},
	{"https in the rel", `{"links":[{"rel":"https://nodeinfo.diaspora.software/ns/schema/2.1","href":"a"}]}`, "a"},
	{"odd entries", `{"links":[7,null,{"rel":"REL/2.1","href":[]},{"rel":"REL/2.0","href":"a"}]}`, "a"},
	{"actor link only", `{"links":[{"rel":"https://www.w3.org/ns/activitystreams#Application","href":"a"}]}`, ""},
	{"no links", `{"links":[]}`, ""},
	{"null links", `{"links":null}`, ""},
	{"a web page", `<html>`, ""},
}

func withRel(doc string) []byte {
	return []byte(strings.ReplaceAll(doc, "REL", "http://nodeinfo.diaspora.software/ns/schema"))
}

func TestParseWellKnown(t *testing.T) {
	for _, c := range wellKnownCases {
		if got, err := ParseWellKnown(withRel(c.doc)); got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func FuzzParseWellKnown(f *testing.F) {
	for _, c := range wellKnownCases {
		f.Add(withRel(c.doc))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if href, err := ParseWellKnown(data); (href == "") == (err == nil) {
			t.Errorf("got %q with the error %v", href, err)
		}
	})
}
