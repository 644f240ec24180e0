package export

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// BrokenOff is what to append when Write fails. A pipe or an HTTP/1.0 proxy
// cannot tell a stream that failed from one that ended, so the file must. Its
// quote is never closed, which is neither CSV, JSON nor a Parquet footer.
const BrokenOff = "\n\"INCOMPLETE: this export broke off\n"

// Format is a kind of file. Its name is its extension.
type Format struct {
	Name, Title, MediaType string
	open                   func(io.Writer, File) encoder
}

type encoder interface {
	add([]cell) error
	finish() error
}

// The formats.
var (
	CSV     = Format{"csv", "CSV", "text/csv", openCSV}
	JSONL   = Format{"jsonl", "JSON Lines", "application/x-ndjson", openJSONL}
	Parquet = Format{"parquet", "Parquet", "application/vnd.apache.parquet", openParquet}
	Formats = []Format{CSV, JSONL, Parquet}
)

// FormatNamed looks a format up.
func FormatNamed(name string) (Format, bool) {
	if i := slices.IndexFunc(Formats, func(f Format) bool { return f.Name == name }); i >= 0 {
		return Formats[i], true
	}
	return Format{}, false
}

// File is one table in one format.
type File struct {
	Table  Table
	Format Format
	Edition
}

// Write streams the file. Its bytes depend on nothing but the File and the rows.
func (f File) Write(ctx context.Context, w io.Writer, source Source) error {
	out := f.Format.open(w, f)
	for cells, err := range f.Table.rows(ctx, source, f.At) {
		if err != nil {
			return fmt.Errorf("export %s: %w", f.Name(), err)
		}
		if err := out.add(cells); err != nil {
			return fmt.Errorf("write %s: %w", f.Name(), err)
		}
	}
	if err := out.finish(); err != nil {
		return fmt.Errorf("write %s: %w", f.Name(), err)
	}
	return nil
}

// State returns bytes that change whenever the file may have, without writing it.
func (f File) State(ctx context.Context, source Source) ([]byte, error) {
	revision, err := source.Revision(ctx)
	var more any
	if err == nil && f.Table.state != nil {
		more, err = f.Table.state(ctx, source, f.At)
	}
	return fmt.Appendln(nil, f.Name(), f.Edition, revision, more), err
}

// Edition is what the files of one data package have in common.
type Edition struct {
	At        time.Time // zero for the present
	License   string    // the admin's, if one is given
	Simulated bool
	Exchange  bool // whether our own server's exchange is among the tables
}

// AsOf makes the present of a time that is yet to come, as the API does.
func (e Edition) AsOf(now time.Time) Edition {
	e.At = stargazer.PastOrPresent(e.At, now)
	return e
}

// AtText is the shortest way to ask for the edition's time; empty for the present.
func (e Edition) AtText() string {
	switch at := e.At.UTC(); {
	case at.IsZero():
		return ""
	case at.Add(time.Millisecond).Day() != at.Day():
		return at.Format(time.DateOnly)
	default:
		return at.Format(time.RFC3339Nano)
	}
}

// Query is what an address needs to ask for the edition.
func (e Edition) Query() string {
	if e.At.IsZero() {
		return ""
	}
	return "?at=" + e.AtText()
}

// Attribution is the credit that a source's licence asks for.
type Attribution struct {
	Text       string `json:"text"`
	URL        string `json:"url"`
	License    string `json:"license"`
	LicenseURL string `json:"license_url"`
}

// DBIP is the source of locations.
var DBIP = Attribution{"IP geolocation by DB-IP", "https://db-ip.com", "CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"}

// Credit is the attribution as one line.
func (a Attribution) Credit() string {
	return fmt.Sprintf("%s (%s), under %s (%s)", a.Text, a.URL, a.License, a.LicenseURL)
}
