package nodeinfo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func collect(r io.Reader) (names []string, _ error) {
	for name, err := range Peers(r) {
		if err != nil {
			return names, err
		}
		names = append(names, name)
	}
	return names, nil
}

var peerCases = []struct {
	name, list, want string
	err              error
}{
	{"plain", `["a.test", "b\u002etest"]`, "a.test b.test", nil},
	{"empty", `[]`, "", nil},
	{"byte order mark", "\ufeff\n\n[\"a.test\"]", "a.test", nil},
	{"odd entries", `["a.test",null,7,{"x":"c.test"},["d.test"],"","` + strings.Repeat("x", maxPeerBytes) + `","b.test"]`, "a.test b.test", nil},
	{"cut in a name", `["a.test","b.te`, "a.test", ErrNotJSON},
	{"cut after a name", `["a.test"`, "a.test", ErrNotJSON},
	{"wrong bracket", `["a.test"}`, "a.test", ErrNotJSON},
	{"an API's error", `{"error":"a.test"}`, "", ErrWrongDocument},
	{"a huge number", `1e999`, "", ErrWrongDocument},
	{"a web page", `<html>`, "", ErrNotJSON},
	{"nothing", ``, "", ErrNotJSON},
}

func TestPeers(t *testing.T) {
	for _, c := range peerCases {
		got, err := collect(iotest.OneByteReader(strings.NewReader(c.list)))
		if strings.Join(got, " ") != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v; want %q, %v", c.name, got, err, c.want, c.err)
		}
	}
}

func TestPeersArriveBeforeTheReaderFails(t *testing.T) {
	broken := errors.New("broken")
	list := func() io.Reader {
		return io.MultiReader(strings.NewReader(`["a.test","b.test",`), iotest.ErrReader(broken))
	}
	if got, err := collect(list()); len(got) != 2 || !errors.Is(err, broken) {
		t.Errorf("got %q, %v", got, err)
	}
	for name, err := range Peers(list()) {
		if name != "a.test" || err != nil {
			t.Errorf("first came %q, %v", name, err)
		}
		break
	}
}

func FuzzPeersAgreeWithJSON(f *testing.F) {
	for _, c := range peerCases {
		f.Add([]byte(c.list))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := collect(bytes.NewReader(data))
		var want []string
		if json.Unmarshal(data, &want) != nil || want == nil || len(data) > maxPeerBytes {
			return
		}
		// White space inside a name, which no host has, is not kept as written.
		words := func(names []string) []string { return strings.Fields(strings.Join(names, " ")) }
		if err != nil || !slices.Equal(words(got), words(want)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
