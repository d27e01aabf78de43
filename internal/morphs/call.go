package morphs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// call runs the organism of a call. One with a gate is journalled, and left waiting.
func (e *errand) call(ctx context.Context, call viewtree.Call, ofTrigger bool) error {
	m, kind := e.morph, grantCall
	if ofTrigger {
		kind = grantTrigger
	}
	if !m.mayUse(kind) {
		withheld := m.withheld("its calls")
		if e.report == nil && !ofTrigger { // a trigger would say so again and again
			return withheld
		}
		e.remark(withheld)
		return nil
	}
	o, err := m.callOrganism(call.Organism)
	if err != nil {
		return err
	}
	args := compile.DataArgs(call.Data)
	if !slices.ContainsFunc(o.Cells, func(c organism.Cell) bool { return c.Kind == organism.KindGate }) {
		run, r, err := e.request(ctx, m, o, "call", args, e.requestTools(m))
		if err != nil {
			return err
		}
		return e.afterCall(ctx, run, r)
	}
	journal, err := e.Store.Start(ctx, store.NewRunID(), "", []byte(callNote+m.ID))
	if err != nil {
		return err
	}
	return e.drive(ctx, o, args, journal, nil)
}

func (e *errand) remark(err error) {
	if e.report != nil {
		e.report.Withheld = append(e.report.Withheld, err.Error())
	}
}

func (m *Morph) callOrganism(digest string) (*organism.Organism, error) {
	p, err := m.Program()
	if err != nil {
		return nil, err
	}
	if p.Calls[digest] == nil {
		return nil, fmt.Errorf("the morph %s has changed, and no longer makes this call", m.ID)
	}
	return p.Calls[digest], nil
}

// request runs an organism that never waits, and stores the run.
func (r *Runtime) request(
	ctx context.Context, m *Morph, o *organism.Organism, title string, args value.Value, tools map[string]scheduler.Executor,
) (run string, _ *receipt.Receipt, err error) {
	e := store.Event{ID: store.NewRunID(), Source: requestsOf(m.ID), Title: m.Name + ": " + title, Started: r.Catalog.now()}
	if e.Receipt, err = scheduler.Run(ctx, o, args, scheduler.Host{Tools: tools, RunID: e.ID}); err != nil {
		return "", nil, err
	}
	if e.Receipt.Outcome == receipt.Waiting {
		return "", nil, ctx.Err() // which ended before anything was sent
	}
	return e.ID, e.Receipt, r.Store.Record(context.WithoutCancel(ctx), e)
}

// drive takes a journalled call as far as it goes. decision, unless it is nil, answers its gate.
func (e *errand) drive(ctx context.Context, o *organism.Organism, args value.Value, journal *store.Journal, decision scheduler.Executor) error {
	defer journal.Close()
	m, run := e.morph, journal.ID()
	var gate *scheduler.Request
	r, err := scheduler.Run(ctx, o, args, scheduler.Host{
		Tools: e.requestTools(m), Gate: decision, Journal: journal, RunID: run,
		Waiting: func(request *scheduler.Request) {
			if request.Kind.IsDecision() {
				gate = request
			}
		},
	})
	if r != nil {
		err = errors.Join(err, journal.Finish(context.WithoutCancel(ctx), o.Manifest, r))
	}
	journal.Close()
	switch {
	case err != nil:
		return err
	case r.Outcome != receipt.Waiting:
		e.setConfirmation(m, run, nil)
		return e.afterCall(ctx, run, r)
	case gate == nil:
		return fmt.Errorf(`the call has not ended; see "morphogen gates %s"`, run)
	}
	shown := gate.Body.Get("context").Get("inputs")
	asked := Confirmation{
		Run: run, Morph: m.ID, Name: m.Name, Tab: e.tab, asked: e.Catalog.now(),
		Question: cmp.Or(shown.Get("question").TextOrEmpty(), gate.Question.Prompt), Request: shown.Get("request"),
	}
	if e.setConfirmation(m, run, &asked); e.report != nil {
		e.report.Waiting = append(e.report.Waiting, asked)
	}
	return nil
}

func (e *errand) afterCall(ctx context.Context, run string, r *receipt.Receipt) error {
	outcome, failure := outcomeOf(r)
	d := done{Outcome: outcome, run: run}
	for _, effect := range r.Effects {
		if e.report != nil && effect.Kind == receipt.KindTool {
			status, _ := effect.Output.Get("status").Int()
			e.report.Calls = append(e.report.Calls, Sent{run, int(status), effect.Error})
		}
	}
	if e.note(d); failure != nil {
		return fmt.Errorf("the call failed: %w", failure)
	}
	return e.followUp(ctx, d)
}
