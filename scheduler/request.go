package scheduler

import (
	"iter"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Request asks a driver for one effect.
type Request struct {
	receipt.EffectID
	Kind receipt.Kind
	Cell *organism.Cell
	// Body is the request as JSON: all that a model may be shown of the run.
	Body value.Value

	// Files are those among the inputs in a model's Body, and LoggedFiles those
	// among the results in its toolLog, by the entry's index.
	Files       []organism.FileRef
	LoggedFiles map[int][]organism.FileRef
	// Replies holds a model's own raw replies, by turn, for the turns that are
	// in the toolLog and for the last attempt at this one. Providers need them
	// back as they gave them.
	Replies map[int]value.Value

	Tool *organism.Tool // of a tool call
	// Data is a tool's inputs by port, the value to store or write, or the
	// manifest to spawn.
	Data value.Value

	// [Run] sets the rest.

	// IdempotencyKey is the same for every attempt at a tool call in this run,
	// and for no other call.
	IdempotencyKey string
	// MaxOutputTokens, unless it is 0, is all that a model may be allowed: the
	// cell's limit, or less if a budget can bear no more.
	MaxOutputTokens int64
	// Blobs holds the bytes of files.
	Blobs Blobs
	// Stream, unless it is nil, takes a model's text as it comes.
	Stream func(text string)

	effect  *effect
	rebuild func() value.Value // gives a large Body again, so that none is held while it is queued
}

// Writes reports whether the effect may change the world, so that a call in
// flight must be awaited.
func (r *Request) Writes() bool {
	return r.Kind == receipt.KindSlotWrite || r.Kind == receipt.KindTool && r.Tool.Effect != organism.Read
}

// Budgets yields each allowance that covers the request, from the inside out,
// with the path of the cell that owns it. The root's path is "".
func (r *Request) Budgets() iter.Seq2[string, organism.Allowance] {
	return func(yield func(string, organism.Allowance) bool) {
		f := r.effect.at.frame
		for ; f.parent != nil; f = f.parent.at.frame {
			if child := f.parent.at.cell().Child; child != nil && !child.Allowance.Unlimited() && !yield(f.parent.path, child.Allowance) {
				return
			}
		}
		yield("", f.allowance)
	}
}
