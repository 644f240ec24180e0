package e2e

import (
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
)

// A process is a child that ends with its test.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// transcript is output that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.stdout, &p.stderr, patience
	endWithParent(cmd)
	expect.NoError(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // wait reports the exit code
	}()
	t.Cleanup(func() {
		p.kill()
		if output := p.output(); t.Failed() {
			t.Logf("%s wrote, last:\n%s", cmd, output[max(len(output)-4000, 0):])
		}
	})
	return p
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

// wait returns the exit code, which is -1 if a signal ended the process.
func (p *process) wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s does not end", p.cmd)
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) succeeds() *process {
	p.t.Helper()
	if code := p.wait(); code != 0 {
		p.t.Fatalf("%s ended with code %d", p.cmd, code)
	}
	return p
}

// stop sends SIGTERM and expects a clean end.
func (p *process) stop() {
	p.t.Helper()
	expect.NoError(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	p.succeeds()
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// until polls while the process runs.
func (p *process) until(what string, done func() bool) {
	p.t.Helper()
	for deadline, pause := time.After(patience), 20*time.Millisecond; !done(); pause = min(pause+5*time.Millisecond, 200*time.Millisecond) {
		select {
		case <-p.exited:
			p.t.Fatalf("the process ended during the wait for %s", what)
		case <-deadline:
			p.t.Fatalf("waited in vain for %s", what)
		case <-time.After(pause):
		}
	}
}
