package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
	"github.com/morphogen-go/morphogen/verify"
)

// A snapshot is a run as its journal and decisions now have it.
type snapshot struct {
	manifest *organism.Manifest
	receipt  *receipt.Receipt
	// waits are the requests that only a person can settle.
	waits []*scheduler.Request
}

// snapshotOf runs the scheduler on a journal, interrupted from the start, so
// that nothing goes out. Whether a process is driving the run makes no difference.
func (a *app) snapshotOf(ctx context.Context, id string) (snapshot, error) {
	var s snapshot
	journal, err := a.store.Peek(ctx, id)
	if err != nil {
		return s, fmt.Errorf("%s: %w", id, err)
	}
	header := journal.Header
	o, err := a.organismOf(header)
	if err != nil {
		return s, fmt.Errorf("%s: %w", id, err)
	}
	s.manifest = o.Manifest
	interrupted, interrupt := context.WithCancel(ctx)
	interrupt()
	s.receipt, err = scheduler.Run(interrupted, o, header.Args, scheduler.Host{
		Journal: journal, Budgets: header.Host.Get("budgets"), Prices: header.Prices(),
		Waiting: func(r *scheduler.Request) { s.waits = append(s.waits, r) },
	})
	if err == nil {
		s.waits = stillWaiting(s.receipt, s.waits)
	}
	return s, err
}

// organismOf compiles a run's manifests once for all the runs that share them,
// since that is most of what a snapshot costs.
func (a *app) organismOf(header *receipt.Receipt) (*organism.Organism, error) {
	key := [...]value.Digest{header.ManifestDigest, header.Manifests.Digest(), header.Host.Digest()}
	known, _ := a.compiled.Load(key)
	if o, ok := known.(*organism.Organism); ok {
		return o, nil
	}
	o, err := verify.Organism(header, cells.Builtins())
	if err == nil {
		a.compiled.Store(key, o)
	}
	return o, err
}

// stillWaiting keeps the requests that need a person, and that the run did not
// go on to settle, in the receipt's order.
func stillWaiting(r *receipt.Receipt, parked []*scheduler.Request) (waits []*scheduler.Request) {
	forPerson := map[receipt.EffectID]*scheduler.Request{}
	for _, request := range parked {
		if request.NeedsPerson() {
			forPerson[request.EffectID] = request
		}
	}
	for i := range r.Effects {
		if e := &r.Effects[i]; e.Status == receipt.StatusWaiting && forPerson[e.EffectID] != nil {
			waits = append(waits, forPerson[e.EffectID])
		}
	}
	return waits
}

// named returns the one wait that a name stands for: its id, or its cell's path.
func (s snapshot) named(name string, isDecision bool) (*scheduler.Request, error) {
	var ids []string
	var found *scheduler.Request
	for _, r := range s.waits {
		if r.Kind.IsDecision() != isDecision && r.String() == name {
			return nil, fmt.Errorf("%s is settled another way: %s", name, howToSettle("RUN", r))
		}
		if r.Kind.IsDecision() == isDecision {
			if ids = append(ids, r.String()); r.String() == name || r.Path == name {
				found = r // a cell has only one request out at a time
			}
		}
	}
	switch {
	case found != nil:
		return found, nil
	case len(ids) == 0:
		return nil, fmt.Errorf("nothing of this kind waits at %q, or anywhere in the run; it may have been settled already", name)
	}
	return nil, fmt.Errorf("nothing waits at %q, which may have been settled already; the run waits at %s", name, some(ids))
}

// A wait is a line of morphogen gates.
type wait struct {
	Run           string       `json:"run"`
	Title         string       `json:"title"`
	Path          string       `json:"path"`
	Kind          receipt.Kind `json:"kind"` // tool for a write whose outcome is unknown
	Request       value.Value  `json:"request"`
	RequestDigest value.Digest `json:"requestDigest"`

	request *scheduler.Request
}

func (a *app) gatesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "gates [RUN]",
		Short:             "List what waits for a person",
		Long:              "List the gates and tool calls that wait for a decision, and the writes whose outcome\nis unknown, each with the command that settles it.",
		Args:              operands(0, 1),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			waits, unread := a.listWaits(cmd.Context(), args)
			if a.json {
				return errors.Join(report(a.stdout, waits), unread)
			}
			if len(waits) == 0 && unread == nil {
				a.stderr.line("nothing waits for a person")
			}
			for _, w := range waits {
				a.stdout.line("%s  %s  %s", w.Run, w.Path, flat(w.Title))
				printQuestion(a.stdout, w.request)
				a.stdout.line("  %s\n", howToSettle(a.inHint(cmd.Context(), w.Run), w.request))
			}
			return unread
		},
	}
}

// listWaits goes on past a run that it cannot read.
func (a *app) listWaits(ctx context.Context, named []string) (waits []wait, unread error) {
	runs, err := readStore(a, func(s *store.Store) ([]store.Run, error) { return s.Unfinished(ctx) })
	if len(named) > 0 && err == nil {
		var only store.Run
		only, err = a.findRun(ctx, named[0])
		runs = slices.DeleteFunc(runs, func(run store.Run) bool { return run.ID != only.ID })
	}
	if err != nil {
		return nil, err
	}
	a.warnOfCopies(ctx, runs...)
	for _, run := range slices.Backward(runs) {
		s, err := a.snapshotOf(ctx, run.ID)
		if !errors.Is(err, store.ErrFinished) {
			unread = errors.Join(unread, err)
		}
		live := a.store.IsOwnedHere(run.ID) // so its writes are in flight, not in doubt
		for _, r := range s.waits {
			if r.Kind.IsDecision() || !live {
				waits = append(waits, wait{run.ID, run.Title, r.String(), r.Kind, r.Body, r.Body.Digest(), r})
			}
		}
	}
	return waits, unread
}

// printQuestion shows in full what a person is asked about.
func printQuestion(p *printer, r *scheduler.Request) {
	shown := r.Data
	if r.Question == nil {
		p.line("  This call of %s went out, and its outcome is unknown.", flat(r.Tool.Name))
	} else {
		for line := range strings.Lines(r.Question.Prompt) {
			p.line("  %s", strings.TrimRight(line, "\n"))
		}
		context := r.Body.Get("context")
		shown = context.Get("inputs")
		for _, key := range []string{"note", "cells"} {
			if v := context.Get(key); !v.IsZero() {
				p.labelled("    ", "("+key+")", v)
			}
		}
	}
	for name, v := range shown.Members() {
		p.labelled("    ", name, v)
	}
}

func howToSettle(run string, r *scheduler.Request) string {
	switch {
	case r.Question == nil:
		return fmt.Sprintf("morphogen resolve %s %s --result JSON | --fail REASON | --retry", run, r.EffectID)
	case r.Question.Output.Type == organism.Choice:
		return fmt.Sprintf("morphogen approve %s %s --choice %s", run, r.EffectID, flat(strings.Join(r.Question.Output.Labels, " | ")))
	}
	return fmt.Sprintf("morphogen approve %s %s --value JSON | --edit", run, r.EffectID)
}
