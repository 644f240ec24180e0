package nodeinfo

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzMendKeepsJSONValid(f *testing.F) {
	f.Add([]byte(`{"a":["\\","\"]"]}`))
	f.Add([]byte(strings.Repeat("[", maxDepth) + `[1],{"a":[]},2` + strings.Repeat("]", maxDepth)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if mended := mend(data); json.Valid(data) && !json.Valid(mended) || len(mended) > len(data) {
			t.Errorf("%q became %q", data, mended)
		}
	})
}
