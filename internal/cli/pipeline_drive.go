package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// This file drives a pipeline to the end of a phase, and says how it then stands.

func (p *pipelineProject) drivePipeline(ctx context.Context, j *job, last pipeline.Phase) error {
	if err := p.furnish(ctx, j); err != nil {
		return err
	}
	journal, err := p.store.Adopt(ctx, p.current.ID)
	if errors.Is(err, store.ErrFinished) { // the answers that it took up were enough to end it
		return p.conclude(finished{id: p.current.ID, receipt: p.past}, nil)
	} else if err != nil {
		return err
	}
	if err := p.setGoal(ctx, last); err != nil {
		journal.Close()
		return err
	}
	var held pipeline.Phase
	later := pipeline.Phases[slices.Index(pipeline.Phases, last)+1:]
	j.host.Hold = func(r *scheduler.Request) bool {
		phase := pipeline.PhaseOf(r.Path)
		if slices.Contains(later, phase) {
			held = phase
		}
		return held == phase && held != ""
	}
	if p.adjust != nil {
		p.adjust(&j.host)
	}
	run, status, err := p.attend(ctx, j, journal)
	if err != nil {
		return err
	}
	if held != "" && len(run.waits) == 0 && errors.Is(status, exitWaiting) {
		p.stderr.line("the %s phase is done; go on with \"morphogen pipeline %s\", or to the end with \"morphogen pipeline run\"", last, held)
		_, _, unwritten := writeReports(run.receipt, run.id)
		return cmp.Or(run.unsaved, unwritten, p.setGoal(ctx, goalReached))
	}
	return p.conclude(run, status)
}

const (
	// goalKey is where the pipeline's slot keeps the phase that was last asked for,
	// so that whoever resumes the run, a studio too, stops there as well.
	goalKey = "goal"
	// goalReached outlasts that phase: a studio that answered its last gate may resume only afterwards.
	goalReached pipeline.Phase = "reached"
)

func (p *pipelineProject) setGoal(ctx context.Context, last pipeline.Phase) error {
	if last != pipeline.ShipPhase {
		return p.store.SetSlot(ctx, board.Slot, goalKey, value.Text(string(last)))
	}
	_, err := p.store.DeleteSlot(ctx, board.Slot, goalKey)
	return err
}

// runToGoal goes on with what the latest command set out to do.
func (p *pipelineProject) runToGoal(ctx context.Context) error {
	goal, err := p.store.Slot(ctx, board.Slot, goalKey)
	if err != nil {
		return err
	}
	last := cmp.Or(pipeline.Phase(goal.TextOrEmpty()), pipeline.ShipPhase)
	if last == goalReached {
		return errors.New(`the pipeline has done the phase that was asked for; go on with "morphogen pipeline run"`)
	}
	return p.run(ctx, "", last)
}

// conclude says how the run stands, and returns the exit status that this calls for.
func (p *pipelineProject) conclude(run finished, status error) error {
	r := run.receipt
	state, _, unwritten := writeReports(r, run.id)
	if state != nil {
		printTotals(p.stderr, state)
	}
	outcome, _ := value.To[pipeline.Outcome](r.Outputs.Get("outcome")) // without one, it has not shipped
	switch {
	case outcome.Status == pipeline.Shipped:
		p.stdout.line("shipped %s on the branch %s; merge it with \"git merge %[2]s\"", view.Flat(outcome.Version), view.Flat(outcome.Branch))
	case r.Outcome == receipt.Waiting:
		for _, gate := range run.waits {
			p.stderr.line("%s waits for you: %s", gate.EffectID, howToSettle(run.id+p.storeFlag, gate))
		}
		p.stderr.line(`go on with "morphogen pipeline run"`)
	case r.Failure != nil:
		p.stderr.line("the pipeline stopped at %s", view.Flat(fmt.Sprintf("%s: %v", r.Failure.Path, &r.Failure.Failure)))
		p.stderr.line("nothing is lost; %s", howToGoOn(&r.Failure.Failure))
		status = exitFailed
	default:
		p.stdout.line("not shipped: %s", view.Flat(outcome.Reason))
		status = exitFailed
	}
	return cmp.Or(errors.Join(run.unsaved, unwritten), status)
}

func howToGoOn(failure *organism.Failure) string {
	for _, b := range budgetFlags {
		if failure.Code == organism.BudgetExhausted && strings.Contains(failure.Message, b.key) {
			return fmt.Sprintf(`go on with "morphogen pipeline run --%s N"`, b.flag)
		}
	}
	if failure.Code == organism.ProviderRejected {
		return `mend the key or the account, or give another --model, and go on with "morphogen pipeline run"`
	}
	return `mend the cause, and go on with "morphogen pipeline run"`
}
