package e2e

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

// startMariaDB returns the socket of an empty server that has no port and no accounts.
func startMariaDB(t *testing.T) (socket string) {
	program := need.Program(t, "mariadbd")
	dir, err := os.MkdirTemp("", "stargazer-mariadb-") // t.TempDir may be too long for a socket
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, os.RemoveAll(dir)) })
	socket = filepath.Join(dir, "db.sock")
	args := []string{
		"--no-defaults", "--datadir=" + dir, "--tmpdir=" + dir, "--socket=" + socket, "--skip-networking", "--skip-grant-tables",
		"--skip-innodb", "--default-storage-engine=MyISAM", // which starts and creates tables much faster
	}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	server := start(t, exec.Command(program, args...))
	server.until("MariaDB", func() bool { return strings.Contains(server.output(), "ready for connections") })
	return socket
}

// wordPress is a real site with one account and one post, on PHP's built-in server.
type wordPress struct {
	http.Handler
	version, robotsFile string
	robotsTags          *transcript // a line for each answer: its address and X-Robots-Tag
}

func startWordPress(t *testing.T, socket, database, siteURL, permalinks string) wordPress {
	program := need.Program(t, "php")
	core := cmp.Or(os.Getenv("STARGAZER_WORDPRESS"), "/usr/share/wordpress")
	if _, err := os.Stat(filepath.Join(core, "wp-settings.php")); err != nil {
		need.Missing(t, "WordPress's folder, named in STARGAZER_WORDPRESS")
	}
	scripts, root := t.TempDir(), t.TempDir()
	expect.NoError(t, os.CopyFS(scripts, os.DirFS("testdata/wordpress"))) // a copy, since WordPress may write there
	php := func(args ...string) *process {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = scripts, []string{"CORE=" + core, "SITE_URL=" + siteURL, "DB_SOCKET=" + socket, "DB_NAME=" + database}
		return start(t, cmd)
	}
	site := wordPress{robotsFile: filepath.Join(root, "robots.txt"), robotsTags: new(transcript)}
	site.version = php("setup.php", lab.Canary, permalinks).succeeds().stdout.String()

	server, started := php("-S", "127.0.0.1:0", "-t", root, "router.php"), regexp.MustCompile(`\(http://(\S+)\) started`)
	server.until("PHP's server", func() bool { return started.MatchString(server.output()) })
	front := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: started.FindStringSubmatch(server.output())[1]})
	front.ErrorLog = log.New(io.Discard, "", 0)
	front.ModifyResponse = func(r *http.Response) error {
		_, err := io.WriteString(site.robotsTags, r.Request.URL.RequestURI()+" "+r.Header.Get("X-Robots-Tag")+"\n")
		return err
	}
	site.Handler = front
	return site
}

// allAbout returns the answer of every public page, API route, export and form for a host.
func (s *service) allAbout(t *testing.T, host string) (all string) {
	t.Helper()
	db := storetest.SQLite.Open(t)
	for _, answer := range s.readAll(append(publicPaths(t, db, http.MethodGet, host), "/operators?host="+host), nil) {
		all += answer.text
	}
	for _, path := range publicPaths(t, db, http.MethodPost) {
		all += s.submit(path, host)
	}
	return all
}

func TestWordPressIsDescribedThenOptsOutAndIsErased(t *testing.T) {
	t.Parallel()
	const host, folder = "blog.test", "janes-journal"
	socket := startMariaDB(t)
	for _, c := range []struct{ name, home, permalinks, nodeInfo string }{
		{"at the root", "", "/%postname%/", "/wp-json/activitypub/1.0/nodeinfo/2.0"},
		{"in a folder", "/" + folder, "/%postname%/", "/wp-json/activitypub/1.0/nodeinfo/2.0"},
		{"in a folder with plain links", "/" + folder, "", "/index.php?rest_route=/activitypub/1.0/nodeinfo/2.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := startWordPress(t, socket, strings.ReplaceAll(c.name, " ", "_"), "https://"+host+c.home, c.permalinks)
			w := newWorld(t, storetest.SQLite)
			w.Handle(host, site)
			s := w.serve("--crawl", "--seed", host, "--revisit", "500ms")

			s.until("the first visit", func() bool { return len(s.logged(host)) > 0 })
			expect.Contains(t, "core's X-Robots-Tag", site.robotsTags.String(), c.home+"/.well-known/nodeinfo noindex\n", c.home+c.nodeInfo+" noindex\n")
			expect.Equal(t, "the description", s.await(host, stargazer.Up).row(), "wordpress\t"+site.version+"\t1\t\t1\tfalse")
			published := s.allAbout(t, host)
			expect.Contains(t, "what is published", published, host, site.version)
			lacks(t, "what is published and logged", published+s.log(), folder, lab.Canary)
			expect.Contains(t, "the database", w.stored(), "wordpress", site.version)
			lacks(t, "the database", w.stored(), lab.Canary)

			expect.NoError(t, os.WriteFile(site.robotsFile, []byte(stargazer.OptOutRules), 0o600))
			s.await(host, stargazer.OptedOut)
			s.showsOnlyOptOut(host)
			asked, visits := len(w.paths(host)), w.visits(host)
			traces := []string{"wordpress", site.version, folder, "activitypub/1.0"}
			s.until("the files to be cleared", func() bool {
				stored := w.stored()
				return !slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(stored, trace) })
			})
			s.until("two more visits", func() bool { return w.visits(host) >= visits+2 })
			s.stop()
			for _, path := range w.paths(host)[asked:] {
				expect.Equal(t, "a request after the opt-out", path, stargazer.RobotsPath)
			}
			lacks(t, "the database and the log", w.stored()+s.log(), folder)
			lacks(t, "the database", w.stored(), traces...)
		})
	}
}
