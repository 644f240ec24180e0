package nodeinfo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
)

// heapAtEnd notes the live heap when it is read.
type heapAtEnd struct{ bytes *int64 }

func (h heapAtEnd) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	*h.bytes = int64(stats.HeapAlloc)
	return 0, io.EOF
}

func TestALargeDocumentIsNotHeldWhileItArrives(t *testing.T) {
	for name, parts := range map[string][3]string{
		"a long title":     {`"instance":{"name":"`, `a \u00e9\"`, `"}`},
		"a long key":       {`"`, `k`, `":1`},
		"a long number":    {`"usage":{"localPosts":1`, `1`, `}`},
		"white space":      {`"a":`, " \n", `1`},
		"many fields":      {`"metadata":{`, `"a":[1],`, `"b":1}`},
		"a field of lists": {`"openRegistrations":[`, `[],`, `1]`},
		"many protocols":   {`"protocols":[`, `"` + strings.Repeat("p", 8000) + `",`, `1]`},
		"many links":       {`"links":[`, `{"href":"` + strings.Repeat("p", 8000) + `"},`, `1]`},
	} {
		head := "{" + parts[0] + strings.Repeat(parts[1], 1<<20/len(parts[1]))
		var before, during int64
		_, _ = heapAtEnd{&before}.Read(nil)
		server, err := Read(io.MultiReader(strings.NewReader(head), heapAtEnd{&during}, strings.NewReader(parts[2]+`,"metadata":{"private":true}}`)))
		runtime.KeepAlive(head)
		if err != nil || !server.Private || len(server.Title) > maxTextBytes || during-before > 128<<10 {
			t.Errorf("%s: %v, private %t, title of %d bytes, %d bytes held", name, err, server.Private, len(server.Title), during-before)
		}
	}
}

func TestLongTextIsNotCutInsideAnAddress(t *testing.T) {
	server, err := Parse([]byte(`{"software":{"name":"x"},"instance":{"name":"Stars` + strings.Repeat(" ", maxTextBytes-10) + `ann@a.test"}}`))
	if err != nil || server.Title != "Stars" {
		t.Errorf("%.20q, %v", server.Title, err)
	}
}

func FuzzStreamAgreesWithJSONOnWhatIsValid(f *testing.F) {
	for _, seed := range []string{``, `1`, `{} {}`, `{"links":[{"rel":1},]}`, `{"protocols":{"inbound":[{}]}}`, `{"usage":{"users":`, `{"a" 1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		repaired, _ := io.ReadAll(newRepairer(bytes.NewReader(data)))
		if _, err := Parse(data); errors.Is(err, ErrNotJSON) == json.Valid(repaired) {
			t.Errorf("%q gives %v", data, err)
		}
	})
}
