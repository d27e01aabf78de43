package eino

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/cloudwego/eino/compose"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// Eino's own way to join is a map with a key for each edge. Totalling the states
// as they merge spares it that.
func init() {
	compose.RegisterValuesMergeFunc(func(states []workload.State) (workload.State, error) {
		total := states[0]
		for _, s := range states[1:] {
			total.N += s.N
		}
		return total, nil
	})
}

// A draft is a graph being built, and the errors so far.
type draft struct {
	graph *compose.Graph[workload.State, workload.State]
	nodes int
	err   error
}

func newDraft() *draft {
	return &draft{graph: compose.NewGraph[workload.State, workload.State]()}
}

func (d *draft) note(err error) { d.err = errors.Join(d.err, err) }

// node adds a node after some others, and returns its key.
func (d *draft) node(lambda *compose.Lambda, after ...string) string {
	key := strconv.Itoa(d.nodes)
	d.nodes++
	d.note(d.graph.AddLambdaNode(key, lambda))
	for _, from := range after {
		d.note(d.graph.AddEdge(from, key))
	}
	return key
}

// end makes a node's result the graph's.
func (d *draft) end(key string) *draft {
	d.note(d.graph.AddEdge(key, compose.END))
	return d
}

func (d *draft) compile(ctx context.Context, mode Mode) (harness.Run, error) {
	if d.err != nil {
		return nil, fmt.Errorf("building the graph: %w", d.err)
	}
	graph, err := d.graph.Compile(ctx, compose.WithNodeTriggerMode(mode.trigger))
	return func(ctx context.Context, argument workload.State) (workload.State, error) {
		return graph.Invoke(ctx, argument)
	}, err
}

func adder(amount int) *compose.Lambda {
	return compose.InvokableLambda(func(_ context.Context, s workload.State) (workload.State, error) {
		return s.Add(amount), nil
	})
}

func napper(length time.Duration) *compose.Lambda {
	return compose.InvokableLambda(func(_ context.Context, s workload.State) (workload.State, error) {
		time.Sleep(length)
		return s.Add(1), nil
	})
}

func chain(length int) *draft {
	d, last := newDraft(), compose.START
	for range length {
		last = d.node(adder(1), last)
	}
	return d.end(last)
}

func fan(width int) *draft {
	d := newDraft()
	source, ends := d.node(adder(1), compose.START), make([]string, width)
	for i := range ends {
		ends[i] = d.node(adder(1), source)
	}
	return d.end(d.node(adder(0), ends...))
}

func staggered() *draft {
	d, ends := newDraft(), make([]string, workload.Lanes)
	for lane := range ends {
		ends[lane] = compose.START
		for step := range workload.Lanes {
			ends[lane] = d.node(napper(workload.Nap(lane, step)), ends[lane])
		}
	}
	return d.end(d.node(adder(0), ends...))
}

// A ticket is a state that has been classified.
type ticket struct {
	state workload.State
	label int
}

func triage() *draft {
	d := newDraft()
	route := d.node(compose.InvokableLambda(func(_ context.Context, s workload.State) (ticket, error) {
		return ticket{s, workload.Classify(s.N)}, nil
	}), compose.START)

	branches, isBranch := make([]string, len(workload.Labels)), map[string]bool{}
	for i := range branches {
		branches[i] = d.node(compose.InvokableLambda(func(_ context.Context, t ticket) (workload.State, error) {
			return t.state.Add(i + 1), nil
		}))
		isBranch[branches[i]] = true
	}
	d.note(d.graph.AddBranch(route, compose.NewGraphBranch(func(_ context.Context, t ticket) (string, error) {
		return branches[t.label], nil
	}, isBranch)))
	return d.end(d.node(adder(0), branches...))
}
