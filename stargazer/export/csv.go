package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// brokenOff opens a quote and never closes it. A pipe or an HTTP/1.0 proxy
// cannot tell a stream that failed from one that ended, so the file must.
const brokenOff = "\"INCOMPLETE: this export broke off\n"

// WriteCSV streams the rows under a header. An unknown value is an empty cell.
// If the rows fail, it writes nothing when that is at once, and otherwise ends
// with a line that is not CSV.
func (t Table[Row]) WriteCSV(w io.Writer, rows iter.Seq2[Row, error]) error {
	out := csv.NewWriter(w)
	record := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		record[i] = field.Name
	}
	_ = out.Write(record) // out keeps its first error
	begun := false
	for row, err := range rows {
		if err != nil {
			if begun {
				out.Flush()
				_, _ = io.WriteString(w, brokenOff)
			}
			return fmt.Errorf("export %s: %w", t.Name, err)
		}
		begun = true
		for i, field := range t.Fields {
			record[i] = csvCell(field.Type, field.Cell(&row))
		}
		if out.Write(record) != nil {
			break
		}
	}
	if out.Flush(); out.Error() != nil {
		return fmt.Errorf("write %s: %w", t.Name, out.Error())
	}
	return nil
}

func csvCell(kind Type, cell Cell) string {
	switch {
	case !cell.Known:
		return ""
	case kind == Integer:
		return strconv.FormatInt(cell.Integer, 10)
	case kind == Boolean:
		return strconv.FormatBool(cell.Boolean)
	case kind == Datetime:
		return cell.Datetime.Format(TimeFormat)
	}
	return inert(cell.String)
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
