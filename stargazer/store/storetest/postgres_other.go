//go:build !linux

package storetest

import "os/exec"

// confine does nothing here: only Linux can end a program with its parent.
func confine(*exec.Cmd) error { return nil }
