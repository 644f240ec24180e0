package stargazer

import (
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // A sandbox may hide it.
	return strings.TrimSpace(string(id))
})

// sinceBoot reads a clock that all processes share, and that runs on while the machine is suspended.
func sinceBoot() (steady Steady, ok bool) {
	var elapsed unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &elapsed)
	return Steady{Boot: bootID(), Elapsed: time.Duration(elapsed.Nano())}, err == nil && bootID() != ""
}
