// Package view projects organisms and runs into shapes that people read. It
// holds no state, and decides nothing about a run.
package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/replay"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// The statuses of a cell while a process drives its run. A receipt has both as waiting.
const (
	StatusRunning receipt.Status = "running"
	StatusQueued  receipt.Status = "queued"
)

// Run is a receipt together with what a replay rebuilds of it.
type Run struct {
	Receipt *receipt.Receipt
	// Unverified is why the replay could not confirm the receipt, or nil. The
	// cells then hold only what is recorded.
	Unverified error
	// Cells are in declared order, or else in the order of their paths.
	Cells []*Cell

	byPath map[string]*Cell
	root   *organism.Organism
	large  map[receipt.EffectID]value.Value // answers that the receipt may give by digest alone
}

// Cell is all that is known about one cell of a run.
type Cell struct {
	Path          string            `json:"path"`
	Kind          organism.Kind     `json:"kind,omitzero"`
	Status        receipt.Status    `json:"status"`
	Work          int64             `json:"work"`
	Inputs        value.Value       `json:"inputs,omitzero"`
	Outputs       value.Value       `json:"outputs,omitzero"`
	OutputDigests value.Value       `json:"outputDigests,omitzero"`
	ShadowOut     value.Value       `json:"shadowOut,omitzero"`
	Failure       *organism.Failure `json:"failure,omitzero"`
	WhySkipped    string            `json:"whySkipped,omitzero"`
	Effects       []Effect          `json:"effects,omitzero"`

	// Abridged says that the view has left out some of the cell's values.
	Abridged bool `json:"-"`

	organism  *organism.Organism
	cell      *organism.Cell
	delivered []bool
	started   int
	order     []int // its place in declared order, from the root down
}

// Effect is one request of a cell, with its answer.
type Effect struct {
	Kind     receipt.Kind      `json:"kind"`
	Turn     int               `json:"turn"`
	Attempt  int               `json:"attempt"`
	Call     int               `json:"call"`
	Request  value.Value       `json:"request,omitzero"`
	Digest   value.Digest      `json:"requestDigest,omitzero"`
	Status   receipt.Status    `json:"status,omitzero"`
	Executor string            `json:"executor,omitzero"`
	Output   value.Value       `json:"output,omitzero"`
	By       string            `json:"by,omitzero"`
	Calls    value.Value       `json:"calls,omitzero"`
	Raw      value.Value       `json:"raw,omitzero"`
	Usage    *receipt.Usage    `json:"usage,omitzero"`
	Note     string            `json:"note,omitzero"`
	Error    *organism.Failure `json:"error,omitzero"`

	ID   receipt.EffectID `json:"-"`
	Tool string           `json:"-"` // that is called, or to be confirmed
}

// Replay builds the view of a run. Only the cells that inFull accepts keep
// their large values, since those of a whole run may not fit in memory.
func Replay(r *receipt.Receipt, inFull func(path string) bool) *Run {
	return rebuild(r, func(path string, _ int) bool { return inFull(path) })
}

// ReplayWithin is [Replay] with every cell in full, until the large values that
// it has kept come to some bytes.
func ReplayWithin(r *receipt.Receipt, bytes int) *Run {
	return rebuild(r, func(_ string, size int) bool {
		if size > receipt.MaxInline {
			bytes -= size
		}
		return size <= receipt.MaxInline || bytes >= 0
	})
}

func rebuild(r *receipt.Receipt, keeps func(path string, size int) bool) *Run {
	run := recorded(r)
	events := 0
	asked, tools := map[receipt.EffectID]Effect{}, map[receipt.EffectID]string{}
	err := replay.Observe(r, verify.Observer{
		Cell: func(e scheduler.Event) {
			if cell := run.byPath[e.Path]; cell != nil {
				events++
				cell.observe(e, events, keeps(e.Path, sizeOf(e.Inputs)+sizeOf(e.Outputs)))
				run.root = cmp.Or(run.root, e.Organism)
			}
		},
		Effect: func(request *scheduler.Request, answer scheduler.Answer) {
			if receipt.IsLarge(answer.Output) {
				run.large[request.EffectID] = answer.Output
			}
			if keeps(request.Path, request.Body.Size()) {
				asked[request.EffectID] = Effect{Request: request.Body, Output: answer.Output}
			} else if cell := run.byPath[request.Path]; cell != nil {
				cell.Abridged = true
			}
			if request.Tool != nil {
				tools[request.EffectID] = request.Tool.Name
			}
		},
	})
	if err != nil {
		run = recorded(r)
		run.Unverified = err
		return run
	}
	for _, cell := range run.Cells {
		for i := range cell.Effects {
			e := &cell.Effects[i]
			e.Tool = tools[e.ID]
			if whole, ok := asked[e.ID]; ok {
				e.Request, e.Digest, e.Output = whole.Request, whole.Request.Digest(), whole.Output
			}
		}
		if cell.Status == receipt.StatusSkipped {
			cell.WhySkipped = run.whySkipped(cell)
		}
	}
	run.sort()
	return run
}

