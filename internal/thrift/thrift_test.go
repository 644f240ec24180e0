package thrift

import (
	"runtime/debug"
	"testing"
)

func TestTheAllowanceIsLowUntilTheLastEnd(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	for usual, during := range map[int]int{100: percent, 5: 5, -1: -1} {
		debug.SetGCPercent(usual)
		first, second := Begin(), Begin()
		first()
		if got := debug.SetGCPercent(during); got != during {
			t.Errorf("from %d: %d while one is left", usual, got)
		}
		second()
		if got := debug.SetGCPercent(usual); got != usual {
			t.Errorf("from %d: %d afterwards", usual, got)
		}
	}
}
