//go:build unix

package cli_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A console is the real binary on a terminal of its own.
type console struct {
	site
	cmd      *exec.Cmd
	keyboard *os.File

	mu     sync.Mutex
	output strings.Builder
	read   int // how much of it has been awaited
}

func (s site) console(env []string, args ...string) *console {
	c := &console{site: s, cmd: s.command(args...)}
	c.cmd.Env = append(append(c.cmd.Env, "TERM=xterm-256color"), env...)
	var err error
	if c.keyboard, err = pty.StartWithSize(c.cmd, &pty.Winsize{Cols: 100, Rows: 30}); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { c.keyboard.Close() })
	go io.Copy(c, c.keyboard) //nolint:errcheck // it fails when the process ends
	return c
}

func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.Write(data)
}

func (c *console) shown() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.String()
}

func (c *console) await(text string) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if at := strings.Index(c.shown()[c.read:], text); at >= 0 {
			c.read += at + len(text)
			return
		}
	}
	c.Fatalf("the terminal never showed %q after:\n%q", text, c.shown()[c.read:])
}

func (c *console) press(keys string) {
	if _, err := c.keyboard.WriteString(keys); err != nil {
		c.Fatal(err)
	}
}

func (c *console) exits(status int) {
	c.Helper()
	if _ = c.cmd.Wait(); c.cmd.ProcessState.ExitCode() != status {
		c.Fatalf("exit status %d, want %d:\n%q", c.cmd.ProcessState.ExitCode(), status, c.shown())
	}
}

const slowThenTwoGates = `
cells:
  - {id: slow, kind: agent, prompt: Think., output: text}
  - {id: first, kind: gate, after: [slow], prompt: One?, output: {kind: choice, labels: [approve, reject]}}
  - {id: second, kind: gate, after: [first], prompt: Two?, output: {kind: choice, labels: [approve, reject]}}
`

const answerWhenTold = `until [ -e go ]; do sleep 0.05; done; echo '"ok"'`

func TestTreeGivesWayToGatesThatHalfALineCannotAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"m.yaml": slowThenTwoGates})
	c := s.console([]string{"NO_COLOR=1"}, "run", "m.yaml", "--executor-cmd", answerWhenTold)
	c.await("1 at work")
	c.await("second")
	if err := os.WriteFile(s.dir+"/go", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c.await("One?")
	c.await("> ")
	c.press("approve")
	c.await("approve")
	if out, err := s.command("approve", "last", "first", "--choice", "approve").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	c.await("decided elsewhere")
	c.await("Two?")
	c.await("> ")
	c.press("\n")
	c.await("that was no answer")
	c.press("reject\n")
	c.exits(0)
	if strings.Contains(c.shown(), "\x1b[3") {
		t.Errorf("there is colour in spite of NO_COLOR: %q", c.shown())
	}
}

func TestGatesThatAreReadyTogetherAskInDeclaredOrder(t *testing.T) {
	t.Parallel()
	ids, manifest := []string{"north", "east", "west", "south"}, "cells:\n"
	for _, id := range ids {
		manifest += "  - {id: " + id + ", kind: gate, prompt: Go?, output: {kind: choice, labels: [go, stop]}}\n"
	}
	s := newSite(t, map[string]string{"m.yaml": manifest})
	c := s.console(nil, "run", "m.yaml", "--executor-cmd", "false") // which makes the run parallel
	for _, id := range ids {
		c.await(id + " waits for you")
		c.await("> ")
		c.press("go\n")
	}
	c.exits(0)

	c = s.console(nil, "run", "m.yaml", "--gate-cmd", `grep -o '"path":"[a-z]*"' >/dev/tty; echo '"go"'`)
	for _, id := range ids {
		c.await(`"path":"` + id)
	}
	c.exits(0)
}

func TestASlowRunLogsPlainLinesIntoAPipe(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"m.yaml": slowThenTwoGates})
	c := &console{site: s, cmd: s.command("run", "m.yaml", "--executor-cmd", answerWhenTold)}
	var stdout strings.Builder
	c.cmd.Stdout, c.cmd.Stderr = &stdout, c
	if err := c.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c.await("0 cells done, 1 at work; asking slow\n")
	if err := os.WriteFile(s.dir+"/go", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if c.exits(3); strings.Contains(c.shown(), "\x1b") || strings.Count(stdout.String(), "\n") != 1 {
		t.Errorf("standard error is %q, and standard output %q", c.shown(), stdout.String())
	}
}
