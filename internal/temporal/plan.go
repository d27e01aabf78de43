package temporal

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// A plan is all that the runs of one organism, on the same terms, have in common.
type plan struct {
	header   *receipt.Receipt
	organism *organism.Organism
}

// A post is what a worker makes of a plan and its own duty in it.
type post struct {
	performer *scheduler.Performer
	quote     func(*scheduler.Request) scheduler.Quote
	terms     remote.Terms
}

type postKey struct {
	plan value.Digest
	duty string
}

func (w *worker) plan(ctx context.Context, digest value.Digest) (*plan, error) {
	if p, known := w.plans.Get(digest); known {
		return p, nil
	}
	header, err := w.readReceipt(ctx, digest)
	if err != nil {
		return nil, err
	}
	o, err := verify.Organism(header, cells.Builtins())
	if err != nil {
		return nil, err
	}
	p := &plan{header, o}
	w.plans.Add(digest, p)
	return p, nil
}

func (s *blobStore) readReceipt(ctx context.Context, digest value.Digest) (*receipt.Receipt, error) {
	text, err := s.part(ctx, digest)
	if err != nil {
		return nil, err
	}
	return receipt.Parse(digest.String(), text)
}

func (w *worker) post(ctx context.Context, digest value.Digest, duty remote.Duty) (*post, error) {
	spelled, err := json.Marshal(duty, json.Deterministic(true))
	key := postKey{digest, string(spelled)}
	if p, known := w.posts.Get(key); known || err != nil {
		return p, err
	}
	plan, err := w.plan(ctx, digest)
	if err != nil {
		return nil, err
	}
	host, terms, err := w.staff.Host(ctx, plan.header, plan.organism, duty)
	if err != nil {
		return nil, err
	}
	host.Store = w.cluster
	p := &post{scheduler.NewPerformer(plan.organism, host), host.Quote, terms}
	w.posts.Add(key, p)
	return p, nil
}
