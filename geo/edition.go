package geo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// edition is one month's file of one kind.
type edition struct {
	kind  string // city, country or asn
	month string // YYYY-MM
}

// Our names differ from DB-IP's, so that a file which the admin put in the same
// folder is never taken for ours and removed.
var localName = regexp.MustCompile(`^downloaded-([a-z]+)-(\d{4}-\d{2})\.mmdb$`)

func (e edition) path(dir string) string {
	return filepath.Join(dir, "downloaded-"+e.kind+"-"+e.month+".mmdb")
}

func (e edition) remoteName() string { return "dbip-" + e.kind + "-lite-" + e.month + ".mmdb.gz" }

// series is the kinds of file that stand in for each other, best first. One
// file of each series is kept.
type series []string

var allSeries = []series{{"city", "country"}, {"asn"}}

// editions lists the series' files in dir, newest first.
func (s series) editions(dir string) (found []edition) {
	entries, _ := os.ReadDir(dir) // there is no folder before the first download
	for _, entry := range entries {
		if e, ok := s.parse(entry.Name()); ok {
			found = append(found, e)
		}
	}
	slices.SortStableFunc(found, func(a, b edition) int { return strings.Compare(b.month, a.month) })
	return found
}

func (s series) parse(name string) (edition, bool) {
	match := localName.FindStringSubmatch(name)
	if match == nil || !slices.Contains(s, match[1]) {
		return edition{}, false
	}
	return edition{kind: match[1], month: match[2]}, true
}

// open opens the newest file that can be read, so that a damaged one is fetched
// again and does not stop the service. The file is nil if there is none.
func (s series) open(dir string) (edition, *file) {
	for _, e := range s.editions(dir) {
		if f, err := openFile(e.path(dir)); err == nil {
			return e, f
		}
	}
	return edition{}, nil
}

// Downloaded lists the files that an Updater has left in dir. Give them to Open
// after the admin's own, which then take precedence.
func Downloaded(dir string) (paths []string) {
	for _, s := range allSeries {
		if _, f := s.open(dir); f != nil {
			paths = append(paths, f.path)
			_ = f.reader.Close()
		}
	}
	return paths
}
