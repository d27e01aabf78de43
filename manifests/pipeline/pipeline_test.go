package pipeline_test

import (
	"testing"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
)

func load(tb testing.TB) *organism.Organism {
	tb.Helper()
	var tools []organism.Callable
	for _, entry := range new(forge.Repo).Tools() {
		tools = append(tools, entry.Tool)
	}
	registry, err := cells.Builtins().With(tools...)
	if err != nil {
		tb.Fatal(err)
	}
	o, err := pipeline.Load(registry)
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

// A call of any other tool that was in flight at a crash would wait for a person.
func TestEveryToolCanBeCalledAgain(t *testing.T) {
	tools := load(t).Signatures().Get("tools")
	for name, signature := range tools.Members() {
		if effect := organism.Effect(signature.Get("effect").TextOrEmpty()); effect != organism.Read && effect != organism.Idempotent {
			t.Errorf("%s is a %s", name, effect)
		}
	}
	if tools.Get("workspace.edit").IsZero() {
		t.Error("the tools of the spawned tasks are missing")
	}
}

func TestOnlyTheLatestReviewIsDoneAgain(t *testing.T) {
	paths := []string{"plan/r0/qa", "build/r9/review/qa", "build/r10/review/qa", "build/r2/review/qa", "build/r11/work/r0/tasks"}
	for phase, want := range map[pipeline.Phase]string{pipeline.PlanPhase: "plan", pipeline.WorkPhase: "build", pipeline.ReviewPhase: "build/r10/review", pipeline.ShipPhase: ""} {
		if got := pipeline.StartOf(phase, paths); got != want {
			t.Errorf("%s starts at %q, want %q", phase, got, want)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		load(b)
	}
}
