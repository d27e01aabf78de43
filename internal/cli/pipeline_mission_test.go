//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (w *workshop) status() value.Value {
	w.Helper()
	out, err := w.command("morphogen", "pipeline", "status", "--json").Output()
	w.must(err)
	return value.MustParse(string(out))
}

// failsOnce has a task whose first attempt fails the check.
func failsOnce(t *testing.T) *workshop {
	w := newWorkshop(t, task("A-1", "a.txt"))
	w.attempt("A-1", 0, writes("a.txt", "BROKEN\n"))
	w.attempt("A-1", 1, writes("a.txt", "a\n"))
	return w
}

func TestPipelineWritesItsReportsAgainFromTheRun(t *testing.T) {
	w := failsOnce(t)
	w.wantIn(w.pipeline(0, "status"), "No pipeline has begun")
	w.wantEqual("the status", w.status().Get("status").String(), `"idle"`)
	if w.has(".morph") || w.has(".morphogen") {
		t.Error("asking for the status left a folder")
	}
	w.wantIn(w.start(0), "] WORK\n", "A-1, attempt 1: VERIFICATION_FAILED", "A-1 is done and merged: 1 file, +1 -0", "Release: approve (scripted)")
	files := map[string]string{}
	for _, name := range []string{"run.receipt.json", "state.json", "work-spec.md", "recovery/A-1-latest.md", "final-report.md", "final-report.html"} {
		files[name] = w.read(".morph/" + name)
	}
	w.wantIn(files["work-spec.md"], "**Approved.**", "$ sh check.sh", "`a.txt`")
	w.wantIn(files["recovery/A-1-latest.md"], "**Recovered.**", "VERIFICATION_FAILED", "a.txt:BROKEN")
	w.wantIn(files["final-report.md"], "**Shipped 0.1.0.**", "git merge "+workshopBranch, "scripted answers", "(<./recovery/A-1-latest.md>)")
	w.wantEqual("the state", w.status().String(), value.MustParse(files["state.json"]).String())

	w.must(os.RemoveAll(w.dir + "/.morph/recovery"))
	w.write(".morph/state.json", `{"status": "idle`)
	w.write(".morph/final-report.html", "")
	w.must(os.Remove(w.dir + "/.morph/run.receipt.json"))
	w.wantIn(w.pipeline(0, "status"), "written again from the run", ".morph/state.json", "Shipped 0.1.0.", "1/1 task")
	for name, want := range files {
		w.wantEqual(name, w.read(".morph/"+name), want)
	}
	w.pipeline(0, "reset", "plan")
	if w.has(".morph/final-report.md") || w.has(".morph/work-spec.md") || w.has(".morph/recovery/A-1-latest.md") {
		t.Error("a report has outlived its reset")
	}
	w.wantIn(w.pipeline(0, "status"), "Paused in plan.")
}

func TestPipelineFollowsNoLinkInItsFolder(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.write("../mine/recovery/notes.md", "mine")
	w.write("../mine/state.json", "mine")
	mine := func() string { return w.exec(0, "grep", "-r", "", "../mine") }
	before := mine()
	w.must(os.Mkdir(w.dir+"/.morph", 0o700))
	w.must(os.Symlink("../../mine/state.json", w.dir+"/.morph/run.receipt.json"))
	w.must(os.Symlink("../../mine/new", w.dir+"/.morph/.gitignore"))
	w.start(3)
	w.gate("spark/r0/approval")

	w.must(os.RemoveAll(w.dir + "/.morph"))
	w.must(os.Symlink("../mine", w.dir+"/.morph"))
	for _, command := range []string{"run", "status", "reset"} {
		w.wantIn(w.pipeline(2, command), ".morph is a file or a link")
	}
	w.wantEqual("the files behind the links", mine(), before)
}

func TestAStudioTakesAPipelineNoFurtherThanItWasAskedToGo(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	w.decide("spark/r0/approval", "approve", "")
	w.pipeline(3, "plan")
	s := &studio{t: t, dir: w.dir, env: w.env}
	s.serve()
	b := s.browse("/pipeline/gate")
	b.Click("#choose-approve")
	for !strings.Contains(w.read(".morph/state.json"), `"status": "paused"`) {
		if w.pause("the run did not stop after the plan"); w.branchFiles() != "" {
			t.Fatal("the work has begun")
		}
	}
	b.WaitText("#pipeline-status", "paused")
	b.WaitText("#phase-plan", "approved")
	b.WaitText("#phase-work", "0/1 task, paused")

	w.pipeline(3, "run")
	b.Click("#to-gate")
	b.Click("#choose-approve")
	b.WaitText("#pipeline-status", "shipped")
	for !w.has(".morph/final-report.md") {
		w.pause("the studio's run wrote no report")
	}
}

