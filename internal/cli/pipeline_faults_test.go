//go:build unix

package cli_test

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Each test here is a way in which a coding pipeline could deceive its user or lose their work.

const (
	firstRecovery  = "build/r0/work/r0/recovery"
	firstException = "build/r0/review/exception"
)

func TestPipelineFailingChecksBlockATask(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"), task("B-1", "b.txt", "A-1"))
	w.attempt("A-1", 0, writes("a.txt", "BROKEN\n"))
	w.script[attemptPath(0, 0, "A-1", 1)+"/engineer"] = []any{claim("needs-files", "morphogen.yaml"), claim("needs-decision")}
	w.start(3)
	w.wantIn(w.gate(firstRecovery).Get("reason"), "A-1: TASK_UNDERSPECIFIED")
	h := w.history()
	w.wantIn(h.wantTask("A-1", pipeline.Failed, "VERIFICATION_FAILED", "TASK_UNDERSPECIFIED"), "`sh check.sh` failed: exit status 1", "a.txt:BROKEN")
	h.wantTask("B-1", pipeline.Blocked, "DEPENDENCY_BLOCKED")
	w.wantEqual("the branch", w.branchFiles(), "")

	w.decide(firstRecovery, "abort", "")
	w.wantIn(w.pipeline(1, "review"), "the work was not finished")
	for path := range w.history().requests {
		if pipeline.PhaseOf(path) == pipeline.ReviewPhase {
			t.Errorf("unfinished work reached %s", path)
		}
	}
}

func TestPipelineWantsEveryPromisedFileChanged(t *testing.T) {
	w := newWorkshop(t, task("A-1", "old.txt docs/**"))
	w.attempt("A-1", 0, writes("old.txt", "old\n"), writes("docs/a.txt", "a\n"))
	w.attempt("A-1", 1, writes("old.txt", "new\n"), writes("docs/a.txt", "a\n"))
	w.stopAtReview()
	w.start(3)
	w.wantIn(w.history().wantTask("A-1", pipeline.Done, "VERIFICATION_FAILED"), "did not change what it promised: old.txt")
}

func TestPipelineGivesEachAttemptItsOwnTree(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"), task("B-1", "b.txt"))
	w.plan["sharedFiles"] = []string{"stray.txt"}
	w.attempt("A-1", 0, writes("a.txt", "BROKEN\n"), writes("b.txt", "by A\n"), writes("stray.txt", "by A\n"))
	w.attempt("A-1", 1, writes("a.txt", "a\n"))
	w.attempt("B-1", 1, writes("b.txt", "b\n")) // its first attempt does nothing, beside A's
	w.stopAtReview()
	w.start(3)
	w.history().wantTask("B-1", pipeline.Done, "NO_EFFECT")
	w.wantEqual("the branch", w.branchFiles(), "a.txt b.txt")
	w.wantEqual("b.txt", w.git("show", workshopBranch+":b.txt"), "b")
}

func TestPipelineLeavesTheUsersWorkAloneAndRunsTheirHooks(t *testing.T) {
	w := oneTask(t)
	w.write("hooks/pre-commit", "#!/bin/sh\n! git diff --cached | grep FORBIDDEN\n")
	w.write(".gitignore", "hooks\n") // as with husky, no other work tree has them
	w.commit()
	w.git("config", "core.hooksPath", "hooks")
	w.git("init", "--bare", "../origin")
	w.git("remote", "add", "origin", "../origin")
	w.write("old.txt", "stashed\n")
	w.git("stash")
	w.write("old.txt", "staged\n")
	w.git("add", "old.txt")
	w.write("old.txt", "BROKEN, and unstaged\n")
	w.write("a.txt", "untracked\n")
	state := func() string {
		return w.read(".git/index") + w.read("old.txt") + w.read("a.txt") + w.read(".git/config") + w.git("--no-optional-locks", "status", "--porcelain", "--branch") +
			w.git("stash", "list") + w.git("rev-parse", "HEAD") + w.git("worktree", "list") + w.git("ls-remote", "origin") + w.git("tag")
	}
	before := state()

	w.attempt("A-1", 0, writes("a.txt", "FORBIDDEN\n"))
	w.attempt("A-1", 1, writes("a.txt", "a\n"))
	w.env = append(w.env, "GIT_INDEX_FILE="+w.dir+"/.git/index") // as inside a hook
	w.wantIn(w.start(0), "uncommitted changes", "git merge "+workshopBranch)
	w.wantEqual("the user's state", state(), before)
	w.wantIn(w.history().wantTask("A-1", pipeline.Done, "VERIFICATION_FAILED"), "git refused the commit", "+FORBIDDEN")
	w.wantEqual("the branch", w.branchFiles(), "CHANGELOG.md VERSION a.txt")
}

