package need_test

import (
	"runtime"
	"sync"
	"testing"

	"example.org/stargazer/internal/need"
)

// witness notes how a test would have ended.
type witness struct {
	testing.TB
	end string
}

func (w *witness) Skipf(string, ...any)  { w.end = "skipped"; runtime.Goexit() }
func (w *witness) Fatalf(string, ...any) { w.end = "failed"; runtime.Goexit() }

func TestWhatIsMissingSkipsExceptInCI(t *testing.T) {
	program := func(t testing.TB) string { return need.Program(t, "no-such-program") }
	for _, c := range []struct {
		name, ci, samples, want string
		ask                     func(testing.TB) string
	}{
		{"no program", "", "", "skipped", program},
		{"no program in CI", "true", "", "failed", program},
		{"no samples", "", "", "skipped", need.Samples},
		{"no samples in CI", "true", "no-such-folder", "failed", need.Samples},
		{"samples in CI", "true", ".", "ran", need.Samples},
	} {
		t.Setenv("CI", c.ci)
		t.Setenv("STARGAZER_SAMPLES", c.samples)
		w := &witness{t, "ran"}
		var asking sync.WaitGroup
		asking.Go(func() { c.ask(w) })
		asking.Wait()
		if w.end != c.want {
			t.Errorf("%s: %s, want %s", c.name, w.end, c.want)
		}
	}
}
