package main

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

func TestPick(t *testing.T) {
	if got, err := pick(allRows(), "d1,M1/10,M2"); err != nil || fmt.Sprint(got) != "[D1/200 M1/10 M2/1000]" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := pick(allRows(), "M1,M9"); err == nil {
		t.Error("M9 was accepted")
	}
}

// Three runs reach every branch of the triage. Nothing here looks at their times.
func TestEveryEngineInMemoryIsHeldToTheOracle(t *testing.T) {
	rows, err := pick(allRows(), "M1/10,M2,M3,M4")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range rows {
		for _, c := range slices.Concat(contenders{r.ours, r.expr}, r.peers) {
			if c.Name == "" {
				continue
			}
			t.Run(fmt.Sprint(r, " ", c.Name), func(t *testing.T) {
				t.Parallel()
				var rig harness.Rig
				defer rig.Close()
				sample, err := c.SetUp(t.Context(), &rig)
				if err != nil {
					t.Fatal(err)
				}
				cases := []workload.Case{r.oracle.Case(0), r.oracle.Case(1), r.oracle.Case(2)}
				if _, err := sample(t.Context(), cases); err != nil {
					t.Error(err)
				}
				cases[0].Want.N++
				if _, err := sample(t.Context(), cases[:1]); !errors.Is(err, workload.ErrWrongResult) {
					t.Errorf("a wrong result gave %v", err)
				}
			})
		}
	}
}
