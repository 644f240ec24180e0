// Package e2e tests the built program as a process, against a simulated
// fediverse on loopback.
package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer/store/storetest"
)

// patience bounds every wait. Only a failing test should use it up.
const patience = 2 * time.Minute

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "stargazer-e2e-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(buildDir)
	// These tests mostly wait, so the default of one for each core is too few.
	// The command line is parsed later, and -parallel there still wins.
	if err := flag.Set("test.parallel", fmt.Sprint(max(6, runtime.GOMAXPROCS(0)))); err != nil {
		log.Fatal(err)
	}
	storetest.Main(m)
}

var build = sync.OnceValues(func() (string, error) {
	if err := filepath.WalkDir("..", watchSources); err != nil {
		return "", err
	}
	binary := filepath.Join(buildDir, "stargazer")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../cmd/stargazer")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the program: %w\n%s", err, output)
	}
	return binary, nil
})

// watchSources has the source folders read. go test keys its cache on what a
// test imports or reads, and would else repeat a pass after the program changed.
func watchSources(path string, entry fs.DirEntry, err error) error {
	if err == nil && entry.IsDir() && path != ".." && strings.HasPrefix(entry.Name(), ".") {
		return fs.SkipDir
	}
	return err
}

// lacks ignores case, since the program folds names.
func lacks(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	text = strings.ToLower(text)
	for _, part := range parts {
		if at := strings.Index(text, strings.ToLower(part)); at >= 0 {
			t.Errorf("%s holds %q: %.200q", what, part, text[max(at-80, 0):])
		}
	}
}
