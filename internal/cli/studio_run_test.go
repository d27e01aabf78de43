package cli_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism/value"
)

const incident = `
name: Incident briefing
interface: {inputs: {alert: page.alert, services: page.services}, outputs: {briefing: brief.out}}
cells:
  - {id: page, kind: input, outputs: {alert: text, services: json}}
  - id: severity
    kind: classifier
    with: {alert: page.alert}
    prompt: How severe is this alert?
    output: {kind: choice, labels: [major, minor]}
    retry: {attempts: 2}
  - id: logs
    kind: each
    over: service
    maxItems: 10
    with: {service: page.services}
    manifest:
      interface: {inputs: {service: item.service}, outputs: {finding: read.out}}
      cells:
        - {id: item, kind: input, outputs: {service: text}}
        - {id: read, kind: agent, with: {service: item.service}, prompt: Read the logs of the service., output: text}
  - id: brief
    kind: agent
    inputs: {findings: json, severity: text}
    with: {findings: logs.finding, severity: {from: severity.out, guard: {equals: major}}}
    prompt: Brief the engineer on call.
    output: text
  - {id: shelve, kind: fn, fn: echo.v1, with: {value: {from: severity.out, guard: {equals: minor}}}}
  - {id: wake, kind: gate, with: {briefing: brief.out}, prompt: Wake the engineer?, output: {kind: choice, labels: [wake, wait]}}
`

// incidentStudio has a loopback model, which holds its briefing until it is told to go on.
func incidentStudio(t *testing.T) (s *studio, goOn func()) {
	held := make(chan struct{})
	goOn = sync.OnceFunc(func() { close(held) })
	model := modeltest.Start(t, func(c modeltest.Call) modeltest.Reply {
		reply := modeltest.Reply{Text: "Nothing unusual.", Usage: &modeltest.Usage{In: 1200, Out: 80}, Delay: 40 * time.Millisecond}
		switch has := func(word string) bool { return strings.Contains(c.Text, word) }; {
		case has("Brief the"):
			<-held
			reply.Text = "Checkout fails because the payments pool is exhausted."
		case has("How severe") && has("slow"):
			reply.Text = `{"answer":"minor"}`
		case has("How severe") && has("urgent"):
			reply.Text = `{"answer":"major"}`
		case has("How severe"):
			reply.Text = `{"answer":"urgent"}`
		case has("payments"):
			reply.Text, reply.Delay = "The connection pool is exhausted.", 200*time.Millisecond
		}
		return reply
	})
	t.Cleanup(goOn)
	s = newStudioProject(t, map[string]string{
		"incident.morphogen.yaml": incident,
		"morphogen.yaml":          fmt.Sprintf("executors: {local: {model: openai/test-model, baseUrl: %s, price: {input: 3, output: 15}}}", model.URL),
	})
	s.morphogen("trust")
	s.serve()
	return s, goOn
}

func runIncident(alert string) []string {
	return []string{"run", "incident.morphogen.yaml", "--arg", "alert=" + alert, "--arg", `services=["web","payments","search"]`}
}

func box(key string) string { return `.canvas [data-box="` + key + `"]` }

func exists(selector string) string {
	return "document.querySelector(" + value.Text(selector).String() + ")"
}

func slideTo(b *browsertest.Browser, step int) {
	browsertest.Eval[bool](b, fmt.Sprintf(`%s.value = %d, %[1]s.dispatchEvent(new Event("input", {bubbles: true}))`, exists("#replay input"), step))
}

