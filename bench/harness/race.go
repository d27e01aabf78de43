package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/bench/workload"
)

// A Race says how contenders are sampled.
type Race struct {
	Case    func(i int) workload.Case
	WarmUp  time.Duration // for each contender, and never less than one batch
	Samples int           // for each contender; odd, so that one is the median
	// Batch is the number of runs in a sample. If it is 0, each contender does
	// as many as fill SampleTime.
	Batch      int
	SampleTime time.Duration
}

// A Score is the cost of one run in a contender's median sample, with the peak
// memory of its worst.
type Score struct {
	Name string
	Cost
}

// Run sets up and warms up the contenders, samples them, and takes them down.
// The scores are in the order of the contenders.
func (r Race) Run(ctx context.Context, contenders []Contender) (scores []Score, err error) {
	var rig Rig
	defer func() { err = errors.Join(err, rig.Close()) }()

	entrants := make([]*entrant, len(contenders))
	for i, c := range contenders {
		if entrants[i], err = r.enter(ctx, &rig, c); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	// They take turns, and take turns to go first, so that drift in the machine's
	// speed falls on all alike.
	for round := range r.Samples {
		for turn := range entrants {
			e := entrants[(round+turn)%len(entrants)]
			cost, err := e.sample(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			e.samples = append(e.samples, cost)
		}
	}
	for _, e := range entrants {
		scores = append(scores, e.score())
	}
	return scores, nil
}

// An entrant is a contender in the course of a race.
type entrant struct {
	name    string
	sampler Sampler
	caseOf  func(i int) workload.Case
	batch   int
	runs    int    // so far, the warm-up included
	samples []Cost // of one run each
}

// enter sets up a contender, and finds its batch while warming it up.
func (r Race) enter(ctx context.Context, rig *Rig, c Contender) (*entrant, error) {
	sampler, err := c.SetUp(ctx, rig)
	if err != nil {
		return nil, err
	}
	e := &entrant{name: c.Name, sampler: sampler, caseOf: r.Case, batch: max(r.Batch, 1)}
	for start := time.Now(); e.runs == 0 || time.Since(start) < r.WarmUp; {
		cost, err := e.sample(ctx)
		if err != nil {
			return nil, err
		}
		if r.Batch == 0 {
			e.batch = max(1, int(r.SampleTime/max(cost.Elapsed, 1)))
		}
	}
	return e, nil
}

// sample runs a batch of new cases, and returns the mean cost of one.
func (e *entrant) sample(ctx context.Context) (Cost, error) {
	if err := ctx.Err(); err != nil {
		return Cost{}, err
	}
	cases := make([]workload.Case, e.batch)
	for i := range cases {
		cases[i] = e.caseOf(e.runs + i)
	}
	e.runs += e.batch
	runtime.GC() // so that none pays for another's garbage
	cost, err := e.sampler(ctx, cases)
	cost.Elapsed /= time.Duration(e.batch)
	cost.Recorded /= e.batch
	return cost, err
}

func (e *entrant) score() Score {
	slices.SortFunc(e.samples, func(a, b Cost) int { return cmp.Compare(a.Elapsed, b.Elapsed) })
	median := e.samples[len(e.samples)/2]
	for _, sample := range e.samples {
		median.PeakRSS = max(median.PeakRSS, sample.PeakRSS)
	}
	return Score{Name: e.name, Cost: median}
}
