package cli

import (
	"context"
	"errors"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// This file puts a new run in the place of a project's current one.

// carryOver replaces the run with one that has its answers, up to the cells that drop picks.
func (p *pipelineProject) carryOver(ctx context.Context, c *crew, j *job, drop func(path string) bool) error {
	recording, err := reuse.Open(p.past, cells.Builtins())
	if err != nil {
		return err
	}
	answers, err := recording.Carry(j.organism, j.host.Budgets, drop)
	if err != nil {
		return err
	}
	return p.replaceRun(ctx, c, j, p.past.Args, answers)
}

// replaceRun stores a run that has sent nothing yet, and makes it the current one.
// After a crash at any point, the project has the old run or the new one, whole.
func (p *pipelineProject) replaceRun(ctx context.Context, c *crew, j *job, args value.Value, answers []receipt.Effect) error {
	if _, err := p.openStore(); err != nil {
		return err
	}
	journal, err := p.startJournal(ctx, launch{p.current.ID, newLaunchNote(p.flags.set, c.box.Secrets)})
	if err != nil {
		return err
	}
	defer journal.Close()
	r, err := scheduler.Run(ctx, j.organism, args, scheduler.Host{
		Journal: reuse.Seeded(journal, answers), Budgets: j.host.Budgets, Prices: j.host.Prices,
		Hold: func(*scheduler.Request) bool { return true },
	})
	if err == nil {
		err = journal.Finish(ctx, j.organism.Manifest, r)
	}
	if err == nil {
		err = p.store.SetSlot(ctx, board.Slot, "", value.Text(journal.ID()))
	}
	if err == nil {
		err = p.retire(ctx)
	}
	p.current, p.past = store.Run{ID: journal.ID(), Outcome: receipt.Waiting}, r
	return err
}

// retire ends the current run, if it could still go on, so that its gates wait no longer.
func (p *pipelineProject) retire(ctx context.Context) error {
	if p.current.ID == "" {
		return nil
	}
	journal, err := p.store.Adopt(ctx, p.current.ID)
	if errors.Is(err, store.ErrFinished) {
		return nil
	} else if err != nil {
		return err
	}
	defer journal.Close()
	o, err := replay.Organism(p.past)
	if err != nil {
		return err
	}
	return journal.Retire(ctx, o.Manifest, p.past)
}
