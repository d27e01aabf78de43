package temporal

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/temporal"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// unfit words a worker's error for whoever follows the run.
func (w *worker) unfit(err error) error {
	return temporal.NewApplicationError(fmt.Sprintf("the worker %s on the task queue %q: %v", w.identity, w.queue, err), errUnfit)
}

// An errand is one request on its way to a worker.
type errand struct {
	Plan    value.Digest `json:"plan"`
	Duty    remote.Duty  `json:"duty,omitzero"`
	Request doc          `json:"request"`
}

func (w *worker) open(ctx context.Context, e errand) (*post, *scheduler.Request, error) {
	p, err := w.post(ctx, e.Plan, e.Duty)
	if err != nil {
		return nil, nil, err
	}
	request, err := p.performer.Import(ctx, e.Request.Value)
	return p, request, err
}

func (w *worker) effect(ctx context.Context, e errand) (entries, error) {
	p, request, err := w.open(ctx, e)
	if err == nil && request.Writes() {
		err = w.announce(ctx)
	}
	if err != nil {
		return nil, w.unfit(err)
	}
	answer, err := p.performer.Perform(ctx, request)
	if err != nil {
		return nil, w.unfit(err)
	}
	return entries{{EffectID: request.EffectID, Kind: request.Kind, Answer: answer}}, nil
}

func (w *worker) quote(ctx context.Context, e errand) (scheduler.Quote, error) {
	p, request, err := w.open(ctx, e)
	if err != nil {
		return scheduler.Quote{}, w.unfit(err)
	}
	return p.quote(request), nil
}

func (w *worker) keepPage(ctx context.Context, tail entries) (value.Digest, error) {
	return w.put(ctx, runParts, receipt.EncodeEffects(tail))
}

type receiptInput struct {
	Plan    value.Digest `json:"plan"`
	Args    doc          `json:"args"`
	Journal journal      `json:"journal"`
}

func (w *worker) writeReceipt(ctx context.Context, in receiptInput) (ending, error) {
	p, err := w.plan(ctx, in.Plan)
	if err != nil {
		return ending{}, err
	}
	all, err := in.Journal.read(ctx, w.blobStore)
	if err != nil {
		return ending{}, err
	}
	r, err := scheduler.Rebuild(p.organism, p.header.Header(in.Args.Value), all)
	if err != nil {
		return ending{}, err
	}
	kept, err := w.put(ctx, runParts, r.Bytes())
	return ending{Outcome: r.Outcome, Digest: r.Digest, Receipt: kept}, err
}