func TestStudioFollowsARunAndExplainsIt(t *testing.T) {
	t.Parallel()
	s, goOn := incidentStudio(t)
	b := s.browse("/runs")
	run := s.command(runIncident("Checkout returns 502")...)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	b.Click("#runs a")
	b.WaitFor(exists(box("brief") + ".running"))
	b.Click(box("brief") + " .name")
	b.WaitText("#inspector .exchange", "None has come")
	b.Shots("run-live")

	goOn()
	b.WaitText("#inspector .exchange", "the payments pool is exhausted")
	_ = run.Wait() // it stops at the gate
	id := s.lastRun()
	b.WaitFor(exists(box("wake")+".waiting") + " && " + exists(`#notices a[href^="/gates?"]`))
	s.morphogen("approve", id, "wake", "--choice", "wake")
	b.Click("#resume button")
	b.WaitText(".outcome", "complete")
	if got := b.Text(".verdict"); got != "verified" {
		t.Errorf("the badge says %q", got)
	}
	b.Click(box("brief") + " .name")
	b.WaitText("#inspector .facts", "$0.0048")
	b.WaitFor(exists(`.canvas .link.held[data-ends="severity shelve"]`) + " && " + exists(`.canvas .link.delivered[data-ends="severity brief"]`))
	b.WaitText("#timeline .chain", "briefwake")
	b.WaitText("#timeline .lane", "≤ 4")

	// The first attempt is loaded when it is unfolded.
	b.Click(`#timeline a.lane[href="#cell=severity"]`)
	b.WaitText(`#inspector [data-call="severity#attempt1"]`, "feedback")
	b.Shots("run")
	b.Click(`#inspector [data-call="severity"] summary`)
	b.WaitText(`#inspector [data-call="severity"] .exchange`, "How severe is this alert?")
	b.WaitText(`#inspector [data-call="severity"] .exchange`, "Not accepted: the answer breaks the output contract")
	b.Click(box("shelve") + " .name")
	b.WaitText("#inspector", `severity.out is "major", and the guard is value == "minor"`)
	b.WaitFor(`location.hash == "#cell=shelve"`)

	// At the fourth step the classifier has been asked, and has not answered.
	b.Go(s.origin + "/runs/" + id + "#cell=severity&step=4")
	b.WaitFor(exists(box("severity")+`[data-phase="during"]`) + " && " + exists(box("brief")+`[data-phase="before"]`))
	b.WaitFor(exists(`#inspector [data-cell="severity"]`) + `&& !/Outputs/i.test(` + exists("#inspector") + `.innerText)`)
	b.Press("]")
	b.WaitText("#replay .caption", "Step 5 of")
	b.Shots("run-replay")
	slideTo(b, 1000)
	b.WaitFor(`!` + exists("[data-phase]") + `&& /Outputs/i.test(` + exists("#inspector") + `.innerText)`)

	b.Click("#inspector .redo button")
	b.WaitText(".subtitle", "a redo of "+id)
}

func TestStudioResumesAKilledRunWithItsTimes(t *testing.T) {
	t.Parallel()
	s, goOn := incidentStudio(t)
	b := s.browse("/runs")
	run := s.command(runIncident("Checkout returns 502")...)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	b.Click("#runs a")
	b.WaitFor(exists(box("brief")+".running") + " && " + exists(box("logs")+".committed"))
	const took = `#timeline a[href="#cell=logs/i1/read"] .figure`
	before := b.Text(took)
	_ = run.Process.Kill()
	_ = run.Wait()
	b.WaitText(".outcome", "killed")
	b.Shots("run-killed")

	goOn()
	b.Click("#resume button")
	b.WaitFor(exists(box("wake") + ".waiting"))
	if after := b.Text(took); after != before || before == "<1 ms" {
		t.Errorf("a call of at least 200 ms took %s, and %s after the resume", before, after)
	}
}

func TestStudioComparesTwoRuns(t *testing.T) {
	t.Parallel()
	s, goOn := incidentStudio(t)
	goOn()
	s.morphogen(runIncident("Checkout returns 502")...)
	first := s.lastRun()
	s.morphogen(runIncident("Checkout is slow")...)
	b := s.browse("/runs/" + first)
	b.Click(`a[href^="/compare"]`)
	b.Click(".picker a")
	b.WaitText("#first", "args.page.alert")
	if got := browsertest.Eval[string](b, `[...document.querySelectorAll("#first mark")].map(m => m.textContent).join("|")`); got != "returns 502|is slow" {
		t.Errorf("the marks are %q", got)
	}
	b.WaitFor(exists("#run-a "+box("page")+" .flag.first") + " && " + exists("#run-b "+box("shelve")+" .flag") + " && !" + exists(box("logs")+" .flag"))
	b.WaitText("#all .difference:nth-child(3)", "effect.request.context.inputs.alert")
	b.Click("#run-b " + box("brief") + " .name")
	b.WaitText("#inspector-a", "the payments pool is exhausted")
	b.WaitText("#inspector-b", "Why it was skipped")
	b.Shots("compare")

	b.Go(s.origin + "/compare?a=" + first + "&b=" + first)
	b.WaitText("#first", "the same receipt")
}

