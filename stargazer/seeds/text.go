package seeds

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"example.org/stargazer/stargazer"
)

const separators = ",;\t|"

func readText(text string, names stargazer.Names) (List, error) {
	h := findHeader(text, names)
	if len(h.headings) < 2 {
		return h.readLines(text[h.end:], names), nil
	}
	return h.readTable(text[h.end:], names)
}

// A header is the line that names a table's columns. It is zero if there is none.
type header struct {
	line, end int // its number, and the offset after it
	separator rune
	headings  []string // as hostHeading spells them
}

// findHeader returns the last header above the first host, since a title above
// the table may look like a header too.
func findHeader(text string, names stargazer.Names) (last header) {
	number, end := 0, 0
	for line := range strings.Lines(text) {
		number, end = number+1, end+len(line)
		if last.findsHost(line, names) {
			break
		}
		if found, ok := parseHeader(line); ok && !slices.Equal(found.headings, last.headings) {
			last = found
			last.line, last.end = number, end
		}
	}
	return last
}

func (h header) findsHost(line string, names stargazer.Names) bool {
	if len(h.headings) < 2 {
		return slices.ContainsFunc(lineNames(line, names), func(word string) bool { return isHost(word, names) })
	}
	return slices.ContainsFunc(h.hostCells(splitRow(line, h.separator)), func(cell cell) bool { return isHost(cell.text, names) })
}

func parseHeader(line string) (header, bool) {
	for _, separator := range separators {
		cells := splitRow(line, separator)
		// A lone # heads a column of row numbers. Any other starts a comment.
		if first := strings.TrimSpace(cells[0]); first != "#" && strings.HasPrefix(first, "#") {
			continue
		}
		found := false
		for i, cell := range cells {
			heading, ofHosts := hostHeading(cell)
			cells[i], found = heading, found || ofHosts
		}
		if found {
			return header{separator: separator, headings: cells}, true
		}
	}
	return header{}, false
}

func splitRow(line string, separator rune) []string {
	if strings.Contains(line, `"`) {
		if cells, err := newTable(line, separator).Read(); err == nil {
			return cells
		}
	}
	return strings.Split(line, string(separator))
}

func newTable(text string, separator rune) *csv.Reader {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace = separator, -1, separator != '\t'
	return table
}

func (h header) hostCells(row []string) (cells []cell) {
	for i, text := range row[:min(len(row), len(h.headings))] {
		if slices.Contains(hostHeadings, h.headings[i]) {
			cells = append(cells, cell{h.headings[i], strings.TrimSpace(text)})
		}
	}
	return cells
}

func (h header) readTable(rows string, names stargazer.Names) (List, error) {
	list, table := entryList{unit: "line"}, newTable(rows, h.separator)
	sizes := make([]string, len(h.headings))
	for i, heading := range h.headings {
		sizes[i] = sizeHeading(heading)
	}
	if first := h.headings[0]; first != "name" && first != "title" { // a title may start with a hashtag
		table.Comment = '#'
	}
	lines := strings.Split(rows, "\n")
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return list.seeds(names), nil
		}
		var line int
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			// A table that quotes nothing may have quotes in its titles.
			line, row = broken.StartLine, strings.Split(lines[broken.StartLine-1], string(h.separator))
			if broken.Line != line || len(row) != len(h.headings) {
				return List{}, fmt.Errorf("line %d: %w", h.line+line, broken.Err)
			}
		} else {
			line, _ = table.FieldPos(0)
		}
		cells := h.hostCells(row)
		repeatsHeader := len(cells) > 0 && !slices.ContainsFunc(cells, func(cell cell) bool {
			heading, _ := hostHeading(cell.text)
			return heading != cell.heading
		})
		if !repeatsHeader && strings.TrimSpace(strings.Join(row, "")) != "" {
			for i, text := range row[:min(len(row), len(sizes))] {
				if sizes[i] != "" {
					cells = append(cells, cell{sizes[i], text})
				}
			}
			list.add(h.line+line, cells...)
		}
	}
}

func (h header) readLines(text string, names stargazer.Names) List {
	list, number := entryList{unit: "line"}, h.line
	for line := range strings.Lines(text) {
		number++
		for _, name := range lineNames(line, names) {
			list.add(number, cell{text: name})
		}
	}
	return list.seeds(names)
}

// lineNames returns the words of a line that are meant as names. What follows
// the first is a remark, unless it is all names too.
func lineNames(line string, names stargazer.Names) []string {
	line, _, _ = strings.Cut(line, "#")
	words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
	if len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
		_, err := names.Parse(strings.Trim(word, `"'`))
		return err != nil
	}) {
		return words[:1]
	}
	return words
}
