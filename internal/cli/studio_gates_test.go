//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/store"
)

func (s *studio) waitingRefund(order string) string {
	s.t.Helper()
	s.morphogen("run", "examples/refund.morphogen.yaml", "--arg", `claim={"order":"`+order+`","amount":120,"reason":"It arrived broken."}`)
	return s.lastRun()
}

func TestStudioAndTerminalStayInStep(t *testing.T) {
	t.Parallel()
	s := startStudio(t, nil)
	b := s.browse("/gates")
	b.WaitText("main", "Nothing waits for you")
	b.Shots("gates-empty")

	first := s.waitingRefund("A-1")
	b.WaitText(".pairs", "A-1")
	b.Shots("gate-choice")
	b.Type("#note", "half typed")
	second := s.waitingRefund("B-2")
	b.WaitText("#place", "1 of 2")
	b.WaitText(".count", "2")
	if got := browsertest.Eval[string](b, "document.activeElement.value"); got != "half typed" {
		t.Errorf("after a change, the remark is %q", got)
	}

	s.morphogen("approve", first, "approve", "--choice", "decline", "--by", "terminal", "--note", "Sent twice")
	b.WaitText("#settled", "Answered by terminal")
	b.WaitText(".count", "1")
	b.Shots("gate-settled")
	b.Click(`#settled form button`) // since nothing drives it
	shownRun(b)
	if got, want := s.outputs(first), `{"decision":{"order":"A-1","refund":0,"remark":"Sent twice"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// A page that has not heard of the terminal's answer loses to it.
	b.Go(s.origin + "/gates")
	b.WaitText(".pairs", "B-2")
	browsertest.Eval[bool](b, `{ const real = fetch; fetch = (url, how) => how?.method ? real(url, how) : new Promise(() => {}); true }`)
	s.morphogen("approve", second, "approve", "--choice", "decline", "--resume")
	b.Click(`button[value='"refund"']`)
	b.WaitText("main", "Your answer was not recorded")
	if got := s.outputs(second); !strings.Contains(got, `"refund":0`) {
		t.Errorf("the second answer won: %s", got)
	}
}

func TestATerminalsPromptSeesTheStudiosAnswer(t *testing.T) {
	t.Parallel()
	s := startStudio(t, nil)
	terminal := site{t, s.dir}.console(nil, "run", "examples/refund.morphogen.yaml", "--args", "examples/refund.args.json")
	terminal.await("waits for you")
	b := s.browse("/gates")
	b.Click(`button[value='"refund"']`)
	terminal.await("it was decided elsewhere")
	terminal.exits(0)
	b.WaitText(".outcome", "complete")
}

func TestStudioCorrectsValuesInTurn(t *testing.T) {
	t.Parallel()
	const misread = `extract: {number: "7731", due: "2027-03-15", total: 137.9, lines: [{item: "Paper, 10 reams", amount: 48}, {item: Toner, amount: 39.9}]}`
	s := startStudio(t, map[string]string{"misread.yaml": misread})
	var runs []string
	for range 3 {
		s.morphogen("run", "examples/invoice.morphogen.yaml", "--responses", "misread.yaml")
		runs = append(runs, s.lastRun())
	}
	b := s.browse("/gates")
	b.Press("]")
	b.WaitText("#place", "2 of 3")
	b.Shots("gate-correct")

	b.Type(named("/answer/total"), "137,90")
	b.Click(".answer button")
	b.WaitText(".refusal", `total: "137,90" is not a number`)
	b.Shots("gate-refused")
	b.Type("[aria-invalid]:focus", "140.9")
	b.Type(named("/answer/lines/1/amount"), "89.9")
	b.Click(".items summary")
	b.Type(named("/answer/lines/2/item"), "Postage")
	b.Type(named("/answer/lines/2/amount"), "3")
	browsertest.Eval[bool](b, `window.confirm = () => !(window.wasAsked = true), true`)
	b.Click(`a[href*="json=1"]`) // which would drop all that, and is declined
	b.WaitFor(`window.wasAsked && !location.search.includes("json")`)
	b.Click(".answer button")
	b.WaitText("#done", "Your answer is recorded")
	want := `{"invoice":{"due":"2027-03-15","lines":[{"amount":48,"item":"Paper, 10 reams"},{"amount":89.9,"item":"Toner"},{"amount":3,"item":"Postage"}],"number":"7731","total":140.9}}`
	if got := s.outputs(runs[1]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	b.WaitFor(`location.search.includes("run=` + runs[2] + `")`)
	b.Click(`a[href*="json=1"]`)
	b.Type(named("/answer"), `{"number": "1"}`)
	b.Click(".answer button")
	b.WaitText(".refusal", "due")
	if got := s.outcome(runs[2]); got != "waiting" {
		t.Errorf("after a refused answer, the run is %s", got)
	}
}

func TestStudioGoesOnAfterAnOwnerThatMissedTheAnswer(t *testing.T) {
	t.Parallel()
	s := startStudio(t, nil)
	run := s.waitingRefund("A-1")
	kept, err := store.Open(filepath.Join(s.dir, ".morphogen"))
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close()
	leaving, err := kept.Adopt(t.Context(), run)
	if err != nil {
		t.Fatal(err)
	}
	b := s.browse("/gates")
	browsertest.Run(b, chromedp.DoubleClick(chromedp.CSS(`button[value='"decline"']`))) // which sends only the second click
	b.Click(`button[value='"refund"']`)
	shownRun(b)
	leaving.Close()
	if got := s.outputs(run); !strings.Contains(got, `"refund":120`) {
		t.Errorf("the outputs are %s", got)
	}
}

// The tool's first call kills the run that made it.
var doubtful = map[string]string{
	"send.morphogen.yaml": `
name: Send the statement
interface: {outputs: {id: send.id}}
cells:
  - {id: send, kind: tool, tool: mail.send, with: {to: {value: accounts@example.com}, subject: {value: Your statement for March}}}`,
	"tools.yaml": `
tools:
  mail.send:
    inputs: {to: text, subject: text}
    outputs: {id: text}
    confirm: true
    command: 'echo call >> calls; kill -9 $PPID'`,
}

func TestStudioConfirmsACallAndResolvesItsDoubt(t *testing.T) {
	t.Parallel()
	s := startStudio(t, doubtful)
	s.morphogen("run", "send.morphogen.yaml", "--config", "tools.yaml")
	run := s.lastRun()
	b := s.browse("/gates")
	b.WaitText("#about", "a call to confirm")
	b.Shots("gate-confirm")
	b.Click(`button[value='"approve"']`)
	shownRun(b)

	b.Go(s.origin + "/runs?outcome=killed")
	b.WaitText("#run-"+run, "killed")
	b.Go(s.origin + "/gates")
	b.WaitText("#about", "a write in doubt")
	b.Shots("gate-doubt")
	b.Click("button[value=result]")
	b.WaitText(".refusal", "it needs a value")
	b.Type(named("/id"), "m-17")
	b.Click("button[value=result]")
	if got := s.outputs(run); got != `{"id":"m-17"}` {
		t.Errorf("the outputs are %s", got)
	}
	if calls, _ := os.ReadFile(filepath.Join(s.dir, "calls")); string(calls) != "call\n" {
		t.Errorf("the calls were %q", calls)
	}
}
