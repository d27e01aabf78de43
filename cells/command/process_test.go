//go:build unix

package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// hostVariable makes the test binary a host that runs the command in it.
const hostVariable = "COMMAND_TEST_HOST"

func TestMain(m *testing.M) {
	if shell := os.Getenv(hostVariable); shell != "" {
		fmt.Println(describe(Command{Shell: shell}.Model(context.Background(), request())))
		return
	}
	goleak.VerifyTestMain(m)
}

// A grandchild is a sleeping process that holds a named pipe open for as long
// as it lives. Unlike a process id, that tells a zombie from the living.
type grandchild struct {
	shell         string // starts it in the background
	started, died chan struct{}
}

func newGrandchild(t *testing.T) *grandchild {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	g := &grandchild{"exec 3>'" + fifo + "'; sleep 60 & ", make(chan struct{}), make(chan struct{})}
	go func() {
		pipe, err := os.Open(fifo)
		if err != nil {
			t.Error(err)
			return
		}
		defer pipe.Close()
		close(g.started)
		_, _ = io.Copy(io.Discard, pipe)
		close(g.died)
	}()
	return g
}

func (g *grandchild) mustDie(t *testing.T) {
	t.Helper()
	select {
	case <-g.died:
	case <-time.After(10 * time.Second):
		t.Error("the grandchild lives on")
	}
}

func TestGrandchildDiesWhenTheCommandExits(t *testing.T) {
	g := newGrandchild(t)
	if got := describe(Command{Shell: g.shell + "echo 1"}.Model(t.Context(), request())); got != "1" {
		t.Errorf("got %s", got)
	}
	g.mustDie(t)
}

func TestGrandchildDiesWhenTheContextEnds(t *testing.T) {
	g := newGrandchild(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-g.started
		cancel()
	}()
	if _, err := (Command{Shell: "trap '' TERM INT; " + g.shell + "wait"}).Model(ctx, request()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	g.mustDie(t)
}

func TestGrandchildDiesAtTheTimeLimit(t *testing.T) {
	t.Parallel()
	g, r := newGrandchild(t), request()
	r.Kind, r.Tool = receipt.KindTool, &organism.Tool{Effect: organism.Write}
	_, err := Command{Shell: g.shell + "echo copying >&2; wait", Timeout: 500 * time.Millisecond}.Tool(t.Context(), r)
	const want = "BUDGET_EXHAUSTED: the command gave no answer in 0.5 s, and its work may be partly done; " +
		"allow it more with the cell's budget.maxEffectMs, or timeoutMs in morphogen.yaml. It said: copying"
	if fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
	g.mustDie(t)
}

func TestGrandchildDiesWhenTheHostIsKilled(t *testing.T) {
	g := newGrandchild(t)
	host := exec.CommandContext(t.Context(), os.Args[0])
	host.Env = append(os.Environ(), hostVariable+"="+g.shell+"wait")
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	<-g.started
	if err := host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = host.Wait()
	g.mustDie(t)
}

func TestGrandchildDiesWhenAStartedProcessIsKilled(t *testing.T) {
	g := newGrandchild(t)
	server := shellCommand(t.Context(), g.shell+"wait")
	kill, err := Start(server)
	if err != nil {
		t.Fatal(err)
	}
	<-g.started
	kill()
	kill()
	_ = server.Wait()
	g.mustDie(t)
}

func TestCellTimeoutReplacesTheTimeLimit(t *testing.T) {
	r := request()
	r.Cell.Timeout = time.Hour
	if _, err := (Command{Shell: "echo 1", Timeout: time.Nanosecond}).Tool(t.Context(), r); err != nil {
		t.Error(err)
	}
}

func TestProcessThatLeftTheGroupCannotHangARun(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip(err)
	}
	c := Command{Dir: t.TempDir(), Shell: `mkfifo pid; setsid sh -c 'echo $$ >pid; exec sleep 60' & cat pid`}
	answer, err := c.Model(t.Context(), request())
	pid, ok := answer.Output.Int()
	if !ok {
		t.Fatal(err)
	}
	if err := syscall.Kill(int(pid), syscall.SIGKILL); err != nil {
		t.Errorf("the answer waited for the process to end: %v", err)
	}
}

func BenchmarkCall(b *testing.B) {
	for b.Loop() {
		if _, err := (Command{Shell: "echo 1"}).Model(b.Context(), request()); err != nil {
			b.Fatal(err)
		}
	}
}
