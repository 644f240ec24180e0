// Package need lets a test ask for a program or for samples that not every machine
// has. Without them the test is skipped, or fails if CI=true, so that CI runs every test.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Samples returns the folder of real documents and data that
// STARGAZER_SAMPLES names.
func Samples(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("STARGAZER_SAMPLES")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		Missing(t, "a folder of samples, named in STARGAZER_SAMPLES")
	}
	return dir
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}
