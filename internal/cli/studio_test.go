package cli_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestStudioFromFormToComparison(t *testing.T) {
	t.Parallel()
	s, goOn := incidentStudio(t)
	b := s.browse("/runs")
	start := func(alert string) string {
		b.Click(`.bar a[href="/organisms"]`)
		b.Click(`.tile[href$="incident.morphogen.yaml"]`)
		b.Type(named("/alert"), alert)
		b.Type(named("/services"), `["web", "payments"]`)
		b.Click("#start")
		return shownRun(b)
	}
	first := start("Checkout returns 502")
	b.WaitFor(exists(box("brief") + ".running"))
	b.Click(`.bar a[href="/runs"]`)
	b.WaitFor(exists("#run-" + first + " .took:not(.none)"))
	b.Click("#run-" + first + " a")
	b.WaitFor(exists(box("brief") + ".running"))
	goOn()
	b.WaitFor(exists(box("wake") + ".waiting"))
	b.WaitText(".count", "1")
	b.Click(`.bar a[href="/runs"]`)
	b.WaitText("#run-"+first, "waiting") // though the studio still drives it

	b.Click(`.bar a[href="/gates"]`)
	b.WaitText(".input", "the payments pool is exhausted")
	b.Type("#note", "It is costing orders")
	b.Click(`button[value='"wake"']`)
	b.WaitText(".outcome", "complete")
	b.Click(box("wake") + " .name")
	b.WaitText("#inspector", "It is costing orders")
	if verdict := s.morphogen("verify", first); !strings.HasPrefix(verdict, `{"ok":true,"outcome":"complete"`) {
		t.Errorf("verify says %s", verdict)
	}

	second := start("Checkout is slow")
	b.WaitText(".outcome", "complete")
	b.Click(`.bar a[href="/runs"]`)
	b.WaitText("#run-"+first+" .cost", "$0.0")
	b.Click("#run-" + first + " input")
	b.Click("#run-" + second + " input")
	b.Shots("runs-ticked")
	b.Click("#compare button")
	b.WaitText("#first", "args.page.alert")
}

func TestStudioRedoesARunThatItHoldsAtAGate(t *testing.T) {
	t.Parallel()
	s, goOn := incidentStudio(t)
	goOn()
	b := s.browse("/organisms/incident.morphogen.yaml")
	b.Type(named("/alert"), "Checkout returns 502")
	b.Type(named("/services"), `["web"]`)
	b.Click("#start")
	run := shownRun(b)
	b.WaitText("#notices", "waits for a person")
	b.Go(s.origin + "/runs/" + run + "#cell=brief")

	config, _ := os.ReadFile(filepath.Join(s.dir, "morphogen.yaml"))
	s.write("morphogen.yaml", "executors: broken")
	b.Click(".redo button")
	b.WaitText(".redo .refusal", "morphogen.yaml")
	if got := s.outcome(run); got != "waiting" {
		t.Errorf("a run that is held at a gate is listed as %s", got)
	}
	if said, _ := s.command("cancel", run).CombinedOutput(); !strings.Contains(string(said), "another process is driving") {
		t.Errorf("a redo that was refused took the run from its process: %s", said)
	}
	s.write("morphogen.yaml", string(config))
	b.Click(".redo button")
	b.WaitText(".heading", "a redo of "+run)
	b.WaitText("#notices", "waits for a person")
	if got := s.outcome(run); got != "redone" {
		t.Errorf("the first run is %s", got)
	}
}

// markup would leave an element of the class planted in any place that took it for HTML.
const markup = `"'></textarea></title></script></svg><b class=planted><img src=x onerror=alert(1)>`

func TestStudioShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	const file = `"><b class=planted>#?%.morphogen.yaml`
	quoted := value.Text(markup).String()
	fill := strings.NewReplacer("MARKUP", quoted, "CEL", value.Text("value != "+quoted+` + "?"`).String()).Replace
	s := startStudio(t, map[string]string{
		file: fill(`
name: MARKUP
note: MARKUP
interface: {inputs: {text: in.text, data: in.data}, outputs: {text: fix.out}}
cells:
  - id: in
    kind: input
    outputs:
      text: {type: text, description: MARKUP}
      data: {type: json, default: {MARKUP: MARKUP}, schema: {properties: {MARKUP: {description: MARKUP, enum: [MARKUP]}}, type: object}}
  - {id: ask, kind: agent, with: {text: {from: in.text, when: CEL}}, system: MARKUP, prompt: MARKUP, view: {note: MARKUP}, output: {kind: json, schema: {type: object}}}
  - {id: call, kind: tool, tool: echo, with: {text: in.text}}
  - {id: caught, kind: fn, fn: echo.v1, with: {value: {from: call.text, on: fail}}}
  - id: fix
    kind: gate
    with: {text: in.text, asked: ask.out, flat: {value: {MARKUP: MARKUP}}, failure: caught.value}
    prompt: "![image](https://other.example/i.png) [link](javascript:alert(1)) <b class=planted>"
    view: {note: MARKUP}
    prefill: asked
    output: {kind: json, schema: {type: object}}`),
		"broken.morphogen.yaml": fill(`cells: [{id: a, kind: MARKUP, MARKUP: 1}]`),
		"responses.yaml":        fill(`ask: {MARKUP: MARKUP, nested: {MARKUP: [MARKUP]}}`),
		"tools.yaml":            fill(`tools: {echo: {description: MARKUP, inputs: {text: text}, effect: read, stdin: "{{text}}", stdout: text, command: "cat >&2; exit 1"}}`),
	}, "--responses", "responses.yaml", "--config", "tools.yaml")
	b := s.browse("/organisms")
	check := func(selector string) {
		t.Helper()
		b.WaitText(selector, "</svg><b class=planted>")
		if browsertest.Eval[bool](b, `document.querySelector(".planted, img, [href^='javascript']") != null`) {
			t.Errorf("markup became an element at %s", browsertest.Eval[string](b, "location.href"))
		}
	}
	check(".tile")
	b.Click(`.tile[href*="broken"]`)
	check("#problems")
	b.Go(s.origin + "/organisms/" + url.PathEscape(file) + "?cell=ask")
	check("#cell")
	b.Shots("markup-organism")
	var runs []string
	for i := range 2 {
		b.Go(s.origin + "/organisms/" + url.PathEscape(file))
		b.Type(named("/text"), markup+strings.Repeat("!", i))
		b.Click("#start")
		runs = append(runs, shownRun(b))
		check("h1")
	}

	b.Go(s.origin + "/gates?" + url.Values{"run": {runs[0]}, "at": {"fix"}, "done": {markup}}.Encode())
	check(".input")
	b.Shots("markup-gate")
	b.Click(`a[href*="json=1"]`)
	b.Type(named("/answer"), quoted)
	b.Click(".answer button")
	b.WaitText(".refusal", "object")
	answer := value.Object().With(markup, value.Text(markup)).String()
	s.morphogen("approve", runs[0], "fix", "--value", answer, "--note", markup, "--by", markup)
	check("#settled h2")
	s.outputs(runs[0])

	s.morphogen("show", runs[0], "--html", "run.html")
	for _, page := range []string{s.origin + "/runs/" + runs[0], "file://" + filepath.Join(s.dir, "run.html")} {
		b.Go(page)
		for _, cell := range []string{"ask", "call", "fix"} {
			b.Click(box(cell) + " .name")
			check(`#inspector [data-cell="` + cell + `"]`)
		}
	}
	b.Go(s.origin + "/compare?a=" + runs[0] + "&b=" + runs[1])
	check("#first")
	b.Go(s.origin + "/runs?" + url.Values{"q": {markup}}.Encode())
	check("#runs")
	b.Shots("markup-runs")
	b.ExpectError("404")
	b.Go(s.origin + "/organisms/" + url.PathEscape(strings.ReplaceAll(markup, `"`, "")))
	b.WaitText("main", "<b class=planted>")
	b.Shots("not-found")
}

func TestStudioHoldsConfigUntilItIsTrusted(t *testing.T) {
	t.Parallel()
	config := "tools: {mark: {outputs: {text: text}, stdout: text, command: 'echo %s | tee mark'}}"
	s := startStudio(t, map[string]string{
		"morphogen.yaml":   fmt.Sprintf(config, "first"),
		"m.morphogen.yaml": "{interface: {outputs: {text: m.text}}, cells: [{id: m, kind: tool, tool: mark}]}",
	})
	b := s.browse("/organisms/m.morphogen.yaml")
	b.WaitText(".heading", "cannot run yet")
	b.Click("#start")
	b.WaitText(".refusal", "morphogen trust")
	b.Shots("organism-held")
	if _, err := os.Stat(filepath.Join(s.dir, "mark")); err == nil {
		t.Error("the held tool ran")
	}
	s.morphogen("trust")
	b.Click("#start")
	run := shownRun(b)
	if got := s.outputs(run); got != `{"text":"first"}` {
		t.Errorf("the outputs are %s", got)
	}

	s.write("morphogen.yaml", fmt.Sprintf(config, "second"))
	b.Go(s.origin + "/organisms/m.morphogen.yaml?cell=m")
	b.Click("#cell button")
	b.WaitText("#cell .refusal", "morphogen trust")
}
