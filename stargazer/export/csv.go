package export

import (
	"io"
	"regexp"
	"strings"
)

// openCSV writes RFC 4180 with a header and bare line feeds. An unknown value
// is an empty cell.
func openCSV(w io.Writer, file File) encoder {
	fields := file.Table.Fields
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return &lines{w, []byte(strings.Join(names, ",") + "\n"), func(line []byte, cells []cell) []byte {
		for i, c := range cells {
			if i > 0 {
				line = append(line, ',')
			}
			if kind := fields[i].Type; kind == String {
				line = append(line, quoted(inert(c.text))...)
			} else if c.known {
				line = appendPlain(line, kind, c)
			}
		}
		return append(line, '\n')
	}}
}

func quoted(text string) string {
	if !strings.ContainsAny(text, ",\"\r\n") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

const formulaSigns = "=+@＝＋＠－-"

// In much of the world a spreadsheet starts a new cell at a semicolon too.
var formula = regexp.MustCompile(`(^|[;\t\r\n])([ "\pZ]*[` + formulaSigns + `])`)

// inert puts an apostrophe before whatever a spreadsheet would run.
func inert(text string) string {
	if !strings.ContainsAny(text, formulaSigns) {
		return text
	}
	return formula.ReplaceAllString(text, "$1'$2")
}
