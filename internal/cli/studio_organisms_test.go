package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/morphogen-go/morphogen/internal/browsertest"
)

const greeting = `name: Greet
interface: {inputs: {who: in.who}, outputs: {text: hello.out}}
cells:
  - {id: in, kind: input, outputs: {who: text}}
  - {id: hello, kind: expr, with: {who: in.who}, expr: "'Hello, ' + who"}
`

func TestStudioRedrawsOrganismsOnSave(t *testing.T) {
	t.Parallel()
	s := startStudio(t, nil)
	b := s.browse("/organisms")
	b.WaitText(".tile", "Approve a refund")
	s.write("new/greet.morphogen.yaml", strings.Replace(greeting, "kind: expr", "kind: exp", 1))
	b.WaitText(".tile", "1 problem")
	b.Shots("organisms")

	b.Click(`.tile[href$="greet.morphogen.yaml"]`)
	b.WaitText("#problems", "greet.morphogen.yaml:5:23")
	if got := b.Text("#problems mark"); got != "exp" {
		t.Errorf("the mark is on %q", got)
	}
	b.Shots("organism-problems")
	s.write("new/greet.morphogen.yaml", greeting)
	b.WaitText("cell-graph", "hello")
	b.Type(named("/who"), "world")
	s.write("new/greet.morphogen.yaml", "cells: [")
	b.WaitFor(`document.getElementById("problems")`)
	s.write("new/greet.morphogen.yaml", strings.ReplaceAll(greeting, "hello", "welcome"))
	b.WaitText("cell-graph", "welcome")
	b.Click("#start")
	first := shownRun(b)
	if got := s.outputs(first); got != `{"text":"Hello, world"}` {
		t.Errorf("with what was typed before the saves, the outputs are %s", got)
	}

	s.write("new/greet.morphogen.yaml", strings.Replace(greeting, "Hello", "Welcome", 1))
	b.Go(s.origin + "/organisms/new/greet.morphogen.yaml")
	b.Click("#run-" + first + " button")
	if got := s.outputs(shownRun(b)); got != `{"text":"Welcome, world"}` {
		t.Errorf("redone with the edited file, the outputs are %s", got)
	}

	b.Go(s.origin + "/organisms/examples/invoice.morphogen.yaml")
	b.WaitText("#organism .notice", "nothing will answer")
	b.Shots("organism")

	// The studio has no model, so a redo takes the flags of the run.
	from := s.runExample("triage", "--max-agent-calls", "7")
	s.write("examples/triage.responses.json", `{"route": "billing"}`)
	b.Go(s.origin + "/organisms/examples/triage.morphogen.json")
	b.Click(`.stage [data-box="route"] .head`)
	b.WaitText("#cell", "classifier")
	b.Shots("organism-cell")
	b.Click("#cell button")
	redone := shownRun(b)
	if s.outputs(redone) == s.outputs(from) {
		t.Errorf("the cell was not asked again: %s", s.outputs(redone))
	}
	if got := s.receipt(redone).Get("host").Get("budgets").String(); got != `{"maxAgentCalls":7}` {
		t.Errorf("the redo has the budgets %s", got)
	}
}

func TestStudioTakesFilesAndShowsThemAtAGate(t *testing.T) {
	t.Parallel()
	s := startStudio(t, map[string]string{"page.html": "<script>alert(1)</script>", "check.morphogen.yaml": `
name: Check a scan
interface: {inputs: {scan: in.scan, page: in.page, copies: in.copies, paper: in.paper}, outputs: {copies: in.copies, paper: in.paper}}
cells:
  - id: in
    kind: input
    outputs:
      scan: file
      page: file
      copies: {type: json, schema: {type: integer, minimum: 1}, default: 1}
      paper: {type: choice, labels: [A4, Letter], default: A4}
  - {id: look, kind: gate, with: {scan: in.scan, page: in.page}, prompt: Is it legible?, output: {kind: choice, labels: [yes, no]}}`})
	b := s.browse("/organisms/check.morphogen.yaml")
	b.Click("#start")
	b.WaitText(".refusal", "choose a file")
	pdf, _ := filepath.Abs("../../manifests/jobs/invoices/inbox/hosting.pdf")
	browsertest.Run(b, chromedp.SetUploadFiles(chromedp.CSS(named("/scan")), []string{pdf}))
	browsertest.Run(b, chromedp.SetUploadFiles(chromedp.CSS(named("/page")), []string{filepath.Join(s.dir, "page.html")}))
	b.Type(named("/copies"), "0")
	b.Click("#start")
	b.WaitText(".refusal", `"copies"`)
	b.Shots("organism-refused")
	b.Type(named("/copies"), "9007199254740993")
	b.Click("#start")
	run := shownRun(b)

	b.Go(s.origin + "/gates")
	b.WaitText(".code", "<script>alert(1)</script>")
	b.WaitFor(`document.querySelector("iframe[title='hosting.pdf']")`)
	b.Shots("gate-files")
	served := browsertest.Eval[string](b, `fetch(document.querySelector("a[href*='page.html']").href).then(r => r.headers.get("Content-Type"))`)
	if served != "application/octet-stream" {
		t.Errorf("an HTML file is served as %s", served)
	}
	s.morphogen("approve", run, "look", "--choice", "yes") // the studio drives it, so it needs no resume
	if got := s.outputs(run); got != `{"copies":9007199254740993,"paper":"A4"}` {
		t.Errorf("the outputs are %s", got)
	}
}