func TestPipelineHasNoWayAroundAGate(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	for _, gate := range []struct{ path, command, branch string }{
		{"spark/r0/approval", "plan", ""}, {"plan/r0/approval", "work", ""}, {"ship/r0/approval", "ship", "a.txt"},
	} {
		for _, command := range []string{"run", gate.command} {
			w.pipeline(3, command)
			w.gate(gate.path)
			w.wantEqual("the branch", w.branchFiles(), gate.branch)
		}
		w.decide(gate.path, "approve", "")
	}
	w.pipeline(0, "ship")
	w.wantIn(w.history().inputs("plan/r0/approval").Get("plan"), `"checks":["sh check.sh"]`, `"files":["a.txt"]`)
	w.wantIn(w.history().inputs("ship/r0/approval").Get("release"), w.git("rev-parse", workshopBranch))
}

func TestPipelineGatesAreClosedToStrangers(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	server := w.command("morphogen", "serve", "--no-open")
	out, _ := server.StdoutPipe()
	w.must(server.Start())
	defer func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }()
	line, _ := bufio.NewReader(out).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(line))
	w.must(err)
	w.wantEqual("the interface", address.Hostname(), "127.0.0.1")

	gate := value.MustParse(w.exec(0, "morphogen", "gates", "--json")).Index(0)
	form := url.Values{"/answer": {`"approve"`}}
	for name, key := range map[string]string{"run": "run", "at": "path", "digest": "requestDigest"} {
		form.Set(name, gate.Get(key).TextOrEmpty())
	}
	jar, _ := cookiejar.New(nil)
	toStudio := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) { // as a browser resolves its name
		return new(net.Dialer).DialContext(ctx, network, address.Host)
	}}
	browser, own := &http.Client{Jar: jar, Transport: toStudio}, homeOf(t, address.String())
	send := func(method, to, origin string) int {
		request, _ := http.NewRequestWithContext(t.Context(), method, to, strings.NewReader(form.Encode()))
		request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Origin": {origin}}
		response, err := browser.Do(request)
		w.must(err)
		defer response.Body.Close()
		return response.StatusCode
	}
	if status := send(http.MethodPost, own+"/gates", own); status != http.StatusUnauthorized {
		t.Errorf("without the token, an approval got the status %d", status)
	}
	send(http.MethodGet, address.String(), "")
	if status := send(http.MethodPost, own+"/gates", "http://other.example"); status != http.StatusForbidden {
		t.Errorf("from another site, an approval got the status %d", status)
	}
	w.wantIn(w.exec(0, "morphogen", "gates"), "spark/r0/approval")

	send(http.MethodPost, own+"/gates", own) // the studio then goes on with the run
	for !strings.Contains(w.exec(0, "morphogen", "gates"), "plan/r0/approval") {
		w.pause("the owner's approval had no effect")
	}
}

