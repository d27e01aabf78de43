package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

func (l *launcher) Resume(ctx context.Context, id string) error {
	if l.app.hasCopy(ctx, id) { // its workers go on by themselves
		return nil
	}
	if !l.app.store.IsOwned(id) {
		return l.resume(ctx, id)
	}
	if _, already := l.awaited.LoadOrStore(id, true); !already {
		l.running.Go(func() { // its owner may be on its way out, and look for no more decisions
			isFree := waitUntil(l.life.Done(), 100*time.Millisecond, func() bool { return !l.app.store.IsOwned(id) })
			if l.awaited.Delete(id); isFree && l.missedADecision(id) {
				_ = l.resume(l.life, id) // which tells the terminal
			}
		})
	}
	return nil
}

// missedADecision reports whether a run stopped to wait for something that has been decided.
func (l *launcher) missedADecision(id string) bool {
	run, err := l.app.store.FindRun(l.life, id)
	if err != nil || run.Outcome != receipt.Waiting {
		return false
	}
	r, err := l.app.store.Receipt(l.life, run.Digest)
	return err == nil && slices.ContainsFunc(r.Effects, func(e receipt.Effect) bool {
		if e.Status != receipt.StatusWaiting {
			return false
		}
		decided, _ := l.app.store.IsDecided(l.life, id, e.EffectID)
		return decided
	})
}

// resume starts "morphogen resume". A run goes on in the folder where it began,
// and one process cannot be in two.
func (l *launcher) resume(ctx context.Context, id string) error {
	before, err := l.app.store.FindRun(ctx, id)
	if err != nil || before.IsOfStudy() || before.Outcome != receipt.Waiting && before.Outcome != store.Running {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	var said bytes.Buffer
	cmd := exec.CommandContext(l.life, program, "resume", "--dir", l.app.dir, id)
	// It hears a Ctrl-C itself, and at a second interrupt would abandon its writes.
	cmd.Stderr, cmd.Cancel = &said, func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return err
	}
	var refusal error
	start, ended := time.Now(), make(chan struct{})
	l.running.Go(func() {
		defer close(ended)
		_ = cmd.Wait() // the run's page says how it ended
		if cmd.ProcessState.ExitCode() == int(exitBadInput) && !l.app.store.IsOwned(id) {
			refusal = fmt.Errorf("the run cannot go on: %s", strings.TrimSpace(said.String()))
			notice("%v", refusal)
		}
	})
	begun := func() bool {
		if before.Outcome == store.Running { // it was killed, so the store shows no difference
			return time.Since(start) > time.Second
		}
		run, _ := l.app.store.FindRun(l.life, id)
		return run.Outcome == store.Running
	}
	if waitUntil(ended, 5*time.Millisecond, begun) {
		return nil
	}
	return refusal
}
