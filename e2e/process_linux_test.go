package e2e

import (
	"os/exec"
	"syscall"
)

// endWithParent covers a test run that times out or is killed, and so runs no cleanups.
func endWithParent(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
}
