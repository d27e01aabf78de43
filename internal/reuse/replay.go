package reuse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// replay runs o on nothing but the recording, and returns the first change, if
// any. The receipt is nil unless the recording stands for all of that run.
func (rec *Recording) replay(o *organism.Organism, budgets value.Value, trace func(scheduler.Event)) (*receipt.Receipt, *receipt.Difference, error) {
	old := rec.Receipt
	m, err := scheduler.New(o, old.Args, scheduler.Options{Budgets: budgets, Prices: old.Prices(), Trace: trace})
	if err != nil {
		return nil, nil, fmt.Errorf("the recorded arguments no longer fit: %w", err)
	}
	var change *receipt.Difference
	unasked, tighter := maps.Clone(rec.entries), false
	drive(m, func(r *scheduler.Request) scheduler.Answer {
		if e := rec.entries[r.EffectID]; e.asks(r) {
			delete(unasked, r.EffectID)
			tighter = tighter || r.Kind == receipt.KindModel && rec.isTighter(r)
			return e.Answer
		}
		if change == nil {
			change = rec.requestChange(r.EffectID, r.Body)
		}
		return unknown
	})
	if change != nil {
		return nil, change, nil
	}
	if tighter {
		if err := rec.weigh(o, budgets); err != nil {
			return nil, nil, err
		}
	}
	for _, e := range old.Effects {
		if unasked[e.EffectID] != nil && e.Unused {
			m.Keep(e)
		} else if unasked[e.EffectID] != nil && change == nil {
			change = rec.requestChange(e.EffectID, value.Value{})
		}
	}
	now := m.Receipt()
	// The machine takes refusals on trust, and counts no calls; a verifier does.
	switch result, err := verify.Receipt(now, rec.fns); {
	case err != nil:
		return nil, nil, err
	case !result.OK:
		return nil, &receipt.Difference{Path: result.Path, Field: result.Field, A: result.Recorded, B: result.Replayed}, nil
	}
	if change == nil {
		change = resultChange(old, now)
	}
	return now, change, nil
}

func (rec *Recording) requestChange(id receipt.EffectID, body value.Value) *receipt.Difference {
	asked := func(body value.Value) value.Value {
		if body.IsZero() {
			return body
		}
		return question(body)
	}
	field := "request" + strings.TrimPrefix(id.String(), id.Path)
	return narrow(id.Path, field, asked(rec.request(id)), asked(body))
}

// resultChange compares what the callers of two runs get.
func resultChange(old, now *receipt.Receipt) *receipt.Difference {
	if now.Failure != nil && (old.Failure == nil || *old.Failure != *now.Failure) || old.Failure != nil && now.Failure == nil {
		path, was := describeFailure(old.Failure, "")
		path, is := describeFailure(now.Failure, path)
		return &receipt.Difference{Path: path, Field: "failure", A: was, B: is}
	}
	for _, name := range names(old.Outputs, now.Outputs) {
		if was, is := old.Outputs.Get(name), now.Outputs.Get(name); !was.Equal(is) {
			cell, _, _ := strings.Cut(rootOf(now).Get("interface").Get("outputs").Get(name).TextOrEmpty(), ".")
			return narrow(cell, "outputs."+name, was, is)
		}
	}
	if old.Outcome != now.Outcome {
		return &receipt.Difference{Field: "outcome", A: value.Text(old.Outcome), B: value.Text(now.Outcome)}
	}
	return nil
}

func describeFailure(f *receipt.Failure, otherPath string) (path string, text value.Value) {
	if f == nil {
		return otherPath, value.Value{}
	}
	return f.Path, value.Text(f.Error())
}

func rootOf(r *receipt.Receipt) value.Value { return r.Manifests.Get(r.ManifestDigest.String()) }

// narrow descends to the first member in which two values differ.
func narrow(path, field string, was, is value.Value) *receipt.Difference {
	if was.Kind() == value.KindObject && is.Kind() == value.KindObject {
		for _, name := range names(was, is) {
			if !was.Get(name).Equal(is.Get(name)) {
				return narrow(path, field+"."+name, was.Get(name), is.Get(name))
			}
		}
	}
	return &receipt.Difference{Path: path, Field: field, A: was, B: is}
}

func names(a, b value.Value) []string {
	members := maps.Collect(a.Members())
	maps.Insert(members, b.Members())
	return slices.Sorted(maps.Keys(members))
}
