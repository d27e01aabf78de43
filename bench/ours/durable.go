package ours

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

// Writes does [workload.Chain] as journalled writes, at the given pace.
func Writes(length int, pace func(harness.Run) harness.Sampler) harness.Contender {
	return journalled(chain(write, length), pace)
}

// Staggered does [workload.Staggered] with journalled tools. A sleep changes
// nothing, and so is a read; as a write, each waits for a sync.
func Staggered(effect organism.Effect) harness.Contender {
	c := journalled(staggered(effect), harness.InTurn)
	if effect != organism.Read {
		c.Name += " (as writes)"
	}
	return c
}

// Replay verifies the receipts that [Writes] leaves for the given arguments.
func Replay(length int, arguments []workload.State) harness.Contender {
	return harness.Contender{Name: name, SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		d, err := openDurable(rig, chain(write, length))
		if err != nil {
			return nil, err
		}
		texts, byDigest := map[workload.State][]byte{}, map[value.Digest]*receipt.Receipt{}
		for _, argument := range arguments {
			r, err := d.run(ctx, argument)
			if err != nil {
				return nil, err
			}
			if err := refusesForgery(r); err != nil {
				return nil, err
			}
			texts[argument], byDigest[r.Digest] = r.Bytes(), r
		}
		// A verdict has no outputs, but its digest covers them.
		return harness.Replaying(texts, func(text []byte) (workload.State, error) {
			verdict, err := morphogen.Verify(text, callables...)
			if err != nil {
				return workload.State{}, err
			}
			replayed, known := byDigest[verdict.Digest]
			if !verdict.OK || !known {
				return workload.State{}, fmt.Errorf("%s does not verify: %+v", verdict.Digest, verdict.Divergence)
			}
			return result(replayed)
		}), nil
	}}
}

// refusesForgery shows that Verify replays: it must refuse a receipt whose
// digest is right, but whose answers do not lead to its records.
func refusesForgery(r *receipt.Receipt) error {
	forged := *r
	forged.Effects = slices.Clone(r.Effects)
	answer := &forged.Effects[len(forged.Effects)/2].Output
	*answer = byState(add(answer.Get("state"), 1))
	forged.Seal()
	verdict, err := morphogen.Verify(forged.Bytes(), callables...)
	if err == nil && verdict.OK {
		return errors.New("a receipt with a changed answer verified")
	}
	return err
}

func journalled(manifest []byte, pace func(harness.Run) harness.Sampler) harness.Contender {
	return harness.Contender{Name: name, SetUp: func(_ context.Context, rig *harness.Rig) (harness.Sampler, error) {
		d, err := openDurable(rig, manifest)
		return pace(func(ctx context.Context, argument workload.State) (workload.State, error) {
			r, err := d.run(ctx, argument)
			if err != nil {
				return workload.State{}, err
			}
			return result(r)
		}), err
	}}
}

// durable is an organism, and the store that keeps its runs.
type durable struct {
	organism *organism.Organism
	store    *store.Store
}

func openDurable(rig *harness.Rig, manifest []byte) (d durable, err error) {
	if d.organism, err = morphogen.Parse(manifest, callables...); err != nil {
		return d, err
	}
	dir, err := rig.TempDir()
	if err != nil {
		return d, err
	}
	if d.store, err = store.Open(dir); err != nil {
		return d, err
	}
	rig.Defer(d.store.Close)
	return d, nil
}

// run returns once the receipt is on disk.
func (d durable) run(ctx context.Context, argument workload.State) (*receipt.Receipt, error) {
	journal, err := d.store.Start(ctx, store.NewRunID(), "", nil)
	if err != nil {
		return nil, err
	}
	defer journal.Close()
	host := morphogen.Host{Tools: tools, Store: d.store, Journal: journal, RunID: journal.ID()}
	r, err := morphogen.Run(ctx, d.organism, byState(encode(argument)), host)
	if err != nil {
		return nil, err
	}
	return r, journal.Finish(ctx, d.organism.Manifest, r)
}
