// Package harness times engines against each other, and looks after the
// folders and processes that they need.
package harness

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/morphogen-go/morphogen/bench/workload"
)

// A Contender is one engine's way to do one workload.
type Contender struct {
	Name string
	// SetUp does all that is not to be timed.
	SetUp func(context.Context, *Rig) (Sampler, error)
}

// A Sampler runs some cases, checks their results and says what they cost.
type Sampler func(context.Context, []workload.Case) (Cost, error)

// Cost is what some runs took. A sampler leaves out what it does not measure.
type Cost struct {
	Elapsed  time.Duration
	Recorded int   // the bytes of their receipts or histories
	PeakRSS  int64 // in bytes, of the largest of their processes
}

// A Run takes a workload from its argument to its result.
type Run func(context.Context, workload.State) (workload.State, error)

func (run Run) check(ctx context.Context, c workload.Case) error {
	got, err := run(ctx, c.Argument)
	if err != nil {
		return err
	}
	return c.Check(got)
}

// InTurn times runs one after another.
func InTurn(run Run) Sampler {
	return func(ctx context.Context, cases []workload.Case) (Cost, error) {
		start := time.Now()
		for _, c := range cases {
			if err := run.check(ctx, c); err != nil {
				return Cost{}, err
			}
		}
		return Cost{Elapsed: time.Since(start)}, nil
	}
}

// AtOnce times runs that all start together, until the last one ends.
func AtOnce(run Run) Sampler {
	return func(ctx context.Context, cases []workload.Case) (Cost, error) {
		var running errgroup.Group
		start := time.Now()
		for _, c := range cases {
			running.Go(func() error { return run.check(ctx, c) })
		}
		err := running.Wait()
		return Cost{Elapsed: time.Since(start)}, err
	}
}

// Compiling times one compilation for each case. With the clock stopped, it
// then checks that the last graph works.
func Compiling(compile func(context.Context) (Run, error)) Sampler {
	return func(ctx context.Context, cases []workload.Case) (cost Cost, err error) {
		var run Run
		start := time.Now()
		for range cases {
			if run, err = compile(ctx); err != nil {
				return Cost{}, err
			}
		}
		cost.Elapsed = time.Since(start)
		return cost, run.check(ctx, cases[len(cases)-1])
	}
}

// Replaying times the replay of runs that were recorded beforehand, and counts
// their bytes. There must be a record for each case's argument.
func Replaying(records map[workload.State][]byte, replay func(record []byte) (workload.State, error)) Sampler {
	return func(ctx context.Context, cases []workload.Case) (Cost, error) {
		cost, err := InTurn(func(_ context.Context, argument workload.State) (workload.State, error) {
			return replay(records[argument])
		})(ctx, cases)
		for _, c := range cases {
			cost.Recorded += len(records[c.Argument])
		}
		return cost, err
	}
}
