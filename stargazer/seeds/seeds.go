// Package seeds reads the files of hosts that a crawl starts from, in whatever
// form an admin has them: plain names, a table or JSON.
//
// Start with seeds.go. text.go and json.go each turn one format into entries.
package seeds

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// A List is the hosts in a file, each once, in its order.
type List struct {
	Hosts        []stargazer.Host
	Sizes        map[stargazer.Host]stargazer.Count // the activity of those that the file gives a size
	Column       string                             // the column or JSON field that they came from, if any
	LeftOut      int                                // entries that are no public host name
	FirstLeftOut string                             // where the first of them is, and why
}

// hostHeadings are the columns and JSON fields that may hold a host, best
// first. The last ones often hold a title instead.
var hostHeadings = []string{
	"host", "hostname", "domain", "domainname", "fqdn", "instancedomain", "serverdomain", "baseurl", "instanceurl", "serverurl",
	"instance", "server", "url", "uri", "address", "site", "website", "link", "instancename", "servername", "name",
}

var punctuation = strings.NewReplacer(`"`, "", "'", "", "_", "", "-", "")

// hostHeading returns the heading as hostHeadings spells it, and whether it is one of them.
func hostHeading(text string) (string, bool) {
	heading := punctuation.Replace(strings.ToLower(strings.Join(strings.Fields(text), "")))
	return heading, slices.Contains(hostHeadings, heading)
}

// notesAroundJSON matches comment lines and Markdown fences. No line of JSON starts so.
var notesAroundJSON = regexp.MustCompile("(?m)^[ \t]*(#|//|```).*")

// Read reads a list of names or URLs with # comments, a table with a
// header, or JSON: a list of names or objects, an object around such a list, or
// JSON Lines.
func Read(file io.Reader, names stargazer.Names) (List, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), stargazer.MaxPeersBytes+1))
	if err != nil {
		return List{}, err
	}
	if len(content) > stargazer.MaxPeersBytes {
		return List{}, fmt.Errorf("it is larger than %d MiB", stargazer.MaxPeersBytes>>20)
	}
	if kind := http.DetectContentType(content); strings.HasSuffix(kind, "zip") {
		return List{}, errors.New("it is compressed or a spreadsheet: unpack it, or save it as CSV")
	}
	text, read := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), readText
	if bare := notesAroundJSON.ReplaceAllString(text, ""); strings.IndexAny(strings.TrimSpace(bare), "[{") == 0 {
		text, read = bare, readJSON
	}
	seeds, err := read(text, names)
	if err == nil && len(seeds.Hosts) == 0 {
		const advice = "it names no host: give one a line, or CSV or JSON with a column or field named host, domain, url or name; "
		err = errors.New(strings.TrimSuffix(advice+seeds.FirstLeftOut, "; "))
	}
	return seeds, err
}

// An entryList is the entries of a file, whatever its format.
type entryList struct {
	unit    string // what the entries' numbers count, for messages
	entries []entry
}

// An entry is a row or an object, cut down to the cells that may hold a host or a size.
type entry struct {
	number int
	cells  []cell
}

// A cell has no heading if it is a bare name.
type cell struct{ heading, text string }

func (l *entryList) add(number int, cells ...cell) {
	l.entries = append(l.entries, entry{number, cells})
}

// seeds reads the column with the best heading. It passes over one that has under
// half the hosts of another, since that holds titles or hosting providers.
func (l *entryList) seeds(names stargazer.Names) List {
	var columns []List
	most := 0
	for _, heading := range hostHeadings {
		if slices.ContainsFunc(l.entries, func(e entry) bool { return e.text(heading) != "" }) {
			column := l.column(heading, names)
			columns, most = append(columns, column), max(most, len(column.Hosts))
		}
	}
	if best := slices.IndexFunc(columns, func(c List) bool { return 2*len(c.Hosts) >= most }); best >= 0 {
		return columns[best]
	}
	return l.column("", names)
}

func (l *entryList) column(heading string, names stargazer.Names) List {
	seeds, seen := List{Column: heading, Sizes: map[stargazer.Host]stargazer.Count{}}, map[stargazer.Host]bool{}
	for _, entry := range l.entries {
		host, err := parseHost(cmp.Or(entry.text(heading), entry.text("")), names)
		switch {
		case err != nil:
			if seeds.LeftOut++; seeds.LeftOut == 1 {
				seeds.FirstLeftOut = fmt.Sprintf("%s %d is %v", l.unit, entry.number, err)
				if heading != "" {
					seeds.FirstLeftOut = "the " + heading + " of " + seeds.FirstLeftOut
				}
			}
		case !seen[host]:
			seen[host], seeds.Hosts = true, append(seeds.Hosts, host)
			if size := entry.size(); size.Known {
				seeds.Sizes[host] = size
			}
		}
	}
	return seeds
}

func (e entry) text(heading string) string {
	if at := slices.IndexFunc(e.cells, func(c cell) bool { return c.heading == heading }); at >= 0 {
		return e.cells[at].text
	}
	return ""
}

func parseHost(text string, names stargazer.Names) (stargazer.Host, error) {
	return names.ParseTyped(strings.Trim(strings.TrimSpace(text), `"' `))
}

func isHost(text string, names stargazer.Names) bool {
	_, err := parseHost(text, names)
	return err == nil
}

// Split returns the hosts that go first, and the directory that holds all others. A list of
// over queue.MostSeeds is a directory, and so is what shorter lists have beyond that number.
func Split(lists ...List) (first []stargazer.Host, directory queue.Directory) {
	directory = queue.Directory{}
	for _, list := range lists {
		for _, host := range list.Hosts {
			switch {
			case slices.Contains(first, host):
			case len(list.Hosts) <= queue.MostSeeds && len(first) < queue.MostSeeds:
				first = append(first, host)
			case !directory[host].Known || list.Sizes[host].N > directory[host].N:
				directory[host] = list.Sizes[host]
			}
		}
	}
	return first, directory
}
