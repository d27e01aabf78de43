package store_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

const gated = `
cells:
  - {id: draft, kind: agent, prompt: Draft., output: text}
  - {id: note, kind: slot, name: last, mode: write, with: {data: draft.out}}
  - {id: check, kind: gate, prompt: Send?, after: [note], output: {kind: choice, labels: [send]}}
  - {id: send, kind: agent, prompt: Send., after: [check], output: text}
`

func TestTimesOutliveResumesAndGoWithTheirRun(t *testing.T) {
	dir, o, ctx := t.TempDir(), load(t, gated), t.Context()
	s, began := open(t, dir), time.Now().Truncate(time.Microsecond)
	var whileAsked map[receipt.EffectID]store.Span
	says := func(context.Context, *scheduler.Request) (answer scheduler.Answer, err error) {
		whileAsked, err = s.Times(ctx, "run")
		return scheduler.Answer{Output: value.Text("send")}, err
	}
	drive := func(gate scheduler.Executor, journal *store.Journal) map[receipt.EffectID]store.Span {
		t.Helper()
		defer journal.Close()
		r, err := scheduler.Run(ctx, o, value.Value{}, scheduler.Host{Store: s, Journal: journal, Model: says, Gate: gate})
		must(t, err)
		must(t, journal.Finish(ctx, o.Manifest, r))
		spans, err := s.Times(ctx, "run")
		must(t, err)
		return spans
	}
	at := func(path string) receipt.EffectID { return receipt.EffectID{Path: path} }

	journal, err := s.Start(ctx, "run", "", nil)
	must(t, err)
	first := drive(nil, journal)
	if live := whileAsked[at("draft")]; live.Asked.IsZero() || !live.Answered.IsZero() {
		t.Errorf("a call in flight has %v", live)
	}
	if gate := first[at("check")]; gate.Asked.IsZero() || !gate.Answered.IsZero() {
		t.Errorf("a gate that waits has %v", gate)
	}

	journal, err = s.Adopt(ctx, "run")
	must(t, err)
	last := drive(says, journal)
	if last[at("draft")] != first[at("draft")] || last[at("check")].Asked != first[at("check")].Asked {
		t.Errorf("a resume changed %v to %v", first, last)
	}
	before := began
	for _, path := range []string{"draft", "note", "check", "send"} {
		span := last[at(path)]
		if span.Asked.Before(before) || span.Answered.Before(span.Asked) {
			t.Errorf("%s has %v, after %v", path, span, before)
		}
		before = span.Answered
	}

	execute(t, dir, `UPDATE run_times SET body = x'00'`)
	if _, err := s.Times(ctx, "run"); err == nil || !strings.Contains(err.Error(), "the record of times of the run run") {
		t.Errorf("damaged times gave %v", err)
	}
	_, err = s.Collect(ctx, store.Keep{}, false)
	if must(t, err); rowsIn(t, dir, "run_times") != 0 {
		t.Error("gc left the times of a run that it removed")
	}
}
