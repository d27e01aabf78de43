package reuse

import (
	"context"
	"path"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Carry returns the answers with which a new run of o can take up where the
// recorded one stopped, or from before the cells that drop picks.
//
// Unlike a redo, it takes nothing that follows from an answer which is asked
// anew. So it suits tools whose results depend on more than their request, and
// it can keep decisions, and the errors that the run recovered from.
func (rec *Recording) Carry(o *organism.Organism, budgets value.Value, drop func(path string) bool) ([]receipt.Effect, error) {
	fatal := rec.fatalTurns()
	holds := func(r *scheduler.Request) bool {
		turn, failed := fatal[r.Path]
		return !drop(r.Path) && (!failed || r.Cell.Caught || r.Turn < turn)
	}
	kept, open, err := rec.replayWhile(o, budgets, holds)
	if err != nil || o.Manifest.Digest == rec.Receipt.ManifestDigest {
		return kept, err
	}
	// An edited cell may need what its neighbours had set up, and have since taken down.
	edited := map[string]bool{}
	for _, r := range open {
		if e := rec.entries[r.EffectID]; e == nil || !e.answers(r) {
			edited[path.Dir(r.Path)] = true
		}
	}
	kept, _, err = rec.replayWhile(o, budgets, func(r *scheduler.Request) bool { return holds(r) && !edited[path.Dir(r.Path)] })
	return kept, err
}

// fatalTurns gives the last turn of each cell that failed, by its path.
func (rec *Recording) fatalTurns() map[string]int {
	turns := map[string]int{}
	for _, cell := range rec.Receipt.Cells {
		if cell.Status == receipt.StatusFailed {
			turns[cell.Path] = 0
		}
	}
	for _, e := range rec.Receipt.Effects {
		// What a budget stopped was sound as far as it got.
		if _, failed := turns[e.Path]; failed && e.Status == receipt.StatusRefused {
			delete(turns, e.Path)
		} else if failed {
			turns[e.Path] = max(turns[e.Path], e.Turn)
		}
	}
	return turns
}

func (e *entry) answers(r *scheduler.Request) bool { return r.Matches(&e.Effect) }

// replayWhile also returns the requests that it left without an answer.
func (rec *Recording) replayWhile(o *organism.Organism, budgets value.Value, holds func(*scheduler.Request) bool) (kept []receipt.Effect, open []*scheduler.Request, err error) {
	m, err := scheduler.New(o, rec.Receipt.Args, scheduler.Options{Budgets: budgets})
	if err != nil {
		return nil, nil, err
	}
	drive(m, func(r *scheduler.Request) scheduler.Answer {
		e := rec.entries[r.EffectID]
		if e == nil || e.Status != "" || !e.answers(r) || !holds(r) {
			open = append(open, r)
			return unknown
		}
		kept = append(kept, r.Record(e.Answer))
		return e.Answer
	})
	return kept, open, nil
}

// Seeded returns the journal of a new run that has these answers from its start.
func Seeded(journal scheduler.Journal, answers []receipt.Effect) scheduler.Journal {
	return seeded{journal, answers}
}

type seeded struct {
	scheduler.Journal
	answers []receipt.Effect
}

func (s seeded) Begin(ctx context.Context, header *receipt.Receipt) ([]receipt.Effect, error) {
	if _, err := s.Journal.Begin(ctx, header); err != nil || len(s.answers) == 0 {
		return nil, err
	}
	return s.answers, s.Append(ctx, s.answers)
}
