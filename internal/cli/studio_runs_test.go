package cli_test

import (
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
)

func TestStudioListsRunsAsTheyHappen(t *testing.T) {
	t.Parallel()
	s := startStudio(t, nil)
	b := s.browse("/runs")
	b.WaitText("main", "No runs yet")
	b.Shots("runs-empty")

	triage := s.runExample("triage")
	b.WaitText("#run-"+triage, "complete")
	s.runExample("reviews")
	s.morphogen("run", "examples/refund.morphogen.yaml", "--args", "examples/refund.args.json")
	refund := s.lastRun()
	b.WaitText("#run-"+refund, "waiting")
	s.morphogen("run", "examples/reply.morphogen.yaml", "--args", "examples/reply.args.json")
	b.WaitText("#run-"+s.lastRun(), "failed")
	b.Shots("runs")

	const shown = `[...document.querySelectorAll("#runs tbody tr")].map(row => row.id).join()`
	b.Press("/")
	b.Type("input:focus", "REFUND")
	b.WaitFor(shown + ` == "run-` + refund + `"`)
	again := s.runExample("refund")
	b.WaitFor(shown + ` == "run-` + again + `,run-` + refund + `"`)
	if got := browsertest.Eval[string](b, "document.activeElement.value"); got != "REFUND" {
		t.Errorf("after a change, the field with the focus holds %q", got)
	}
	b.Click(`.segments a[href*="waiting"]`)
	b.WaitFor(shown + ` == "run-` + refund + `"`)
	b.Type("#search", "100%")
	b.WaitText("main", "No runs match")
}
