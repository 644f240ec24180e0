package nodeinfo

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func FuzzMendKeepsJSONValid(f *testing.F) {
	f.Add([]byte(`{"a":["\\","\"]"]}`))
	f.Add([]byte(strings.Repeat("[", maxDepth) + `[1],{"a":[]},2` + strings.Repeat("]", maxDepth)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if repaired, _ := io.ReadAll(newRepairer(bytes.NewReader(data))); json.Valid(data) && !json.Valid(repaired) || len(repaired) > len(data) {
			t.Errorf("%q became %q", data, repaired)
		}
	})
}
