package export

import (
	"strings"
	"time"
)

// PackageStem is the name of the data package, without a date or an extension.
const PackageStem = "datapackage"

// A name holds no colon, which some file systems refuse, and no dot before its extension.
var (
	intoName      = strings.NewReplacer(":", "", ".", "_")
	layoutsInName = []string{time.DateOnly, "2006-01-02T150405.999Z"}
)

// Name is the file's name, under which it is also served beside the data package.
func (f File) Name() string { return f.dated(f.Table.Name) + "." + f.Format.Name }

// PackageName is the name of the edition's data package.
func (e Edition) PackageName() string { return e.dated(PackageStem) + ".json" }

// dated adds the time of a past edition: servers-2026-12-31, or servers-2026-12-31T150405Z.
func (e Edition) dated(stem string) string {
	if e.At.IsZero() {
		return stem
	}
	return stem + "-" + intoName.Replace(e.AtText())
}

// SplitName takes a name without its extension apart. The time is zero for the
// present. It reports false unless the time is written just as Name would write it.
func SplitName(name string) (stem string, at time.Time, ok bool) {
	stem, text, isDated := strings.Cut(name, "-")
	if !isDated {
		return stem, time.Time{}, true
	}
	for _, layout := range layoutsInName {
		at, err := time.Parse(layout, strings.ReplaceAll(text, "_", "."))
		if layout == time.DateOnly {
			at = at.AddDate(0, 0, 1).Add(-time.Millisecond)
		}
		if at = at.Truncate(time.Millisecond); err == nil && at.Unix() >= 0 && (Edition{At: at}).dated(stem) == name {
			return stem, at, true
		}
	}
	return "", time.Time{}, false
}