func eachOf(items int) string {
	return fmt.Sprintf(`
name: Shares
budgets: {maxSteps: 100000, maxWork: 100000000}
cells:
  - id: all
    kind: each
    over: n
    maxItems: %d
    onError: continue
    with: {n: {value: [%s0, 1]}}
    manifest:
      interface: {inputs: {n: item.n}, outputs: {share: divide.out}}
      cells:
        - {id: item, kind: input, outputs: {n: json}}
        - {id: divide, kind: expr, with: {n: item.n}, expr: 100 / n}
`, items, strings.Repeat("4, ", items-2))
}

func TestALargeRunFoldsInTheStudioAndInAFile(t *testing.T) {
	t.Parallel()
	s := startStudio(t, map[string]string{"each.yaml": eachOf(1000)})
	s.morphogen("run", "each.yaml")
	s.morphogen("show", "last", "--html", "run.html")
	b := s.browse("/runs")
	for name, page := range map[string]string{"large": s.origin + "/runs/last", "large-file": "file://" + filepath.Join(s.dir, "run.html")} {
		b.Go(page)
		b.WaitText(box("all"), "1,000 items, 1 failed")
		b.Click(box("all:0-99") + " .name")
		b.WaitFor(exists(box("all:0-9")))
		b.Press(kb.ArrowDown)
		b.WaitFor(exists(box("all:0-99") + " .sheet .head:focus"))
		b.Press(" ")
		b.WaitFor(exists(box("all:0-99") + " .sheet .kind-item"))
		b.Press("0")
		b.Click(box("all") + " .fold")
		b.WaitFor(`document.querySelectorAll(".canvas .box").length == 1`)

		b.Press("/")
		b.Type("input:focus", "failed")
		b.WaitText("#finder .found", "all/i998/divide")
		b.Press(kb.Enter)
		b.WaitText("#inspector", "EXPR_FAILED")
		b.WaitFor(exists(box("all/i998/divide") + ".chosen"))
		const overlaps = `[...document.querySelectorAll(".canvas .sheet")].some(sheet => {
			const boxes = [...sheet.querySelectorAll(":scope > .box > .body")].map(e => e.getBoundingClientRect());
			return boxes.some((a, i) => boxes.slice(0, i).some(b => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
		})`
		if browsertest.Eval[bool](b, overlaps) {
			t.Errorf("%s: an unfolded box covers another", name)
		}
		b.Shots(name)
		slideTo(b, 3)
		b.WaitText("#replay .caption", "all/i0/divide committed")
		b.WaitFor(exists(box("all/i998") + `[data-phase="before"]`))
	}
}

func TestAReceiptsPageWorksOffline(t *testing.T) {
	t.Parallel()
	s := newStudioProject(t, nil)
	s.runExample("orders", "--tools", "examples/orders.tools.json")
	s.morphogen("show", "run.receipt.json", "--html", "run.html")
	b := browsertest.Open(t)
	b.Go("file://" + filepath.Join(s.dir, "run.html") + "#cell=answer")
	b.WaitText("#timeline", "A receipt holds no times")
	b.WaitText("#inspector .call[open]", "Your desk lamp has reached the local depot")
	b.Click(`#inspector [data-call="answer#turn1#call1"] summary`)
	b.WaitText(`#inspector [data-call="answer#turn1#call1"] .exchange`, "PX90417")
	b.WaitFor(`performance.getEntriesByType("resource").length == 0 && !document.querySelector("form, a[href^='/']")`)

	const place = `document.querySelector('.canvas [data-box="answer"]').getBoundingClientRect()`
	b.WaitFor(`(window.before = ` + place + `).x > 300`)
	browsertest.Eval[bool](b, `[["pointerdown", 0], ["pointermove", 40], ["pointerup", 40]].every(([type, clientX]) =>
		document.querySelector(".canvas").dispatchEvent(new PointerEvent(type, {pointerId: 1, clientX})))`)
	b.WaitFor(`Math.round(` + place + `.x - before.x) == 40`)
	b.Click(`cell-graph [data-action="in"]`)
	b.WaitFor(`Math.round(` + place + `.width / before.width * 100) == 125`)
	b.Press("0")
	b.Shots("file")

	genuine, err := os.ReadFile(filepath.Join(s.dir, "run.receipt.json"))
	if err != nil {
		t.Fatal(err)
	}
	s.write("forged.json", strings.Replace(string(genuine), "12 March", "13 March", 1))
	s.morphogen("show", "forged.json", "--html", "forged.html")
	b.Go("file://" + filepath.Join(s.dir, "forged.html"))
	b.WaitText(".verdict", "diverges")
	b.Click(`.records a[href="#cell=answer"]`)
	b.WaitText("#inspector", "13 March")
	b.Shots("file-forged")
}

func TestMarkupInARunStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"'></title></svg></script></style><img class=injected src=x onerror=reportError(1)>`
	const short = `<img class=injected src=x>`
	quoted := func(text string) string {
		return strings.NewReplacer("MARKUP", value.Text(markup).String(), "SHORT", short).Replace(text)
	}
	model := modeltest.Start(t, func(c modeltest.Call) modeltest.Reply {
		switch {
		case strings.Contains(c.Text, "Refuse"):
			return modeltest.Reply{Refusal: markup}
		case len(c.Tools) > 0 && len(c.Results) == 0:
			return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: c.Tools[0], Arguments: quoted(`{"value": MARKUP}`)}}}
		}
		return modeltest.Reply{Text: markup, Thinking: markup}
	})
	s := newStudioProject(t, map[string]string{
		"morphogen.yaml": quoted(`executors: {local: {model: "openai/SHORT", baseUrl: ` + model.URL + `}}`),
		"m.yaml": quoted(`
name: MARKUP
interface: {inputs: {text: in.text, data: in.data}, outputs: {said: ask.out}}
cells:
  - {id: in, kind: input, outputs: {text: text, data: json}}
  - {id: ask, kind: agent, with: {text: in.text, data: in.data}, system: MARKUP, prompt: MARKUP, view: {note: MARKUP}, tools: [echo.v1], output: text}
  - {id: held, kind: fn, fn: echo.v1, with: {value: {from: ask.out, when: "value == 'SHORT'"}}}
  - {id: literal, kind: expr, with: {v: {value: MARKUP}}, expr: "v + 'SHORT'"}
  - {id: inner, kind: organism, manifest: {name: MARKUP, interface: {}, cells: [{id: c, kind: const, outputs: {v: {type: text, value: MARKUP}}}]}}
  - {id: gate, kind: gate, prompt: MARKUP, after: [ask], output: {kind: choice, labels: ["SHORT"]}}
  - {id: refuse, kind: agent, prompt: Refuse., after: [gate], output: text}
`),
	})
	s.morphogen("trust")
	s.serve()
	var ids []string
	for _, text := range []string{markup, short} {
		s.morphogen("run", "m.yaml", "--arg", "text="+text, "--arg", quoted("data={MARKUP: [MARKUP]}"))
		s.morphogen("approve", "last", "gate", "--choice", short, "--note", text, "--by", markup)
		s.morphogen("resume", "last")
		ids = append(ids, s.lastRun())
	}
	s.morphogen("show", ids[0], "--html", "run.html")

	b := s.browse("/runs")
	for _, page := range []string{
		s.origin + "/runs/" + ids[0], s.origin + "/compare?a=" + ids[0] + "&b=" + ids[1], "file://" + filepath.Join(s.dir, "run.html"),
	} {
		b.Go(page)
		for _, cell := range []string{"in", "ask", "held", "literal", "inner", "inner/c", "gate", "refuse"} {
			browsertest.Eval[string](b, `location.hash = "cell=" + encodeURIComponent(`+value.Text(cell).String()+`)`)
			b.WaitText(`.inspector [data-cell="`+cell+`"]`, "<img class=injected")
			b.WaitFor(`[...document.querySelectorAll(".call")].every(call => (call.open = true) && call.querySelector(".exchange"))`)
			if browsertest.Eval[bool](b, `!!document.querySelector(".injected")`) {
				t.Errorf("markup became an element, at %s in %s", cell, page)
			}
		}
		b.Shots("markup")
	}
	b.Go(s.origin + "/runs/" + ids[0] + "#cell=" + url.QueryEscape(short))
	b.WaitText("#inspector h2", short)
}
