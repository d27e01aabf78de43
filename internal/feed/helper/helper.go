// Package helper supervises the local programs that morphs declare.
//
// A helper runs in a group of processes that ends when it is stopped, and when
// we die by whatever cause. So none is ever left behind, and no process but our
// own children is ever signalled: a port that is taken is reported, not freed.
package helper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/secret"
)

const (
	firstRestart = time.Second / 2
	maxRestart   = time.Minute
	// steadyAfter is how long a helper must run for its end to count as a first crash.
	steadyAfter = time.Minute
	lookEvery   = 200 * time.Millisecond // at the code, and at the port until it opens
)

// Spec is a helper that the user has approved.
type Spec struct {
	Morph string
	// Argv is an interpreter, a script and its arguments.
	Argv []string
	Port int // 0 if none is declared
	// Project is where it runs.
	Project string
	// Folders are where its script may be, and where a relative one is looked
	// for, in order. By default that is the project.
	Folders []string
	// Own are the folders whose files only the user changes. It is started
	// only while the rest of its code is what is Approved.
	Own      []string
	Approved []Source
	// Secrets says which variables it is not given, and is blanked in what it prints.
	Secrets *secret.Keeper
}

// State is how a helper stands.
type State string

// The states of a helper that is being supervised.
const (
	Starting State = "starting" // its port is not open yet
	Running  State = "running"
	Stopped  State = "stopped" // and will be started again
)

// Status is a helper's state, and what is known of its troubles.
type Status struct {
	State State `json:"state"`
	// Reason is why it stopped.
	Reason string `json:"reason,omitzero"`
	// Output is the end of its error output.
	Output string `json:"output,omitzero"`
}

// LastLine returns the end of its error output, or else why it stopped.
func (s Status) LastLine() string {
	if s.Output == "" {
		return s.Reason
	}
	return s.Output[strings.LastIndex(s.Output, "\n")+1:]
}

// A Helper is kept running until it is stopped.
type Helper struct {
	spec    Spec
	changed func(Status)
	cancel  context.CancelFunc
	done    chan struct{}

	mu     sync.Mutex
	status Status
	stderr *command.Tail
}

// Start supervises a helper until ctx ends or [Helper.Stop]. It calls changed, one
// call at a time, at each change of state. Running is the moment to refresh its pulses.
func Start(ctx context.Context, spec Spec, changed func(Status)) *Helper {
	ctx, cancel := context.WithCancel(ctx)
	h := &Helper{spec: spec, changed: changed, cancel: cancel, done: make(chan struct{}), status: Status{State: Starting}, stderr: new(command.Tail)}
	go h.supervise(ctx)
	return h
}

// Stop returns when the helper and all that it started have ended, and the last call of changed has.
func (h *Helper) Stop() {
	h.cancel()
	<-h.done
}

// Status returns how the helper stands now.
func (h *Helper) Status() Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	status := h.status
	status.Output = h.spec.Secrets.Tail(h.stderr.Bytes())
	return status
}

func (h *Helper) become(state State, reason string) {
	h.mu.Lock()
	before := h.status
	h.status = Status{State: state, Reason: reason}
	h.mu.Unlock()
	if before.State != state || before.Reason != reason {
		h.changed(h.Status())
	}
}

var errEdited = errors.New("its code changed")

func (h *Helper) supervise(ctx context.Context) {
	defer close(h.done)
	for wait := firstRestart; ctx.Err() == nil; {
		life, end := context.WithCancelCause(ctx)
		var watching sync.WaitGroup
		code := h.spec.Code()
		watching.Go(func() {
			if await(life, code.HasChanged) {
				end(errEdited)
			}
		})
		began := time.Now()
		err := h.run(life, code)
		if time.Since(began) > steadyAfter {
			wait = firstRestart
		}
		if life.Err() == nil {
			h.become(Stopped, err.Error())
		}
		select {
		case <-time.After(wait):
			wait = min(2*wait, maxRestart)
		case <-life.Done():
			wait = firstRestart
		}
		end(nil)
		watching.Wait()
	}
}

// await reports whether a condition came to hold before ctx ended.
func await(ctx context.Context, holds func() bool) bool {
	for !holds() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(lookEvery):
		}
	}
	return true
}

// run runs the helper once, and returns why it ended.
func (h *Helper) run(ctx context.Context, code *Code) error {
	s := h.spec
	script, err := s.script()
	if err != nil {
		return err
	}
	if script != code.script || !slices.Equal(code.Shared, s.Approved) {
		return errors.New("its code has changed since it was approved")
	}
	if s.Port != 0 && s.isListening(ctx) {
		return fmt.Errorf("another program has the port %d; end it, or declare another port", s.Port)
	}
	stderr := new(command.Tail)
	h.mu.Lock()
	h.stderr = stderr
	h.mu.Unlock()
	h.become(Starting, "")

	alive, exited := context.WithCancel(ctx)
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer exited()
	waiting.Go(func() {
		if await(alive, func() bool { return s.Port == 0 || s.isListening(alive) }) {
			h.become(Running, "")
		}
	})
	argv := slices.Clone(s.Argv)
	argv[1] = script
	err = command.Command{Argv: argv, Dir: s.Project, Env: s.environment(), Secrets: s.Secrets}.Run(ctx, io.Discard, stderr)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on the PATH; install it", argv[0])
	case err != nil:
		return err
	}
	return errors.New("it exited")
}

func (s Spec) environment() map[string]string {
	env := map[string]string{"EMPRYO_CELL": s.Morph, "EMPRYO_PARENT_PID": strconv.Itoa(os.Getpid())}
	if s.Port != 0 {
		env["PORT"] = strconv.Itoa(s.Port)
	}
	return env
}

func (s Spec) isListening(ctx context.Context) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", net.JoinHostPort("localhost", strconv.Itoa(s.Port)))
	if err == nil {
		conn.Close()
	}
	return err == nil
}
