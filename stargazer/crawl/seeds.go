package crawl

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
)

// Seeds are the hosts in a file, each once, in its order.
type Seeds struct {
	Hosts        []stargazer.Host
	LeftOut      int    // entries that are no public host name
	FirstLeftOut string // where the first of them is, and why

	names stargazer.Names
	seen  map[stargazer.Host]bool
}

// ReadSeeds reads a list of names or URLs with # comments, a saved peer list,
// or a table with a column named host, such as the CSV export.
func ReadSeeds(file io.Reader, names stargazer.Names) (Seeds, error) {
	s := Seeds{names: names, seen: map[stargazer.Host]bool{}}
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), stargazer.MaxPeersBytes+1))
	if err != nil {
		return s, err
	}
	if len(content) > stargazer.MaxPeersBytes {
		return s, fmt.Errorf("it is larger than %d MiB", stargazer.MaxPeersBytes>>20)
	}
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) {
		err = s.readPeerList(content)
	} else {
		err = s.readText(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)))
	}
	if err == nil && len(s.Hosts) == 0 {
		err = errors.New(strings.TrimSuffix("it names no host: give one a line, a peer list, or a CSV file with a host column; "+s.FirstLeftOut, "; "))
	}
	return s, err
}

func (s *Seeds) add(text, unit string, number int) {
	host, err := s.names.ParseTyped(strings.Trim(text, `"' `))
	switch {
	case err != nil:
		if s.LeftOut++; s.LeftOut == 1 {
			s.FirstLeftOut = fmt.Sprintf("%s %d is %v", unit, number, err)
		}
	case !s.seen[host]:
		s.seen[host], s.Hosts = true, append(s.Hosts, host)
	}
}

func (s *Seeds) readPeerList(content []byte) error {
	entry := 0
	for name, err := range nodeinfo.Peers(bytes.NewReader(content)) {
		if err != nil {
			return fmt.Errorf("the peer list breaks off after entry %d: %w", entry, err)
		}
		entry++
		s.add(name, "entry", entry)
	}
	return nil
}

const separators = ",;\t|"

func (s *Seeds) readText(text string) error {
	line, rest := 0, text
	for full := range strings.Lines(text) {
		line, rest = line+1, rest[len(full):]
		if len(s.Hosts) == 0 { // above the header there may be a title
			if separator, column := hostColumn(full); column >= 0 {
				s.LeftOut, s.FirstLeftOut = 0, ""
				return s.readTable(rest, separator, column, line)
			}
		}
		entry, _, _ := strings.Cut(full, "#")
		words := strings.Fields(strings.Map(func(r rune) rune {
			if strings.ContainsRune(separators, r) {
				return ' '
			}
			return r
		}, entry))
		// What follows a name is a remark, unless it is all names too.
		if len(words) > 1 && slices.ContainsFunc(words, s.isNoName) {
			words = words[:1]
		}
		for _, word := range words {
			s.add(word, "line", line)
		}
	}
	return nil
}

func (s *Seeds) isNoName(word string) bool {
	_, err := s.names.Parse(strings.Trim(word, `"'`))
	return err != nil
}

func isHostHeading(cell string) bool {
	return strings.EqualFold(strings.Trim(strings.TrimSpace(cell), `"'`), "host")
}

// hostColumn returns a header's separator and its host column, or -1.
func hostColumn(line string) (separator rune, column int) {
	if !strings.HasPrefix(strings.TrimSpace(line), "#") {
		for _, separator := range separators {
			if column := slices.IndexFunc(strings.Split(line, string(separator)), isHostHeading); column >= 0 {
				return separator, column
			}
		}
	}
	return 0, -1
}

func (s *Seeds) readTable(rows string, separator rune, column, linesAbove int) error {
	table := csv.NewReader(strings.NewReader(rows))
	table.Comma, table.Comment, table.FieldsPerRecord, table.ReuseRecord = separator, '#', -1, true
	table.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if broken, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("line %d: %w", linesAbove+broken.StartLine, broken.Err)
		}
		line, _ := table.FieldPos(0)
		if column < len(cells) && strings.TrimSpace(cells[column]) != "" && !isHostHeading(cells[column]) {
			s.add(cells[column], "line", linesAbove+line)
		}
	}
}