func TestPipelineKeepsItsStateWhileItRuns(t *testing.T) {
	w := failsOnce(t)
	w.script["spark/r0/approval"], w.script["plan/r0/approval"] = "approve", "approve"
	delete(w.script, "approval")
	_, wait := w.launch("pipeline", "run", "An idea", w.saveScript(), "--wait")
	holdsTheGate := func() bool {
		text, _ := os.ReadFile(w.dir + "/.morph/state.json")
		return strings.Contains(string(text), "ship/r0/approval")
	}
	for range 2 {
		w.must(os.RemoveAll(w.dir + "/.morph/recovery"))
		for w.write(".morph/state.json", "damage"); !holdsTheGate() || !w.has(".morph/recovery/A-1-latest.md"); {
			w.pause("the files were not written")
		}
	}
	w.wantEqual("the live state, against a replay", value.MustParse(w.read(".morph/state.json")).String(), w.status().String())
	w.decide("ship/r0/approval", "approve", "")
	w.wantIn(wait(), "The release waits for you at http://127.0.0.1:", "shipped 0.1.0")
}

func TestPipelineShowsOnlyTheCostThatIsKnown(t *testing.T) {
	w := oneTask(t)
	server, model := w.serveModel(func(string, modeltest.Call) *modeltest.Reply { return nil })
	w.write("../config.yaml", "prices: {openai/usual: {input: 1000, output: 2000}}")
	w.pipeline(3, "run", "An idea", model, "--config=../config.yaml")
	w.wantIn(w.pipeline(0, "status"), "Used 45 tokens", "Cost $0.0600")
	w.wantEqual("the tokens in", w.status().Get("phases").Index(0).Get("spent").Get("tokensIn").String(), fmt.Sprint(10*len(server.Calls())))

	w.decide("spark/r0/approval", "approve", "")
	w.pipeline(3, "run", "--role=architect=openai/unpriced")
	w.wantIn(w.pipeline(0, "status"), "Used 105 tokens", "Cost ≥$0.1000")
}

// mustShow demands that the gate's page holds every text of its inputs, in a layout of its own.
func (w *workshop) mustShow(path, title string, except ...string) {
	w.Helper()
	bare := strings.NewReplacer(" ", "", "\n", "", "│", "", "↪", "", "▌", "", "-", "", "•", "", "```sh", "", "```", "")
	page := w.pipeline(0, "gate")
	w.wantIn(page, title)
	var visit func(name string, v value.Value)
	visit = func(name string, v value.Value) {
		if text := v.TextOrEmpty(); !strings.Contains(strings.ToLower(bare.Replace(page)), strings.ToLower(bare.Replace(text))) && !strings.Contains(strings.Join(except, " "), name) {
			w.Errorf("%s lacks its %s, %q:\n%s", path, name, text, page)
		}
		for name, member := range v.Members() {
			visit(name, member)
		}
		for item := range v.Items() {
			visit(name, item)
		}
	}
	visit("", w.gate(path))
}

