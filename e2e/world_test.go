package e2e

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

const publicURL = "https://observatory.test"

// A world is a lab, a database and a home folder, for any number of processes.
type world struct {
	*lab.Lab
	t           testing.TB
	home        string // also the working, cache and temporary folder
	data        string
	databaseURL string   // empty for SQLite
	env         []string // the whole environment of each process
}

func newWorld(t testing.TB, engine storetest.Engine) *world {
	t.Helper()
	w := &world{t: t, databaseURL: engine.Config(t).URL, home: t.TempDir(), data: filepath.Join(t.TempDir(), "data")}
	var err error
	w.Lab, err = lab.Start(stargazer.SystemClock{})
	expect.NoError(t, err)
	t.Cleanup(func() { _ = w.Close() })
	w.env = []string{
		"HOME=" + w.home, "XDG_CACHE_HOME=" + filepath.Join(w.home, "cache"), "TMPDIR=" + w.home,
		"SSL_CERT_FILE=" + w.file("ca.pem", w.CAPEM()),
		"STARGAZER_DATA=" + w.data, "STARGAZER_DATABASE_URL=" + w.databaseURL,
	}
	return w
}

// onEachEngine runs a test on both engines in parallel, once its caller has returned.
func onEachEngine(t *testing.T, test func(*testing.T, *world)) {
	for _, engine := range storetest.Engines {
		t.Run(engine.Name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, engine))
		})
	}
}

// file writes a file outside the home and data folders, and returns its path.
func (w *world) file(name string, content []byte) string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), name)
	expect.NoError(w.t, os.WriteFile(path, content, 0o600))
	return path
}

// run starts the program with just these arguments.
func (w *world) run(args ...string) *process {
	w.t.Helper()
	binary, err := build()
	expect.NoError(w.t, err)
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = w.home, w.env
	return start(w.t, cmd)
}

// serveArgs confine serve to the lab. The given flags override them. A server
// is visited once, unless they shorten --revisit. The exchange is published, so
// that a test can read every answer from the public side.
func (w *world) serveArgs(flags ...string) []string {
	return append([]string{
		"serve", "--listen", "127.0.0.1:0", "--public-url", publicURL, "--pace", "20ms", "--revisit", "1h", "--publish-exchange",
		"--lab", w.Network().String(), "--lab-port", fmt.Sprint(w.Port()), "--resolver", w.Resolver().String(),
	}, flags...)
}

// serve starts the service and waits until it listens.
func (w *world) serve(flags ...string) *service {
	w.t.Helper()
	s := &service{process: w.run(w.serveArgs(flags...)...)}
	s.url = s.urlOf("public")
	return s
}

// paths returns what a host was asked for, oldest first.
func (w *world) paths(host string) (paths []string) {
	for _, request := range w.Requests() {
		if request.Host == host {
			paths = append(paths, request.Path)
		}
	}
	return paths
}

// visits counts a host's visits by its own log.
func (w *world) visits(host string) int {
	return len(slices.DeleteFunc(w.paths(host), func(path string) bool { return path != stargazer.RobotsPath }))
}

// stored returns every byte in the data and home folders and, on PostgreSQL,
// every row as text.
func (w *world) stored() string {
	w.t.Helper()
	expect.NoError(w.t, os.MkdirAll(w.data, 0o700))
	var all strings.Builder
	for _, dir := range []string{w.data, w.home} {
		expect.NoError(w.t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := os.ReadFile(path)
			all.Write(content)
			return err
		}))
	}
	if w.databaseURL == "" {
		return all.String()
	}
	db, err := sql.Open("pgx", w.databaseURL)
	expect.NoError(w.t, err)
	defer db.Close()
	var rows string
	expect.NoError(w.t, db.QueryRow("SELECT CAST(schema_to_xml('public', false, false, '') AS text)").Scan(&rows))
	return all.String() + rows
}

// largeSite is large enough for its title and city to be kept, and too plain
// to be taken for a copy of another.
func largeSite(title string, peers ...string) lab.Site {
	return lab.Site{
		Software: "mastodon", Version: "4.4.3", Title: title, InstanceAPI: true, Peers: peers,
		Accounts: stargazer.CountOf(500), MonthlyActive: stargazer.CountOf(80), Posts: stargazer.CountOf(900),
	}
}
