package export

import (
	"strings"
	"testing"
	"time"
)

func TestAFileIsNamedForItsTime(t *testing.T) {
	for want, at := range map[string]time.Time{
		"servers.csv":                        {},
		"servers-2026-12-31.csv":             time.Date(2026, 12, 31, 23, 59, 59, 999e6, time.UTC),
		"servers-2026-12-31T000000Z.csv":     time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC),
		"servers-2026-12-31T140405Z.csv":     time.Date(2026, 12, 31, 15, 4, 5, 0, time.FixedZone("", 3600)),
		"servers-2026-12-31T150405_025Z.csv": time.Date(2026, 12, 31, 15, 4, 5, 25e6, time.UTC),
	} {
		name := File{Servers, CSV, Edition{At: at}}.Name()
		stem, read, ok := SplitName(strings.TrimSuffix(name, ".csv"))
		if name != want || stem != "servers" || !read.Equal(at) || !ok {
			t.Errorf("%s is named %s, which is read as %q at %s", want, name, stem, read)
		}
	}
	for _, name := range []string{"servers-", "servers-2026-02-30", "servers-1969-12-31", "servers-0001-01-01T000000Z", "servers-2026-12-31T150405_0001Z", "servers-2026-12-31T15:04:05Z"} {
		if _, at, ok := SplitName(name); ok {
			t.Errorf("%s is read as %s", name, at)
		}
	}
}

func FuzzSplitName(f *testing.F) {
	f.Add("totals-2026-12-31")
	f.Add("totals-2026-12-31T150405_5Z")
	f.Fuzz(func(t *testing.T, name string) {
		if stem, at, ok := SplitName(name); ok && (Edition{At: at}).dated(stem) != name {
			t.Errorf("%q is read as %q at %s", name, stem, at)
		}
	})
}
