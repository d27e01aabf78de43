// Package reuse answers the requests of one run from another: to redo part of
// it, to test a manifest against it, or through a cache.
package reuse

import (
	"context"
	"iter"
	"maps"
	"regexp"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// A Recording is a receipt that verifies, with its answers in full.
type Recording struct {
	Receipt *receipt.Receipt
	// Ancestors are the runs that this one was redone from, nearest first. A
	// write of theirs has happened, even if this run did not get as far.
	Ancestors []*Recording

	fns        *organism.Registry
	entries    map[receipt.EffectID]*entry
	allowances map[string]organism.Allowance // that its model calls were under, by owner
}

type entry struct {
	receipt.Effect
	// question is zero for a request past a cut of which only the digest is known.
	question  value.Digest
	writes    bool
	recording *Recording
}

// Open verifies a receipt. fns must hold the fns that it uses.
func Open(r *receipt.Receipt, fns *organism.Registry) (*Recording, error) {
	rec := &Recording{Receipt: r, fns: fns, entries: make(map[receipt.EffectID]*entry, len(r.Effects)), allowances: map[string]organism.Allowance{}}
	for _, effect := range r.Effects {
		e := &entry{Effect: effect, recording: rec}
		if !e.Request.IsZero() {
			e.question = question(e.Request).Digest()
		}
		rec.entries[e.EffectID] = e
	}
	result, err := verify.Observe(r, fns, verify.Observer{Effect: func(request *scheduler.Request, answer scheduler.Answer) {
		if request.Kind == receipt.KindModel {
			maps.Insert(rec.allowances, request.Budgets())
		}
		if e := rec.entries[request.EffectID]; e != nil {
			e.question, e.Output = question(request.Body).Digest(), answer.Output
			e.writes = request.Kind == receipt.KindTool && request.Writes()
		}
	}})
	if err != nil {
		return nil, err
	}
	return rec, result.Err()
}

// Slots returns a store with the slots as the run found them.
func (rec *Recording) Slots(ctx context.Context) *scheduler.Memory {
	slots := new(scheduler.Memory)
	for _, effect := range slices.Backward(rec.Receipt.Effects) { // so that the first look at each stands
		if e := rec.entries[effect.EffectID]; e.succeeded() && (e.Kind == receipt.KindSlotRead || e.Kind == receipt.KindSlotWrite) {
			_ = slots.SetSlot(ctx, e.Request.Get("slot").TextOrEmpty(), e.Request.Get("key").TextOrEmpty(), e.Output) // memory does not fail
		}
	}
	return slots
}

// question leaves out of a request what only says where it was made, and how
// its answer will be treated.
func question(body value.Value) value.Value {
	var asked []value.Member
	for name, v := range body.Members() {
		if name != "path" && name != "budget" && name != "effect" {
			asked = append(asked, value.Member{Name: name, Value: v})
		}
	}
	return value.Object(asked...)
}

// asks reports whether the entry, which may be nil, records the same question.
func (e *entry) asks(r *scheduler.Request) bool {
	switch {
	case e == nil || e.Kind != r.Kind:
		return false
	case e.question.IsZero():
		return e.RequestDigest == r.Body.Digest()
	}
	return e.question == question(r.Body).Digest()
}

func (e *entry) succeeded() bool { return e.Status == "" && e.Error == nil }

// mayHaveWritten reports whether a call without a result could have reached its tool.
func (e *entry) mayHaveWritten() bool {
	return e.Status == receipt.StatusWaiting && e.Sent || e.Error != nil && e.Error.Code != organism.EffectUnbound
}

// attempts yields the records of this very request. A tool is asked the same
// in each attempt, so any of them will do.
func (rec *Recording) attempts(r *scheduler.Request) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for id := firstAlike(r.EffectID, r.Kind); rec.entries[id].asks(r); id.Attempt++ {
			if !yield(rec.entries[id]) || r.Kind != receipt.KindTool {
				return
			}
		}
	}
}

func firstAlike(id receipt.EffectID, kind receipt.Kind) receipt.EffectID {
	if kind == receipt.KindTool {
		id.Attempt = 0
	}
	return id
}

// request rebuilds a recorded request. Those of a whole run may not fit in memory.
func (rec *Recording) request(id receipt.EffectID) (body value.Value) {
	_, _ = verify.Observe(rec.Receipt, rec.fns, verify.Observer{Effect: func(r *scheduler.Request, _ scheduler.Answer) { // it has verified before
		if r.EffectID == id {
			body = r.Body
		}
	}})
	return body
}

// A place is where a question is asked, in whichever item of an each. Rounds
// stay apart: a loop that asks the same again wants a newer answer.
type place struct {
	id       receipt.EffectID
	question value.Digest
}

var itemIndex = regexp.MustCompile(`/i\d+/`)

func placeOf(id receipt.EffectID, kind receipt.Kind, question value.Digest) place {
	id.Path = itemIndex.ReplaceAllString(id.Path, "/i/")
	return place{firstAlike(id, kind), question}
}
