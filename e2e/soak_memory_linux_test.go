package e2e

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"
)

// A gauge's floor may rise by its slack. The floor leaves out what requests and
// visits hold for a while; the slack is for visits that stall throughout, for a
// collection that met a bomb, and for memory that Go has yet to hand back.
var gauges = [...]struct {
	name        string
	line        *regexp.Regexp
	unit, slack float64
}{
	{"goroutines", regexp.MustCompile(`\ngo_goroutines (\d+)`), 1, 10},
	{"live heap in MiB", regexp.MustCompile(`\ngo_gc_heap_live_bytes (\d+)`), 1 << 20, 6},
	{"RSS in MiB", regexp.MustCompile(`\nVmRSS:\s+(\d+) kB`), 1 << 10, 48},
}

// memoryLog holds the steady replica's readings of each gauge.
type memoryLog [len(gauges)][]float64

func (m *memoryLog) sample(_ context.Context, rs *replicas) {
	steady := rs.steady()
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", steady.cmd.Process.Pid)) // check notices too few readings
	text := steady.private("/metrics") + string(status)
	for i, gauge := range gauges {
		if found := gauge.line.FindStringSubmatch(text); found != nil {
			value, _ := strconv.ParseFloat(found[1], 64)
			m[i] = append(m[i], value/gauge.unit)
		}
	}
	time.Sleep(150 * time.Millisecond)
}

// check compares the run's last quarter with its second: the first warms up.
func (m *memoryLog) check(t *testing.T) {
	for i, gauge := range gauges {
		quarter := len(m[i]) / 4
		if quarter == 0 {
			t.Fatalf("%s: too few readings", gauge.name)
		}
		early, late := slices.Min(m[i][quarter:2*quarter]), slices.Min(m[i][3*quarter:])
		t.Logf("%s: floor %.4g early and %.4g late, peak %.4g", gauge.name, early, late, slices.Max(m[i]))
		if late > early+gauge.slack {
			t.Errorf("%s grew", gauge.name)
		}
	}
}
