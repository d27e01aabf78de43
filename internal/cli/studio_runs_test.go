package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"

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

func TestStudioByKeyboardAndToItsEnd(t *testing.T) {
	t.Parallel()
	s, _ := crowdedStudio(t, 53)
	b := s.browse("/runs")
	b.Click("#theme")
	b.Press("]")
	b.WaitFor(`document.querySelectorAll("#runs tbody tr").length == 3 && document.documentElement.dataset.theme == "dark"`)
	b.Click("#theme")
	b.Shots("runs-older")
	b.Press("jjjk" + kb.Enter)
	if got := shownRun(b); got != "r00000000002" {
		t.Errorf("the keys opened %s", got)
	}

	b.Go(s.origin + "/organisms/examples/refund.morphogen.yaml")
	b.Click("#start")
	run := shownRun(b)
	b.Go(s.origin + "/organisms")
	for _, name := range []string{"examples", "greet.morphogen.yaml"} {
		if err := os.RemoveAll(filepath.Join(s.dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	b.WaitText("main", "No organisms here")
	b.WaitText(".count", "1")

	b.ExpectError("net::ERR_")
	s.stop()
	b.WaitFor(`document.getElementById("offline").checkVisibility()`)
	b.Shots("disconnected")
	s.morphogen("approve", run, "approve", "--choice", "refund", "--resume")
	if got := s.outcome(run); got != "complete" {
		t.Errorf("resumed after the studio's end, the run is %s", got)
	}
}