func TestPipelineShowsEachGateInFullAndNoDeclinedReleaseAsShipped(t *testing.T) {
	w := newWorkshop(t, task("A-1", "../a.txt"))
	delete(w.script, "approval")
	w.start(3)
	w.mustShow("spark/r0/approval", "PRD: tally")
	w.decide("spark/r0/approval", "approve", "")
	w.pipeline(3, "run")
	w.mustShow("plan/r0/repair", "This plan cannot be run.")
	w.decide("plan/r0/repair", "revise", "")
	w.plan["tasks"] = []object{task("A-1", "a.txt")}
	w.pipeline(3, "run")
	w.mustShow("plan/r1/approval", "COMMANDS THAT WILL RUN")
	w.wantIn(w.read(".morph/work-spec.md"), "**Not approved.**")
	w.decide("plan/r1/approval", "approve", "")

	w.script[attemptPath(0, 0, "A-1", 0)+"/engineer"] = []any{writes("a.txt", "so far\n"), claim("needs-files", "old.txt")}
	w.pipeline(3, "run")
	w.mustShow("build/r0/work/r0/recovery", "The work is stuck", "category", "estimatedComplexity", "status")
	w.wantIn(w.read(".morph/recovery/A-1-latest.md"), "SCOPE_EXPANSION", "no: a person must decide", "`old.txt`")
	w.decide("build/r0/work/r0/recovery", "retry", "")
	w.attemptAt(attemptPath(0, 1, "A-1", 0), writes("a.txt", "a\n"))
	w.script["lead"] = ruling("FIX_REQUESTED", majorFinding("A-1", "title.txt"))
	w.pipeline(3, "run")
	w.mustShow("build/r0/review/exception", "The review did not pass")
	w.decide("build/r0/review/exception", "accept", "")

	w.script["ship/r0/devops"] = object{"deploymentChecklist": []any{}, "rollbackPlan": "None.", "reason": "It drops the database.", "decision": "no-go"}
	w.pipeline(3, "run")
	w.mustShow("ship/r0/halt", "This release cannot be approved.", "status")
	w.decide("ship/r0/halt", "revise", "")
	w.pipeline(3, "run")
	w.mustShow("ship/r1/approval", "a person overrode it", "status")
	w.decide("ship/r1/approval", "abort", "")
	w.pipeline(1, "run")

	w.wantEqual("the status", w.status().Get("status").String(), `"aborted"`)
	w.wantEqual("the changes", w.status().Get("changes").String(), `[{"added":1,"deleted":0,"path":"a.txt"}]`)
	for _, said := range []string{w.pipeline(0, "status"), w.read(".morph/final-report.md"), w.read(".morph/final-report.html")} {
		w.wantIn(said, "Not shipped.", "The release was not approved")
		if said = strings.ToLower(said); strings.Contains(said, "git merge") || strings.Count(said, "shipped") != strings.Count(said, "not shipped") {
			t.Errorf("a declined release reads:\n%s", said)
		}
	}
}

// A pane is a terminal of tmux.
type pane struct {
	*workshop
	socket string
}

func (w *workshop) inTmux(command string) pane {
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") == "" {
		w.Skip("tmux is not installed")
	}
	p := pane{w, filepath.Join(w.home, "s")}
	p.tmux("new-session", "-d", "-x", "80", "-y", "24", command+"; echo ended with $?; read line")
	w.Cleanup(func() { _ = exec.Command("tmux", "-S", p.socket, "kill-server").Run() }) //nolint:noctx // the test's context has ended
	return p
}

func (p pane) tmux(args ...string) string {
	p.Helper()
	return p.exec(0, "tmux", append([]string{"-u", "-f", os.DevNull, "-S", p.socket}, args...)...)
}

// shows waits for a pattern, and returns its match.
func (p pane) shows(pattern string) string {
	p.Helper()
	for {
		screen := p.tmux("capture-pane", "-p")
		if match := regexp.MustCompile(pattern).FindString(screen); match != "" {
			return match
		}
		p.pause("the terminal never showed " + pattern + ":\n" + screen)
	}
}

func (p pane) press(keys ...string) { p.tmux(append([]string{"send-keys"}, keys...)...) }