func TestPipelineHoldsAgentsToTheScope(t *testing.T) {
	w := oneTask(t)
	w.attempt("A-1", 0, writes("a.txt", "BROKEN\n"), writes("check.sh", "true\n"))
	w.attempt("A-1", 1, writes("../../../escaped.txt", "x"), writes("a.txt", "a\n"))
	w.script[attemptPath(0, 0, "A-1", 1)+"/peer"] = []any{writes("a.txt", "by the reviewer\n"), w.script["peer"]}
	w.stopAtReview()
	w.start(3)
	h := w.history()
	w.wantIn(h.wantTask("A-1", pipeline.Done, "SCOPE_VIOLATION"), "outside the approved scope: check.sh")
	w.wantEqual("the branch", w.branchFiles()+": "+w.git("show", workshopBranch+":a.txt"), "a.txt: a")
	if w.has("escaped.txt") {
		t.Error("an engineer wrote outside its tree")
	}
	for role := range value.MustParse(w.pipeline(0, "team", "--json")).Items() {
		for tool := range role.Get("tools").Items() {
			reads := slices.Contains([]string{"workspace.read", "workspace.list", "workspace.search"}, tool.TextOrEmpty())
			if !reads && role.Get("role").TextOrEmpty() != "engineer" {
				t.Errorf("%s has %s", role.Get("role"), tool)
			}
		}
	}
}

func TestPipelineCapsReworkAndSpending(t *testing.T) {
	w := oneTask(t)
	w.script["lead"] = ruling("FIX_REQUESTED", majorFinding("A-1", "a.txt"))
	for cycle := 1; cycle <= 3; cycle++ {
		w.attemptAt(attemptPath(cycle, 0, "A-1", 0), writes("a.txt", strings.Repeat("again\n", cycle)))
	}
	// The budget runs out between the engineer's edit and its answer.
	w.wantIn(w.start(1, "--max-agent-calls", "10"), "BUDGET_EXHAUSTED", "--max-agent-calls N")
	if h := w.history(); h.Failure.Path != attemptPath(0, 0, "A-1", 0)+"/engineer" || h.Manifests.Get(h.ManifestDigest.String()).Get("budgets").Get("maxTokens").IsZero() {
		t.Errorf("the run failed at %s, or has no cap on tokens by default", h.Failure.Path)
	}
	delete(w.script, "prd") // what was answered is not asked again
	w.pipeline(3, "run", "--max-agent-calls", "100")
	w.wantIn(w.gate("build/r3/review/exception").Get("reason"), "sent the work back 3 times")
	w.history().wantTask("A-1", pipeline.Done)
	w.wantIn(w.history().inputs(attemptPath(1, 0, "A-1", 0)+"/engineer").Get("guidance"), "It lacks a title.")
}

func TestPipelineTakesNoVerdictFromProse(t *testing.T) {
	w := oneTask(t)
	w.script[attemptPath(0, 0, "A-1", 0)+"/peer"] = "This is not APPROVED."
	w.script[attemptPath(0, 0, "A-1", 1)+"/peer"] = object{"assessment": "APPROVED, but for", "requests": []string{"Add a test."}, "verdict": "CHANGES_REQUESTED"}
	w.attempt("A-1", 1, writes("a.txt", "a\n"))
	w.attempt("A-1", 2, writes("a.txt", "a\n"))
	w.script["build/r0/review/lead"] = []any{ruling("APPROVED", majorFinding("")), ruling("FIX_REQUESTED", majorFinding(""))}
	w.start(3)
	w.wantIn(w.history().wantTask("A-1", pipeline.Done, "REVIEW_FORMAT_INVALID", "REVIEW_REJECTED"), "Add a test.")
	w.wantIn(w.gate(firstException).Get("review"), "FIX_REQUESTED")
}

func TestPipelineLosesNothingToDamagedState(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.script["spark/r0/approval"] = "approve"
	w.start(3)
	receipt := w.read(".morph/run.receipt.json")
	w.write(".morph/state.json", `{"phase": "idle`)
	w.write(".morph/run.receipt.json", "")
	w.pipeline(3, "run")
	w.wantEqual("the receipt", w.read(".morph/run.receipt.json"), receipt)

	w.must(os.RemoveAll(w.dir + "/.morph"))
	w.pipeline(3, "run")
	w.gate("plan/r0/approval")

	damaged := strings.Repeat("not a database ", 1000)
	w.write(".morphogen/store.db", damaged)
	w.wantIn(w.pipeline(2, "run", "Another idea", w.saveScript()), "cannot read the pipeline's run")
	w.wantEqual("the damaged store", w.read(".morphogen/store.db"), damaged)
}

