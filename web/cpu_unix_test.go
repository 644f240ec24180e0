//go:build unix

package web

import (
	"syscall"
	"time"
)

// cpuTime is what this process has used so far, which other work on the machine hardly changes.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
