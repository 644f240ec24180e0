// Package storetest gives tests real, throwaway databases.
package storetest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.org/stargazer/internal/need"
)

// startTimeout is generous because tests run side by side on small machines.
const startTimeout = 2 * time.Minute

// shared is the cluster behind PostgresURL.
var shared struct {
	sync.Mutex
	inMain    bool
	cluster   *Cluster
	databases int
}

// Main runs the tests and then removes the shared cluster. A package that uses
// PostgresURL calls it from TestMain, and need not call os.Exit.
func Main(m *testing.M) {
	shared.inMain = true
	m.Run()
	if shared.cluster != nil {
		shared.cluster.remove()
	}
}

// PostgresURL returns the URL of a new, empty database.
func PostgresURL(t testing.TB) string {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if !shared.inMain {
		t.Fatal("call storetest.Main from TestMain, or the cluster's files are left behind")
	}
	if shared.cluster == nil {
		shared.cluster = newCluster(t, "")
	}
	shared.databases++
	cluster, name := shared.cluster, fmt.Sprint("test", shared.databases)
	if err := cluster.exec("CREATE DATABASE " + name); err != nil {
		t.Fatalf("create a database: %v", err)
	}
	t.Cleanup(func() {
		if err := cluster.exec("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("drop a database: %v", err)
		}
	})
	return cluster.url(name)
}

// Cluster is a PostgreSQL server that listens only on a Unix socket in its own
// folder.
type Cluster struct {
	URL string // of an empty database; the same after Stop and Start

	t      testing.TB
	bin    string
	dir    string
	server *exec.Cmd
	exited chan struct{}
}

// StartCluster starts a cluster that the test may stop and start. It is removed
// when the test ends.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	return StartClusterIn(t, "")
}

// StartClusterIn is StartCluster under a folder with a short path, which all
// users may enter.
func StartClusterIn(t testing.TB, parent string) *Cluster {
	t.Helper()
	c := newCluster(t, parent)
	t.Cleanup(c.remove)
	return c
}

func newCluster(t testing.TB, parent string) *Cluster {
	t.Helper()
	c := &Cluster{t: t, bin: programs(t)}
	if err := c.create(parent); err != nil {
		c.remove()
		t.Fatalf("create a PostgreSQL cluster: %v", err)
	}
	return c
}

// programs finds the folder of PostgreSQL's server programs. Debian keeps it
// off PATH.
func programs(t testing.TB) string {
	t.Helper()
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	for _, candidate := range append([]string{"initdb"}, candidates...) {
		if path, err := exec.LookPath(candidate); err == nil {
			if path, err = filepath.EvalSymlinks(path); err == nil {
				return filepath.Dir(path)
			}
		}
	}
	need.Missing(t, "PostgreSQL's initdb, on PATH or in /usr/lib/postgresql")
	return ""
}

func (c *Cluster) create(parent string) (err error) {
	// Not t.TempDir: its path may be too long for a socket.
	if c.dir, err = os.MkdirTemp(parent, "stargazer-pg"); err != nil {
		return err
	}
	c.URL = c.url("postgres")
	args := []string{"--username=stargazer", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"}
	// Production databases seldom sort by bytes, and queries must not rely on it.
	if c.initdb(append(args, "--locale-provider=icu", "--icu-locale=en-US")) != nil {
		if err := c.initdb(args); err != nil {
			return err
		}
	}
	return c.start()
}

func (c *Cluster) initdb(args []string) error {
	cmd, err := c.command("initdb", args...)
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

func (c *Cluster) command(program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.Command(filepath.Join(c.bin, program), append(args, "-D", "data")...)
	cmd.Dir, cmd.Env = c.dir, []string{"LC_ALL=C"}
	return cmd, confine(cmd)
}

// Start starts a stopped cluster and waits until it answers.
func (c *Cluster) Start() {
	c.t.Helper()
	if err := c.start(); err != nil {
		c.t.Fatalf("start PostgreSQL: %v", err)
	}
}

func (c *Cluster) start() error {
	// Only benchmarks wait for the disk, as a real server does.
	fsync := fmt.Sprint("--fsync=", flag.Lookup("test.bench").Value.String() != "")
	// Parallel tests have a pool each, and together can need more than the default of 100 connections.
	server, err := c.command("postgres", "-k", c.dir, "--listen_addresses=", fsync, "--max_connections=500")
	if err != nil {
		return err
	}
	var output strings.Builder
	server.Stderr = &output
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	c.server, c.exited = server, exited
	go func() {
		_ = server.Wait()
		close(exited)
	}()

	deadline := time.After(startTimeout)
	for c.exec("SELECT 1") != nil {
		select {
		case <-exited:
			return fmt.Errorf("the server exited:\n%s", &output)
		case <-deadline:
			return errors.New("the server did not answer in time")
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Stop ends the server as a crash would: at once, without a checkpoint.
func (c *Cluster) Stop() {
	if c.server != nil {
		_ = c.server.Process.Signal(syscall.SIGQUIT)
		<-c.exited
		c.server = nil
	}
}

func (c *Cluster) remove() {
	c.Stop()
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) url(database string) string {
	return "postgres://stargazer@/" + database + "?port=5432&host=" + url.QueryEscape(c.dir)
}

func (c *Cluster) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, c.URL)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