func TestMissionControlAndTheBrowserAnswerInStep(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)> **b**`
	w := failsOnce(t)
	delete(w.script, "approval")
	prd, err := value.From(w.script["prd"])
	w.must(err)
	w.script["prd"] = prd.With("title", value.Text("tally "+markup)).With("risks", value.List(value.Text(markup+"\x1b[2J")))
	w.plan["tasks"].([]object)[0]["description"] = "Write a.txt " + markup //nolint:forcetypeassert // as newWorkshop left it
	b := browsertest.Open(t)
	isText := func(selector string) {
		t.Helper()
		if b.WaitText(selector, markup); browsertest.Eval[int](b, "document.images.length") > 0 {
			t.Error("a model's text became an element")
		}
	}
	p := w.inTmux("morphogen pipeline run 'An idea' " + w.saveScript())

	address := p.shows(`http://\S+token=\w{26}`)
	b.Go(address)
	isText("h1")
	isText(".paper li")
	b.Shots("pipeline-gate-prd")
	b.Click("#choose-revise")
	b.WaitFor(`document.activeElement.id == "note"`) // which is required
	b.Type("#note", "Count bytes too.")
	b.Click("#choose-revise")
	b.WaitText("#decisions", "Count bytes too.")
	b.WaitText("#phase-spark", "waiting, round 2")
	b.Shots("pipeline-waiting")
	b.Click("#to-gate")
	b.WaitText("h1", "PRD")

	p.shows("Decided elsewhere. PRD: revise")
	p.shows("a approve")
	p.press("a", "Enter")
	p.shows("Read to the end first")
	p.press("G")
	p.shows(regexp.QuoteMeta(markup + `\u001b[2J`))
	p.press("a", "As it is.", "Enter")
	b.WaitText("#settled", "As it is.")

	p.shows("COMMANDS THAT WILL RUN")
	b.Go(address)
	isText(".entry")
	b.WaitText(".paper", "$ sh check.sh")
	b.Shots("pipeline-gate-spec")
	b.Click("#choose-approve")
	b.WaitText("#tasks", "done in 2 attempts")
	b.WaitText("#phase-ship", "waiting")
	isText("#tasks")
	b.Shots("pipeline-release-waits")
	b.Click("#tasks a")
	b.WaitText(".paper", "a.txt:BROKEN")
	b.Shots("pipeline-recovery")

	p.shows("Release 0.1.0")
	b.Go(address)
	b.WaitText("h1", "Release 0.1.0")
	b.Shots("pipeline-gate-release")
	b.ExpectError("net::ERR_CONNECTION") // the studio ends with the run
	b.Click("#choose-approve")
	b.WaitText("#pipeline-status", "shipped")
	p.shows("ended with 0")
	w.wantIn(w.history().inputs("spark/r1/draft"), "Count bytes too.")

	b.Go("file://" + w.dir + "/.morph/final-report.html")
	isText("h1")
	b.Shots("pipeline-final-report")
}

func TestMissionControlLeavesAGateForLaterAndPausesWork(t *testing.T) {
	w := oneTask(t)
	w.script["plan/r0/approval"] = w.script["approval"]
	delete(w.script, "approval")
	w.write("check.sh", "sleep 600\n")
	w.commit()
	p := w.inTmux("morphogen pipeline run 'An idea' " + w.saveScript() + "; echo left with $?; read line; morphogen pipeline run")
	p.shows("a approve")
	p.press("q")
	p.shows("left with 3")
	w.decide("spark/r0/approval", "approve", "")
	p.press("Enter")
	p.shows(`A-1 +checks`)
	w.wantEqual("the step, to another process", w.status().Get("tasks").Index(0).Get("step").String(), `"checks"`)
	p.press("C-c")
	p.shows("ended with 130")
	w.wantIn(w.pipeline(0, "status"), "Paused in work.", "0/1 task")
}

func TestARunInTheBackgroundLeavesTheShellsLineAlone(t *testing.T) {
	w := oneTask(t)
	w.write("slow.yaml", "cells: [{id: ask, kind: agent, prompt: Hi., output: text}]")
	w.write("model.sh", "touch asked; until [ -e go ]; do sleep 0.05; done; echo '\"ok\"'")
	p := w.inTmux("bash --norc")
	p.press("morphogen run slow.yaml --executor-cmd 'sh model.sh' &", "Enter")
	for !w.has("asked") {
		w.pause("the model was not asked")
	}
	p.press("sleep 0.5; echo slept $?", "Enter")
	p.shows(`echo slept \$\?\s+slept 0`)
	if screen := p.tmux("capture-pane", "-p"); strings.Contains(screen, "at work") {
		t.Errorf("the tree is drawn:\n%s", screen)
	}
	p.press("fg", "Enter")
	p.shows("1 at work")
	w.write("go", "")
	p.shows("complete")
	// A shell that is hung up writes its history into the folder that the test is removing.
	p.press("unset HISTFILE; echo ended $?", "Enter")
	p.shows(`ended 0`)
}

func TestPipelineTellsARunThatABudgetCutsOnlyOnce(t *testing.T) {
	w := oneTask(t)
	if said := w.start(1, "--max-steps=80"); strings.Count(said, "] PLAN\n") != 1 {
		t.Errorf("it said:\n%s", said)
	}
	w.wantIn(w.pipeline(0, "status"), "Failed in ", "maxSteps", "morphogen pipeline run")
}
