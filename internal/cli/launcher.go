package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/config"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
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
	if r, err := l.app.receiptOf(ctx, from); err == nil && manifest == "" && chat.IsOurs(r.Manifests.Get(r.ManifestDigest.String())) {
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
	r, err := l.app.receiptOf(ctx, id)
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