// NoneInFull is for a view that needs no cell's large values.
func NoneInFull(string) bool { return false }

func recorded(r *receipt.Receipt) *Run {
	run := &Run{Receipt: r, byPath: make(map[string]*Cell, len(r.Cells)), large: map[receipt.EffectID]value.Value{}}
	for _, record := range r.Cells {
		cell := &Cell{Path: record.Path, Status: record.Status, Work: record.Work, Failure: record.Failure()}
		cell.Outputs = objectOrNothing(record.Outputs)
		if details := record.Details; details != nil {
			cell.OutputDigests, cell.ShadowOut = details.OutputDigests, details.ShadowOut
		}
		run.Cells, run.byPath[cell.Path] = append(run.Cells, cell), cell
	}
	for _, e := range r.Effects {
		if cell := run.byPath[e.Path]; cell != nil {
			cell.Effects = append(cell.Effects, Effect{
				Kind: e.Kind, Turn: e.Turn, Attempt: e.Attempt, Call: e.Call, Request: e.Request, Digest: e.RequestDigest,
				Status: e.Status, Executor: e.Executor, Output: e.Output, Note: e.Note, Error: e.Error,
				ID: e.EffectID, By: e.By, Calls: e.Calls, Raw: e.Raw, Usage: e.Usage,
			})
		}
	}
	return run
}

func objectOrNothing(members []value.Member) value.Value {
	if object := value.Object(members...); object.Len() > 0 {
		return object
	}
	return value.Value{}
}

func sizeOf(members []value.Member) (size int) {
	for _, m := range members {
		size += m.Value.Size()
	}
	return size
}

func (c *Cell) observe(e scheduler.Event, sequence int, inFull bool) {
	c.Abridged = c.Abridged || !inFull
	if e.Status == "" || e.Status == receipt.StatusSkipped {
		c.organism, c.cell, c.Kind, c.delivered, c.started = e.Organism, e.Cell, e.Cell.Kind, e.Delivered, sequence
		if inFull {
			c.Inputs = objectOrNothing(e.Inputs)
		}
	} else if inFull && c.Status == receipt.StatusCommitted {
		c.Outputs, c.OutputDigests = objectOrNothing(e.Outputs), value.Value{}
	}
}

// Cell returns the cell at a path, or nil.
func (r *Run) Cell(path string) *Cell { return r.byPath[path] }

// sort puts the cells in declared order, each parent before its children.
func (r *Run) sort() {
	ranks := map[*organism.Cell]int{}
	frameStarted := map[string]int{} // rounds and items start in order
	for _, c := range r.Cells {
		if _, known := ranks[c.cell]; !known {
			for i := range c.organism.Cells {
				ranks[&c.organism.Cells[i]] = i
			}
		}
		if first, seen := frameStarted[c.prefix()]; !seen || c.started < first {
			frameStarted[c.prefix()] = c.started
		}
	}
	for _, c := range r.Cells { // a parent's path sorts before its children's
		if parent := r.parentOf(c.prefix()); parent != nil {
			c.order = slices.Clip(parent.order)
		}
		c.order = append(c.order, frameStarted[c.prefix()], ranks[c.cell])
	}
	slices.SortFunc(r.Cells, func(a, b *Cell) int { return slices.Compare(a.order, b.order) })
}

// prefix returns what the paths of the cell and its siblings start with.
func (c *Cell) prefix() string { return c.Path[:strings.LastIndexByte(c.Path, '/')+1] }

// parentOf returns the cell that ran the frame with this prefix, or nil for the root.
func (r *Run) parentOf(prefix string) *Cell {
	path := strings.TrimSuffix(prefix, "/")
	return cmp.Or(r.byPath[path], r.byPath[path[:max(0, strings.LastIndexByte(path, '/'))]])
}
