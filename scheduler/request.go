package scheduler

import (
	"errors"
	"iter"
	"strings"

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

	// Inputs are all of a model cell's, hidden ones too. They are for the host alone.
	Inputs organism.Inputs
	// Files are those among the inputs in a model's Body, and LoggedFiles those
	// among the results in its toolLog, by the entry's index.
	Files       []organism.FileRef
	LoggedFiles map[int][]organism.FileRef
	// Replies holds a model's own raw replies, by turn, for the turns that are
	// in the toolLog and for the last attempt at this one. Providers need them
	// back as they gave them.
	Replies map[int]value.Value

	// Question is the contract of a model's answer or of a decision.
	Question *organism.Model

	Tool *organism.Tool // of a tool call, or of its confirmation
	// Reason is set on a confirmation that the layer demands. Only a person should give that one.
	Reason string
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
	// InDoubt marks a write that went out before a crash, and has no answer.
	InDoubt bool
	// Blobs holds the bytes of files.
	Blobs Blobs
	// Stream, unless it is nil, takes a model's text as it comes.
	Stream func(text string)

	// A request may outlive its run, whose effects then serve another. So only
	// the machine and its driver use effect, and others get the next three.
	effect       *effect
	budgets      *cover
	recordedBody value.Value
	bodyDigest   value.Digest // in place of that

	run     runName
	check   func(value.Value) error
	seen    *value.Digest      // of a slot write: what the run takes the slot to hold
	rebuild func() value.Value // gives a large Body again, so that none is held while it is queued
}

// RunID tells apart runs that share an executor.
func (r *Request) RunID() string { return r.run.String() }

// Accepts says why a decision, or a tool's result, would not be taken, so that a
// person can be told before it is recorded. It may be called from any goroutine.
func (r *Request) Accepts(decision value.Value) error {
	if r.Question == nil {
		if failure := r.Tool.CheckResult(decision); failure != nil {
			return errors.New(failure.Message)
		}
		return nil
	}
	if failure := r.Question.Output.Check("the answer for", decision); failure != nil {
		_, reason, _ := strings.Cut(failure.Message, ": ")
		return errors.New(reason)
	}
	if r.check == nil {
		return nil
	}
	return r.check(decision)
}

// Record returns the effect as it is recorded when it has this answer.
func (r *Request) Record(answer Answer) receipt.Effect {
	return receipt.Effect{EffectID: r.EffectID, Kind: r.Kind, Request: r.recordedBody, RequestDigest: r.bodyDigest, Answer: normalise(r.Kind, answer)}
}

// Withdrawal returns the journal's entry that says that a write in doubt did
// not happen, and so may go out again.
func (r *Request) Withdrawal() receipt.Effect {
	return receipt.Effect{EffectID: r.EffectID, Kind: r.Kind, Answer: Answer{Status: receipt.StatusWaiting}}
}

// Matches reports whether an effect records this very request.
func (r *Request) Matches(e *receipt.Effect) bool {
	return e.EffectID == r.EffectID && e.Kind == r.Kind && e.RequestDigest == r.bodyDigest && e.Request.Equal(r.recordedBody)
}

// Writes reports whether the effect may change the world, so that a call in
// flight must be awaited.
func (r *Request) Writes() bool {
	return r.Kind == receipt.KindSlotWrite || r.Kind == receipt.KindTool && r.Tool.Effect != organism.Read
}

// NeedsPerson reports whether only a person can settle the request, once it waits.
func (r *Request) NeedsPerson() bool {
	return r.Kind.IsDecision() || r.InDoubt && r.Tool.Effect == organism.Write
}

// SlotWrite returns what a request of that kind asks for.
func (r *Request) SlotWrite() SlotWrite {
	return SlotWrite{r.Cell.Slot.Name, r.slotKey(), r.Data, r.seen}
}

// A cover is an allowance within those of the cells around it. It never changes,
// and leads to no frame, since the root's serves the next run.
type cover struct {
	owner     string
	allowance organism.Allowance
	outer     *cover
}

// Budgets yields each allowance that covers the request, from the inside out,
// with the path of the cell that owns it. The root's path is "".
func (r *Request) Budgets() iter.Seq2[string, organism.Allowance] {
	return func(yield func(string, organism.Allowance) bool) {
		for c := r.budgets; c != nil; c = c.outer {
			if !yield(c.owner, c.allowance) {
				return
			}
		}
	}
}
