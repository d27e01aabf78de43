package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// A launcher is the studio's way to what run and resume do.
type launcher struct {
	app   *app
	flags [][2]string     // for each run
	life  context.Context // of the runs
	end   context.CancelFunc

	running sync.WaitGroup
	driven  sync.Map // by id, a func that interrupts the run and waits for it
	awaited sync.Map // the ids of the runs whose owners are being waited out
}

func newLauncher(ctx context.Context, a *app, flags *pflag.FlagSet) *launcher {
	var given [][2]string
	flags.Visit(func(flag *pflag.Flag) {
		for _, v := range valuesOf(flag) {
			given = append(given, [2]string{flag.Name, v})
		}
	})
	l := &launcher{app: a, flags: onlyJobFlags(given)}
	l.life, l.end = context.WithCancel(ctx)
	return l
}

func onlyJobFlags(flags [][2]string) [][2]string {
	cmd := new(cobra.Command)
	new(jobFlags).addFlags(cmd)
	return slices.DeleteFunc(flags, func(flag [2]string) bool { return cmd.Flags().Lookup(flag[0]) == nil })
}

func (l *launcher) finish() {
	l.end()
	l.running.Wait()
}

// An errand stands for one command line. Like one, it reads the config and the
// files of its flags afresh, and asks again whether they are trusted.
type errand struct {
	*app
	runFlags
	flags *pflag.FlagSet
	said  bytes.Buffer
}

func (l *launcher) newErrand(flags [][2]string) (*errand, error) {
	e, cmd := new(errand), new(cobra.Command)
	out := &printer{out: bufio.NewWriter(&e.said)}
	e.app = &app{stdout: out, stderr: out, dir: l.app.dir, store: l.app.store}
	e.addFlags(cmd)
	e.flags = cmd.Flags()
	for _, flag := range append(slices.Clip(flags), [2]string{"output", "-"}) {
		if err := e.flags.Set(flag[0], flag[1]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *errand) close() {
	for _, cleanup := range e.cleanups {
		cleanup()
	}
}

// warnings returns those since it was last called.
func (e *errand) warnings() (lines []string) {
	_ = e.stderr.flush() // into memory
	for line := range strings.Lines(e.said.String()) {
		lines = append(lines, strings.TrimSpace(strings.Replace(line, "warning: ", "", 1)))
	}
	e.said.Reset()
	return lines
}

func (l *launcher) Inspect(ctx context.Context, manifests ...string) []studio.Inspection {
	return l.inspect(ctx, l.flags, manifests...)
}

func (l *launcher) inspect(ctx context.Context, flags [][2]string, manifests ...string) []studio.Inspection {
	var c *crew
	e, unhired := l.newErrand(flags)
	if unhired == nil {
		defer e.close()
		c, unhired = e.hire(&e.job)
	}
	found := make([]studio.Inspection, len(manifests))
	for i, path := range manifests {
		if found[i].Err = unhired; unhired != nil {
			continue
		}
		o, p, err := e.load(ctx, path, c.flags.sources, c.box)
		if err == nil {
			found[i].Organism, found[i].Files = o, slices.Concat(o.Files(), c.box.Files, []string{config.FileName})
			_, err = e.staff(ctx, c, o, p)
		}
		found[i].Err, found[i].Warnings = err, e.warnings()
	}
	return found
}

func (l *launcher) Start(_ context.Context, manifest string, args value.Value, files map[string]string) (string, error) {
	e, err := l.newErrand(l.flags)
	if err != nil {
		return "", err
	}
	e.arguments.fallback = args
	for name, path := range files {
		e.arguments.pairs = append(e.arguments.pairs, name+"="+path)
	}
	return l.launch(e, manifest)
}

func (l *launcher) Redo(ctx context.Context, from, manifest, cell string) (string, error) {
	if r, err := (desk{l.app}).Receipt(ctx, from); err == nil && manifest == "" && chat.IsOurs(r.Manifests.Get(r.ManifestDigest.String())) {
		return "", errors.New("a chat's turn is not redone; send its message again")
	}
	flags := l.flags
	if len(flags) == 0 {
		flags = l.flagsOf(ctx, from)
	}
	flags = append(slices.Clip(flags), [2]string{"from", from})
	if cell != "" {
		flags = append(flags, [2]string{"redo", cell})
	}
	e, err := l.newErrand(flags)
	if err != nil {
		return "", err
	}
	if manifest == "" {
		if manifest, err = l.keptManifest(ctx, from); err != nil {
			return "", err
		}
	}
	if stop, ok := l.driven.Load(from); ok {
		if err := l.inspect(ctx, flags, manifest)[0].Err; err != nil { // no run is stopped for one that cannot start
			return "", err
		}
		stop.(func())() //nolint:forcetypeassert // it holds nothing else
	}
	return l.launch(e, manifest)
}

// keptManifest returns the digest under which the store has a run's manifest.
func (l *launcher) keptManifest(ctx context.Context, id string) (string, error) {
	if s, err := l.app.snapshotOf(ctx, id); err == nil { // only a run's end stores it
		return s.Organism.Manifest.Digest.String(), l.app.store.PutManifest(ctx, s.Organism.Manifest)
	}
	run, err := l.app.store.FindRun(ctx, id)
	return run.Manifest.String(), err
}

// flagsOf returns the flags for models, tools and budgets that a run began with, if they
// are trusted and mean the same here.
func (l *launcher) flagsOf(ctx context.Context, id string) [][2]string {
	sealed, _ := l.app.store.Launch(ctx, id) // without them, the run's answers may be enough
	note, trusted := l.app.openLaunchNote(sealed, id)
	if here, _ := os.Getwd(); !trusted || note.Folder != here {
		return nil
	}
	r, err := desk{l.app}.Receipt(ctx, id)
	if err != nil {
		return nil
	}
	flags := onlyJobFlags(note.Flags)
	for _, b := range budgetFlags { // its model must not come without its limits
		if limit := r.Host.Get("budgets").Get(b.key); !limit.IsZero() {
			flags = append(flags, [2]string{b.flag, limit.String()})
		}
	}
	return flags
}

// launch drives a run in this process. It stays at its gates, as on a terminal.
func (l *launcher) launch(e *errand, manifest string) (string, error) {
	ctx, interrupt := context.WithCancel(l.life)
	ready, err := e.ready(ctx, manifest, &e.runFlags, e.flags)
	var journal *store.Journal
	if err == nil {
		journal, err = e.begin(ctx, ready)
	}
	if err != nil {
		interrupt()
		e.close()
		return "", err
	}
	id, ended := journal.ID(), make(chan struct{})
	l.driven.Store(id, func() { interrupt(); <-ended })
	l.running.Go(func() {
		defer e.close()
		defer close(ended)
		defer l.driven.Delete(id)
		defer interrupt()
		ready.job.host.Linger = func() bool { return true }
		var run finished
		if run, err = drive(ctx, ready.job.organism, ready.job.host, ready.args, journal); run.unsaved != nil {
			notice("%v", run.unsaved)
		}
	})
	if !waitUntil(ended, time.Millisecond, func() bool { _, err := l.app.store.FindRun(ctx, id); return err == nil }) {
		return id, err
	}
	return id, nil
}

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

// waitUntil reports whether a condition came to hold before something ended.
func waitUntil(ended <-chan struct{}, pause time.Duration, holds func() bool) bool {
	for !holds() {
		select {
		case <-ended:
			return false
		case <-time.After(pause):
		}
	}
	return true
}
