package harness_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

var race = harness.Race{Case: workload.Chain(1).Case, Samples: 3, Batch: 2}

func TestContendersTakeTurnsAndScoreTheirMedians(t *testing.T) {
	var order strings.Builder
	scripted := func(name string, times ...time.Duration) harness.Contender {
		return harness.Contender{Name: name, SetUp: func(context.Context, *harness.Rig) (harness.Sampler, error) {
			return func(_ context.Context, cases []workload.Case) (harness.Cost, error) {
				order.WriteString(name)
				return harness.Cost{Elapsed: times[cases[0].Argument.N/len(cases)]}, nil
			}, nil
		}}
	}
	// The first time of each is its warm-up.
	got, err := race.Run(t.Context(), []harness.Contender{scripted("a", 900, 60, 20, 40), scripted("b", 900, 2, 800, 8)})
	want := []harness.Score{{Name: "a", Cost: harness.Cost{Elapsed: 20}}, {Name: "b", Cost: harness.Cost{Elapsed: 4}}}
	if err != nil || !slices.Equal(got, want) || order.String() != "ab"+"ab"+"ba"+"ab" {
		t.Errorf("got %v, %v, in the order %s", got, err, &order)
	}
}

func TestOneWrongResultEndsARaceAndTakesItDown(t *testing.T) {
	lateSlip := func(_ context.Context, s workload.State) (workload.State, error) {
		if s.N == 6 {
			s.Text = ""
		}
		return s.Add(1), nil
	}
	for name, sampler := range map[string]harness.Sampler{"in turn": harness.InTurn(lateSlip), "at once": harness.AtOnce(lateSlip)} {
		takenDown := false
		_, err := race.Run(t.Context(), []harness.Contender{{SetUp: func(_ context.Context, rig *harness.Rig) (harness.Sampler, error) {
			rig.Defer(func() error { takenDown = true; return nil })
			return sampler, nil
		}}})
		if !errors.Is(err, workload.ErrWrongResult) || !takenDown {
			t.Errorf("%s: got %v; taken down: %t", name, err, takenDown)
		}
	}
}