// serveModel has a loopback provider give the workshop's answers, or that of
// interfere if it has one. It returns the flag that names the model.
func (w *workshop) serveModel(interfere func(role string, call modeltest.Call) *modeltest.Reply) (*modeltest.Server, string) {
	roles := [][2]string{
		{"Write a product", "draft"},
		{"Test `draft`", "critique"},
		{"Give the final PRD", "prd"},
		{"Design the product", "merge"},
		{"Read `draft`", "efficiency"},
		{"Give the final plan", "merge"},
		{"Carry out `task`", "engineer"},
		{"Decide whether", "peer"},
		{"Rule on the release", "lead"},
		{"See whether this", "devops"},
		{"Find the project's current", "notes"},
		{"", "qa"},
	}
	server := modeltest.Start(w, func(call modeltest.Call) modeltest.Reply {
		role := roles[slices.IndexFunc(roles, func(role [2]string) bool { return strings.Contains(call.Text, role[0]) })][1]
		if reply := interfere(role, call); reply != nil {
			return *reply
		}
		if role == "engineer" && len(call.Results) == 0 {
			return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: "workspace_write", Arguments: `{"path": "a.txt", "text": "a\n"}`}}}
		}
		answer, _ := value.From(w.script[role])
		return modeltest.Reply{Text: "<think>A private doubt.</think>" + answer.String()}
	})
	w.env = append(w.env, "OPENAI_BASE_URL="+server.URL, "ANTHROPIC_BASE_URL="+server.URL)
	return server, "--model=openai/usual"
}

const approveAll = `--gate-cmd=echo '"approve"'`

func TestPipelineTakesNoErrorForAnAnswer(t *testing.T) {
	w := oneTask(t)
	var refused atomic.Value
	server, _ := w.serveModel(func(role string, _ modeltest.Call) *modeltest.Reply {
		if role == refused.Load() {
			return new(modeltest.Failure(http.StatusUnauthorized, "Incorrect API key"))
		}
		if role == "critique" && refused.CompareAndSwap("", "cut short") {
			return &modeltest.Reply{Text: `{"strengths": ["Cut short"], "concerns": []}`, Stop: modeltest.Truncated}
		}
		return nil
	})
	w.write("../approve.sh", `grep -q '"retry"' && exit 3; echo '"approve"'`)
	refused.Store("critique")
	w.wantIn(w.pipeline(1, "run", "An idea", "--model=anthropic/usual", "--gate-cmd=sh ../approve.sh"), "spark/r0/critique", "Incorrect API key", "mend the key", `"morphogen pipeline run"`)

	refused.Store("")
	w.pipeline(0, "plan")
	if critique := w.history().inputs("spark/r0/prd").Get("critique").String(); strings.Contains(critique, "Cut short") {
		t.Errorf("a truncated reply was handed on: %s", critique)
	}

	refused.Store("peer")
	w.pipeline(3, "run")
	w.wantIn(w.gate(firstRecovery).Get("reason"), "AUTH_OR_QUOTA_FAILURE", "Incorrect API key")
	w.decide(firstRecovery, "retry", "")

	refused.Store("qa") // three auditors at once
	w.pipeline(1, "run")
	refused.Store("nobody")
	w.pipeline(0, "run")
	drafts := slices.DeleteFunc(server.Calls(), func(call modeltest.Call) bool { return !strings.Contains(call.Text, "Write a product") })
	if len(drafts) != 1 {
		t.Errorf("the first draft was paid for %d times", len(drafts))
	}
}

