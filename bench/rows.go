package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/bench/dbos"
	"github.com/morphogen-go/morphogen/bench/eino"
	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/langgraph"
	"github.com/morphogen-go/morphogen/bench/ours"
	"github.com/morphogen-go/morphogen/bench/temporal"
	"github.com/morphogen-go/morphogen/bench/workload"
	"github.com/morphogen-go/morphogen/organism"
)

type contenders = []harness.Contender

// A row is a workload at one size, who does it, and how far ahead we must be.
type row struct {
	name   string
	size   int
	oracle workload.Oracle
	unit   unit

	ours   harness.Contender
	expr   harness.Contender // ours again with expr cells, if it has a name
	peers  contenders        // the best of them sets the bar
	beside contenders        // shown, but not comparable

	floor, goal float64 // ratios
	maxMiB      float64 // on our peak memory, unless it is 0

	batch    int  // runs in a sample; if 0, as many as fill its time
	recorded int  // if not 0, only this many arguments are used, in rotation
	child    bool // our side runs in a process of its own
}

const (
	wide     = 1_000
	writes   = 200
	together = 64
	huge     = 100_000
)

func allRows() []row {
	recorded := []workload.State{workload.Argument(0), workload.Argument(1), workload.Argument(2)}
	ourReplay, temporalReplay := ours.Replay(writes, recorded), temporal.Replay(writes, recorded)
	return []row{
		chainRow(10, 4),
		chainRow(100, 4),
		chainRow(1_000, 15),
		{
			name: "M2", size: wide, oracle: workload.Fan(wide), unit: microsecondsEach("cell", wide+2), floor: 2, goal: 5,
			ours: ours.Fan(ours.Fn, wide), expr: ours.Fan(ours.Expr, wide),
			peers: contenders{eino.Pregel.Fan(wide), eino.DAG.Fan(wide), langgraph.Fan(wide)},
		},
		{
			name: "M3", size: 1, oracle: workload.Triage, unit: perSecond("runs", 1), floor: 2, goal: 3,
			ours:  ours.Triage(),
			peers: contenders{eino.Pregel.Triage(), eino.DAG.Triage(), langgraph.Triage()},
		},
		{
			name: "M4", size: wide, oracle: workload.Chain(wide), unit: milliseconds, floor: 4, goal: 20,
			ours: ours.Compile(ours.Fn, wide), expr: ours.Compile(ours.Expr, wide),
			peers: contenders{eino.Pregel.Compile(wide), eino.DAG.Compile(wide), langgraph.Compile(wide)},
		},
		{
			name: "P1", size: workload.Lanes * workload.Lanes, oracle: workload.Staggered, unit: milliseconds,
			floor: within(1.03), goal: within(1.01), batch: 1,
			ours: ours.Staggered(organism.Read), peers: contenders{ideal("critical path", workload.CriticalPath())},
			beside: contenders{ours.Staggered(organism.Write), eino.Pregel.Staggered(), eino.DAG.Staggered(), langgraph.Staggered()},
		},
		{
			name: "D1", size: writes, oracle: workload.Chain(writes), unit: perSecond("steps", writes), floor: 2, goal: 4, batch: 4,
			ours: ours.Writes(writes, harness.InTurn), peers: contenders{dbos.Writes(writes, harness.InTurn)},
		},
		{
			name: "D2", size: together, oracle: workload.Chain(writes), unit: perSecond("steps", writes), floor: 2, goal: 6, batch: together,
			ours: ours.Writes(writes, harness.AtOnce), peers: contenders{dbos.Writes(writes, harness.AtOnce)},
		},
		{
			name: "V1", size: writes, oracle: workload.Chain(writes), unit: microsecondsEach("step", writes), floor: 5, goal: 20,
			ours: ourReplay, peers: contenders{temporalReplay}, recorded: len(recorded),
		},
		{
			name: "S1", size: writes, oracle: workload.Chain(writes), unit: bytesEach("step", writes), floor: 3, goal: 5,
			ours: ourReplay, peers: contenders{temporalReplay}, recorded: len(recorded), batch: len(recorded),
		},
		{
			name: "C1", size: 1, oracle: workload.Triage, unit: milliseconds, floor: 8, goal: 20, maxMiB: 50, child: true,
			ours: ours.ColdTriage(), peers: contenders{langgraph.ColdTriage()}, beside: contenders{eino.ColdTriage()},
		},
		{
			name: "Scale", size: huge, oracle: workload.Chain(huge - 1), unit: microsecondsEach("cell", huge),
			floor: within(1.5), maxMiB: 300, child: true,
			ours:  ours.FromFile(huge),
			peers: contenders{scaledUp(ours.FromFile(wide), workload.Chain(wide-1), huge/wide)},
		},
	}
}

func chainRow(length int, goal float64) row {
	return row{
		name: "M1", size: length, oracle: workload.Chain(length), unit: microsecondsEach("cell", length), floor: 2, goal: goal,
		ours: ours.Chain(ours.Fn, length), expr: ours.Chain(ours.Expr, length),
		peers: contenders{eino.Pregel.Chain(length), eino.DAG.Chain(length), langgraph.Chain(length)},
	}
}

// within returns the ratio at which we cost the given multiple of the bar.
func within(multiple float64) float64 { return 1 / multiple }

func (r row) String() string { return fmt.Sprintf("%s/%d", r.name, r.size) }

// pick returns the rows in a list such as "M1/10,D1". An empty list means all.
func pick(rows []row, list string) ([]row, error) {
	if list == "" {
		return rows, nil
	}
	var picked []row
	for name := range strings.SplitSeq(list, ",") {
		named := slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
			return !strings.EqualFold(name, r.name) && !strings.EqualFold(name, r.String())
		})
		if len(named) == 0 {
			return nil, fmt.Errorf("no row is named %q; the rows are %v", name, rows)
		}
		picked = append(picked, named...)
	}
	return picked, nil
}
