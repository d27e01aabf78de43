package view_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const forked = `
cells:
  - {id: slow, kind: agent, prompt: p, output: text}
  - {id: quick, kind: agent, prompt: p, output: text}
  - {id: next, kind: agent, prompt: p, output: text, after: [quick]}
  - {id: join, kind: agent, prompt: p, output: text, after: [slow, next]}
`

// replayed runs a manifest, and interrupts it at the first request of a cell named stop.
func replayed(t *testing.T, manifest, stop string) *view.Run {
	t.Helper()
	o, err := morphogen.Parse([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	r, err := scheduler.Run(ctx, o, value.Value{}, scheduler.Host{Concurrency: 1, Model: func(_ context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if r.Path == stop {
			interrupt()
		}
		return scheduler.Answer{Output: value.Text(strings.Repeat("x", 5000))}, ctx.Err() // large, and so mostly recorded by digest
	}})
	if err != nil {
		t.Fatal(err)
	}
	run := view.ReplayWithin(r, 1<<20)
	if run.Unverified != nil {
		t.Fatal(run.Unverified)
	}
	return run
}

// clockOf takes seconds, in which 0 is never.
func clockOf(now int64, spans map[string][2]int64) view.Clock {
	at := func(second int64) (t time.Time) {
		if second > 0 {
			t = time.Unix(second, 0)
		}
		return t
	}
	return view.Clock{Started: at(1), Now: at(now), Of: func(id receipt.EffectID) (time.Time, time.Time) {
		return at(spans[id.Path][0]), at(spans[id.Path][1])
	}}
}

func TestPlayback(t *testing.T) {
	for name, c := range map[string]struct {
		budgets, stop   string
		clock           view.Clock
		steps, critical string
	}{
		"without times, the longest chain is critical": {
			steps: "slow quick slow! quick! next next! join join!", critical: "quick next join",
		},
		"answers come in their own order": {
			clock: clockOf(0, map[string][2]int64{"slow": {1, 9}, "quick": {1, 2}, "next": {2, 3}, "join": {9, 10}}),
			steps: "slow quick quick! next next! slow! join join!", critical: "slow join",
		},
		"a call that waited for its place follows the one that made room": {
			clock: clockOf(0, map[string][2]int64{"slow": {1, 9}, "quick": {9, 10}, "next": {10, 11}, "join": {11, 12}}),
			steps: "slow quick slow! quick! next next! join join!", critical: "slow quick next join",
		},
		"a live run": {
			stop: "slow", clock: clockOf(5, map[string][2]int64{"slow": {1, 0}}),
			steps: "slow(running) quick(queued)", critical: "slow",
		},
		"a run that was cut": {
			budgets: "budgets: {maxSteps: 3}",
			steps:   "slow quick slow! quick! next next!", critical: "quick next",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := replayed(t, forked+c.budgets, c.stop).Play(c.clock)
			var steps, critical []string
			for _, step := range p.Steps {
				text := step.Cell.Path
				if step.Settles {
					text += "!"
				} else if status := p.Of(step.Cell).Status; status != "" {
					text += fmt.Sprintf("(%s)", status)
				}
				steps = append(steps, text)
			}
			for _, call := range p.Critical {
				critical = append(critical, call.Cell.Path)
			}
			if got := strings.Join(steps, " "); got != c.steps {
				t.Errorf("the steps are %s, want %s", got, c.steps)
			}
			if got := strings.Join(critical, " "); got != c.critical {
				t.Errorf("the critical path is %s, want %s", got, c.critical)
			}
		})
	}
}