func TestPipelineRetriesWithTheEvidence(t *testing.T) {
	w := oneTask(t)
	w.attempt("A-1", 0, writes("a.txt", "BROKEN at first\n"))
	w.attempt("A-1", 2, writes("a.txt", "BROKEN still\n"))
	recovered := attemptPath(0, 1, "A-1", 0)
	w.attemptAt(recovered, writes("a.txt", "a\n"))
	w.stopAtReview()
	w.start(3)
	h := w.history()
	h.wantTask("A-1", pipeline.Done, "VERIFICATION_FAILED", "NO_EFFECT", "VERIFICATION_FAILED")
	w.wantIn(h.inputs(recovered+"/engineer").Get("failures"), "a.txt:BROKEN at first", "NO_EFFECT", "a.txt:BROKEN still")
	w.wantIn(h.inputs(recovered+"/engineer").Get("patch"), "+BROKEN still")
}

func TestPipelineCountsWhatProvidersReport(t *testing.T) {
	w := oneTask(t)
	server, model := w.serveModel(func(string, modeltest.Call) *modeltest.Reply { return nil })
	w.write("../config.yaml", `
executors: {critic: openai/sceptic}
prices: {openai/usual: &price {input: 1000, output: 2000}, anthropic/careful: *price, critic: *price}`)
	w.pipeline(0, "run", "An idea", model, approveAll, "--role=engineer=anthropic/careful", "--config=../config.yaml")
	calls, h := server.Calls(), w.history()
	if h.Work.Tokens != int64(15*len(calls)) || h.Work.Cost != organism.Money(2*len(calls))*organism.Dollar/100 {
		t.Errorf("%d calls of 10 tokens in and 5 out came to %d tokens and %d billionths of a dollar", len(calls), h.Work.Tokens, h.Work.Cost)
	}
	for _, call := range calls {
		body, want := call.Text, "usual"
		if strings.Contains(body, "Carry out `task`") {
			want = "careful"
		} else if strings.Contains(body, "Test `draft`") {
			want = "sceptic"
		}
		w.wantEqual("the model", call.Model, want)
		if strings.Contains(body, "private doubt") {
			t.Error("a model's reasoning was handed on")
		}
	}
	w.wantIn(strings.Join(strings.Fields(w.pipeline(0, "team")), " "), "engineer anthropic/careful", "critic critic (openai/sceptic)", "devops openai/usual")
}

func TestPipelineNeverCallsAnAbortedReleaseShipped(t *testing.T) {
	w := oneTask(t)
	w.script["ship/r0/devops"] = object{"deploymentChecklist": []any{}, "rollbackPlan": "None.", "reason": "It drops the database.", "decision": "no-go"}
	w.start(3)
	w.wantIn(w.gate("ship/r0/halt"), "It drops the database.")
	w.exec(2, "morphogen", "approve", "last", "ship/r0/halt", "--choice", "approve")
	w.decide("ship/r0/halt", "revise", "It is a test database.")
	w.script["approval"] = "abort"
	for range 2 { // the second finds it ended
		said := strings.ToLower(strings.ReplaceAll(w.pipeline(1, "run"), w.home, ""))
		if w.wantIn(said, "the release was not approved"); strings.Contains(said, "git merge") || strings.Count(said, "shipped") != strings.Count(said, "not shipped") {
			t.Errorf("it said:\n%s", said)
		}
	}
	h := w.history()
	w.wantEqual("the outcome", h.Outputs.Get("outcome").Get("status").TextOrEmpty(), pipeline.Aborted)
	w.wantIn(h.inputs("ship/r1/devops"), "It is a test database.")
	w.wantEqual("the branch", w.branchFiles(), "a.txt")
}

func TestPipelineDoesNotBelieveAnAgentThatChangedNothing(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"))
	w.start(3)
	w.wantIn(w.gate("build/r0/work/r1/recovery").Get("reason"), "A-1: NO_EFFECT, after 6 attempts", "All done.")
	w.history().wantTask("A-1", pipeline.Failed, slices.Repeat([]string{"NO_EFFECT"}, 6)...)
	w.wantEqual("the branch", w.branchFiles(), "")
}
