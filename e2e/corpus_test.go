package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

// A sample is a real document on a host of its own.
type sample struct {
	file, host string
	site       http.Handler
	status     stargazer.Status
	row        string
}

func (s server) row() string {
	var open string
	if s.OpenRegistrations != nil {
		open = strconv.FormatBool(*s.OpenRegistrations)
	}
	return strings.Join([]string{s.Software, s.Version, string(s.Accounts), string(s.MonthlyActive), string(s.Posts), open}, "\t")
}

// serving puts a document in front of a site.
func serving(at, text string, rest http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == at {
			_, _ = io.WriteString(w, text)
		} else {
			rest.ServeHTTP(w, r)
		}
	})
}

// plain stands behind the samples that describe nothing themselves. Its counts,
// like those that the five diaspora examples share, are too low to make one
// host the alias of another.
var plain = lab.Site{Software: "plain", Version: "1.0", Accounts: stargazer.CountOf(3)}

const plainRow = "plain\t1.0\t3\t\t\t"

// linking serves a well-known document with its links turned to the host. Only
// its last NodeInfo link, which has the highest schema, leads anywhere.
func linking(t *testing.T, host, text string) http.Handler {
	links := regexp.MustCompile(`"href": ?"([^"]+/nodeinfo[^"]*)"`).FindAllStringSubmatch(text, -1)
	highest, err := url.Parse(links[len(links)-1][1])
	expect.NoError(t, err)
	nodeInfo := `{"version": "2.0", "software": {"name": "plain", "version": "1.0"}, "usage": {"users": {"total": 3}}}`
	return serving(stargazer.WellKnownPath, strings.ReplaceAll(text, highest.Host, host), serving(highest.Path, nodeInfo, http.NotFoundHandler()))
}

func readCorpus(t *testing.T) (samples []sample) {
	dir := filepath.Join(need.Samples(t), "corpus")
	read := func(file string) string {
		content, err := os.ReadFile(filepath.Join(dir, file))
		expect.NoError(t, err)
		return string(content)
	}
	rows := map[string]string{}
	for _, line := range strings.Split(strings.Trim(read("expected.tsv"), "\n"), "\n")[1:] {
		file, row, _ := strings.Cut(line, "\t")
		rows[file] = row
	}
	files, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	expect.NoError(t, err)
	canaries := 0
	for i, file := range files {
		folder := filepath.Base(filepath.Dir(file))
		s := sample{file: path.Join(folder, filepath.Base(file)), host: fmt.Sprintf("sample%02d.test", i), status: stargazer.Up}
		text := read(s.file)
		canaries += strings.Count(text, lab.Canary)
		s.row = rows[s.file]
		delete(rows, s.file)
		switch folder {
		case "nodeinfo":
			s.site = serving(lab.NodeInfoPath, text, plain)
		case "instance-v1":
			s.site = serving(stargazer.InstanceV1Path, text, http.NotFoundHandler())
		case "instance-v2":
			s.site = serving(stargazer.InstanceV2Path, text, http.NotFoundHandler())
		case "robots":
			s.site, s.row = serving(stargazer.RobotsPath, text, plain), plainRow
		case "wellknown":
			s.site, s.row = linking(t, s.host, text), plainRow
		default:
			t.Fatalf("%s is of an unknown kind", s.file)
		}
		// The first says that it is private; the second bars all crawlers.
		if strings.HasPrefix(s.file, "nodeinfo/akkoma-3.5.0") || strings.HasPrefix(s.file, "robots/unfathomably") {
			s.status = stargazer.OptedOut
		}
		samples = append(samples, s)
	}
	if len(rows) > 0 || canaries == 0 {
		t.Fatalf("the corpus has %d canaries, and no file for these rows: %q", canaries, rows)
	}
	return samples
}

// keptOf cuts the version in a row of software, version, accounts and more to what is kept at that size.
func keptOf(row string) string {
	cells := strings.Split(row, "\t")
	if accounts, _ := strconv.Atoi(cells[2]); accounts < stargazer.SmallBelow {
		cells[1] = stargazer.Server{Description: stargazer.Description{Version: cells[1]}}.Kept().Version
	}
	return strings.Join(cells, "\t")
}

func TestRealDocumentsGiveTheirRowsAndNoPersonalDetail(t *testing.T) {
	t.Parallel()
	samples := readCorpus(t)
	onEachEngine(t, func(t *testing.T, w *world) {
		var seeds strings.Builder
		for _, sample := range samples {
			w.Handle(sample.host, sample.site)
			fmt.Fprintln(&seeds, sample.host)
		}
		s := w.serve("--crawl", "--seeds", w.file("seeds.txt", []byte(seeds.String())))
		for _, sample := range samples {
			got := s.await(sample.host, sample.status)
			if sample.status == stargazer.OptedOut {
				s.showsOnlyOptOut(sample.host)
			} else {
				expect.Equal(t, sample.file, got.row(), keptOf(sample.row))
			}
			lacks(t, "the answer for "+sample.file, s.page("/api/v1/servers/"+sample.host), lab.Canary)
		}
		lacks(t, "what is published", s.published(), lab.Canary)
		s.kill() // so that SQLite's log is left to be read too
		stored := w.stored()
		expect.Contains(t, "the database", stored, "wildebeest")
		lacks(t, "the database", stored, lab.Canary, "ga9eb94e8") // the private server's version
		lacks(t, "the log", s.output(), lab.Canary)
	})
}
