// Package thrift makes the garbage collector work harder while a large input is in
// memory. By default the heap grows to twice what is in use. A fixed memory limit
// would not do, since a large census may rightly need more than any input.
package thrift

import (
	"runtime/debug"
	"sync"
)

// percent is how far the heap may grow beyond what is in use, as in GOGC.
const percent = 20

var (
	mu      sync.Mutex
	holders int
	usual   int
)

// Begin lowers the collector's allowance until end is called. Calls may overlap.
// A GOGC that is lower already, or off, is left alone.
func Begin() (end func()) {
	mu.Lock()
	defer mu.Unlock()
	if holders++; holders == 1 {
		if usual = debug.SetGCPercent(percent); usual < percent {
			debug.SetGCPercent(usual)
		}
	}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if holders--; holders == 0 {
			debug.SetGCPercent(usual)
		}
	}
}
