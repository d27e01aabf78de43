package main

import (
	"context"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// race returns how a row is sampled.
func (r row) race() harness.Race {
	samples := 7
	if r.batch == 0 { // these are short, and so feel the machine's drift most
		samples = 21
	}
	return harness.Race{
		Case: func(i int) workload.Case {
			if r.recorded > 0 {
				i %= r.recorded
			}
			return r.oracle.Case(i)
		},
		WarmUp: time.Second, Samples: samples, Batch: r.batch, SampleTime: 150 * time.Millisecond,
	}
}

// measure races a row's contenders. It returns our result, and then that of our
// expr cells if the row has them.
func (r row) measure(ctx context.Context, race harness.Race) ([]result, error) {
	ours := contenders{r.ours}
	if r.expr.Name != "" {
		ours = append(ours, r.expr)
	}
	scores, err := race.Run(ctx, slices.Concat(ours, r.peers, r.beside))
	if err != nil {
		return nil, err
	}
	peers, beside := scores[len(ours):][:len(r.peers)], scores[len(ours)+len(r.peers):]
	results := []result{r.judge(scores[0], peers, beside)}
	if len(ours) > 1 {
		unbound := row{name: r.name + " expr", size: r.size, unit: r.unit}
		results = append(results, unbound.judge(scores[1], peers, beside))
	}
	return results, nil
}
