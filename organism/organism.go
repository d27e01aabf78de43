// Package organism turns manifests into immutable, typed graphs.
//
// A [Loader] reads a manifest, seals the manifests that it embeds, checks it
// against a [Registry] of fns and tools, and compiles it to an [Organism]: cells
// in declared order, joined by integer indices. Nothing here runs anything.
// docs/manifest.md describes the format.
//
// An Organism is shared by every run of it, so nothing that is reachable from
// one may be changed.
package organism

import (
	"iter"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Organism is a compiled manifest.
type Organism struct {
	Manifest *Manifest
	Budgets  Budgets

	// Cells are in declared order: the order in which sweeping the manifest's
	// list again and again would reach them. It is a topological order.
	Cells []Cell
	// ByID lists the indices of Cells in the order of their ids.
	ByID []int32
	// Ports counts the output ports of all cells; see [Cell.FirstOutput].
	Ports int

	// Inputs and Outputs are the interface, in the order of their names.
	Inputs, Outputs []Binding

	// Layer is the host's, if the root runs under one. See [Organism.Under].
	Layer *Layer

	registry          *Registry
	hasInterface      bool
	depth             int // of the embedded organisms below this one
	index             map[string]int32
	arguments         []End
	requiredArguments int
	slots             []SlotUse
	sourceFiles       []string
	warnings          document.Problems
	signatures        func() value.Value
}

// End is one port of one cell: indices into [Organism.Cells], and into that
// cell's inputs or outputs.
type End struct{ Cell, Port int32 }

// Binding gives an output port a name in the interface.
type Binding struct {
	Name string
	End
}

// Kind says what a cell does.
type Kind string

// The kinds of cell.
const (
	KindInput      Kind = "input"
	KindConst      Kind = "const"
	KindFn         Kind = "fn"
	KindExpr       Kind = "expr"
	KindTool       Kind = "tool"
	KindAgent      Kind = "agent"
	KindClassifier Kind = "classifier"
	KindGate       Kind = "gate"
	KindOrganism   Kind = "organism"
	KindRepeat     Kind = "repeat"
	KindEach       Kind = "each"
	KindStore      Kind = "store"
	KindLoad       Kind = "load"
	KindSlot       Kind = "slot"
	KindSpawn      Kind = "spawn"
)

// Cell is one node of the graph.
type Cell struct {
	ID   string
	Kind Kind

	// Inputs and Outputs are in the order of their names.
	Inputs, Outputs []Port
	// FirstOutput is where Outputs start in a list of all the organism's ports.
	FirstOutput int32

	// Edges feed the inputs, port by port and then as written.
	Edges []Edge
	// After lists the cells that this one follows without taking a value.
	After []int32
	// Next lists the cells that wait for this one, once for each edge or after.
	Next []int32
	// Waits counts how often this cell stands in the Next of others.
	Waits int32
	// Caught says that a fail edge leaves this cell.
	Caught bool
	// NeedsDelivery says that the cell is skipped if no input gets a value.
	NeedsDelivery bool
	// Slots lists how the cell, or any cell inside it, may touch slots.
	Slots []SlotUse
	// Timeout limits each effect of the cell; zero leaves that to the host.
	Timeout time.Duration
	// Attempts is how often a model may be asked in a turn, or a tool called.
	Attempts int

	// What the kind needs; the rest is nil.
	Fn    *Fn // of a fn or expr cell
	Tool  *Tool
	Model *Model // of an agent, classifier or gate
	Child *Child // of an organism, repeat or each cell
	Slot  *Slot
	Allow *Allow // of a spawn cell
}

// Child is an embedded organism and the way that its cell runs it.
type Child struct {
	Organism  *Organism
	Allowance Allowance // the cell's own budget

	MaxRounds int     // repeat
	Carry     []Carry // repeat
	Until     *Until  // repeat

	Over            int  // each: the input that holds the list
	MaxItems        int  // each
	Concurrency     int  // each: how many items may have calls out at once; 0 for any
	ContinueOnError bool // each
}

// Carry feeds an output of one round to an input of the next. Both are indices
// into the child's interface.
type Carry struct{ Output, Input int }

// Until ends a repeat once an output of the child's interface passes a guard.
type Until struct {
	Output int
	Guard  *Guard
}

// Slot is named state that outlives a run.
type Slot struct {
	Name    string
	Write   bool
	Default value.Value
}

// Allow lists what a spawned tree may use of the host, and the modules that it may embed.
type Allow struct {
	Tools, Transports, Slots []string
	Modules                  []Module // in the order of their names
}

// A Module is sealed with its spawn cell, and a spawned manifest embeds it by name.
type Module struct {
	Name     string
	Organism *Organism
}

// Embedded returns the organisms that are sealed with a cell: its child, or its modules.
func (c *Cell) Embedded() (organisms []*Organism) {
	if c.Child != nil {
		return []*Organism{c.Child.Organism}
	}
	if c.Allow != nil {
		for _, module := range c.Allow.Modules {
			organisms = append(organisms, module.Organism)
		}
	}
	return organisms
}

// Port returns the output port at an end.
func (o *Organism) Port(end End) *Port { return &o.Cells[end.Cell].Outputs[end.Port] }

// EndName returns "cell.port" for an output port.
func (o *Organism) EndName(end End) string { return o.Cells[end.Cell].ID + "." + o.Port(end).Name }

// AllCells yields the cells of o and of every organism below it, each
// organism once however often it is embedded.
func (o *Organism) AllCells() iter.Seq[*Cell] {
	return func(yield func(*Cell) bool) {
		seen := map[*Organism]bool{o: true}
		for queue := []*Organism{o}; len(queue) > 0; queue = queue[1:] {
			for i := range queue[0].Cells {
				cell := &queue[0].Cells[i]
				if !yield(cell) {
					return
				}
				for _, inner := range cell.Embedded() {
					if !seen[inner] {
						seen[inner] = true
						queue = append(queue, inner)
					}
				}
			}
		}
	}
}

func newOrganism(registry *Registry) *Organism {
	o := &Organism{registry: registry}
	o.signatures = sync.OnceValue(func() value.Value { return registry.signaturesUsedBy(o) })
	return o
}

// Signatures returns {fns, layer, tools}: the signatures, by name, of the tools and
// of the caller's own fns that a run of o may use, and its layer. A receipt records them.
func (o *Organism) Signatures() value.Value {
	if o.Layer != nil {
		return o.signatures().With("layer", o.Layer.value)
	}
	return o.signatures()
}
