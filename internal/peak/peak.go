// Package peak measures a process's resident memory for benchmarks, on Linux.
package peak

import (
	"fmt"
	"math"
	"os"
	"time"
)

// ResidentMiB returns a process's resident memory, or NaN where that cannot be read.
func ResidentMiB(pid int) float64 {
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident int
	if _, err := fmt.Sscan(string(statm), &size, &resident); err != nil {
		return math.NaN()
	}
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

// Watcher samples a process.
type Watcher struct{ result chan float64 }

// Watch starts sampling. The process may end before Stop.
func Watch(pid int) Watcher {
	w := Watcher{make(chan float64)}
	go func() {
		for highest := ResidentMiB(pid); ; {
			if resident := ResidentMiB(pid); resident > highest { // max would keep the NaN of an ended process
				highest = resident
			}
			select {
			case w.result <- highest:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return w
}

// Stop returns the highest sample, in MiB.
func (w Watcher) Stop() float64 { return <-w.result }
