package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

const giteaConfig = `RUN_USER = %s
WORK_PATH = %s
[server]
PROTOCOL = http+unix
HTTP_ADDR = %s
ROOT_URL = https://%s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[federation]
ENABLED = true
[cron.update_checker]
ENABLED = false
`

// gitea is a real server with one account, on a Unix socket.
type gitea struct {
	http.Handler
	version, robotsFile string
}

func startGitea(t *testing.T, host string) gitea {
	program := need.Program(t, "gitea")
	need.Program(t, "git")
	// Not t.TempDir: another user cannot enter it, and it may be too long for a socket.
	dir, err := os.MkdirTemp("", "stargazer-gitea-")
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, os.RemoveAll(dir)) })
	owner, credential := unprivileged(t)
	config, socket, public := filepath.Join(dir, "app.ini"), filepath.Join(dir, "http.sock"), filepath.Join(dir, "custom", "public")
	expect.NoError(t, os.MkdirAll(public, 0o755))
	expect.NoError(t, os.WriteFile(config, fmt.Appendf(nil, giteaConfig, owner, dir, socket, host), 0o600))
	if credential != nil {
		for _, path := range []string{dir, config, filepath.Dir(public), public} {
			expect.NoError(t, os.Chown(path, int(credential.Uid), int(credential.Gid)))
		}
	}
	run := func(args ...string) *process {
		cmd := exec.Command(program, append([]string{"--config", config}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: credential}
		cmd.Env = []string{"USER=" + owner, "HOME=" + dir, "GITEA_WORK_DIR=" + dir, "PATH=" + os.Getenv("PATH")}
		return start(t, cmd)
	}
	version := regexp.MustCompile(`\d+\.\d+\.\S+`).FindString(run("--version").succeeds().output())
	run("migrate").succeeds()
	run("admin", "user", "create", "--username", lab.Canary, "--email", lab.Canary+"@"+host, "--random-password").succeeds()
	run("web").until("Gitea's socket", func() bool { _, err := os.Stat(socket); return err == nil })

	front := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: host})
	front.ErrorLog = log.New(io.Discard, "", 0)
	front.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	return gitea{front, version, filepath.Join(public, "robots.txt")}
}

// unprivileged returns who may run Gitea, which refuses root.
func unprivileged(t *testing.T) (name string, switchTo *syscall.Credential) {
	if os.Geteuid() != 0 {
		current, err := user.Current()
		expect.NoError(t, err)
		return current.Username, nil
	}
	nobody, err := user.Lookup("nobody")
	expect.NoError(t, err)
	id, err := strconv.ParseUint(nobody.Uid, 10, 32)
	expect.NoError(t, err)
	return nobody.Username, &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
}

func TestGiteaIsDescribedThenOptsOutAndIsErased(t *testing.T) {
	t.Parallel()
	const host = "forge.test"
	forge := startGitea(t, host)
	w := newWorld(t, storetest.SQLite)
	w.Handle(host, forge)
	s := w.serve("--crawl", "--seed", host, "--revisit", "500ms")

	// Gitea leaves out the counts that are zero.
	expect.Equal(t, "the description", s.await(host, stargazer.Up).row(), "gitea\t"+forge.version+"\t1\t\t\ttrue")
	traces := []string{"gitea", forge.version, "/api/v1/nodeinfo"}
	expect.Contains(t, "the database", w.stored(), traces...)
	lacks(t, "the database", w.stored(), lab.Canary)

	expect.NoError(t, os.WriteFile(forge.robotsFile, []byte(stargazer.OptOutRules), 0o644))
	s.await(host, stargazer.OptedOut)
	s.showsOnlyOptOut(host)
	asked, visits := len(w.paths(host)), w.visits(host)
	s.until("the files to be cleared", func() bool {
		stored := w.stored()
		return !slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(stored, trace) })
	})
	s.until("two more visits", func() bool { return w.visits(host) >= visits+2 })
	s.stop()
	for _, path := range w.paths(host)[asked:] {
		expect.Equal(t, "a request after the opt-out", path, stargazer.RobotsPath)
	}
	lacks(t, "the database", w.stored(), traces...)
}
