//go:build unix

package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestPipelineDemo(t *testing.T) {
	w := newWorkshop(t)
	w.must(os.Remove(w.home + "/.gitconfig")) // a new user may have no name in git
	w.wantIn(w.pipeline(2, "demo", "."), "no empty folder")
	w.wantIn(w.pipeline(0, "demo", "../my demo"), "scripted", "0.1.0")
	w.dir = filepath.Join(w.home, "my demo")
	ledger, err := value.To[pipeline.Ledger](w.history().Outputs.Get("ledger"))
	w.must(err)
	var story []string
	for _, each := range ledger.Tasks {
		story = append(story, fmt.Sprint(each.Task.ID, " ", each.Status, " ", each.Attempts, " ", len(each.Failures), " ", each.Rework))
	}
	w.wantEqual("the tasks", strings.Join(story, ", "), "WORDS-01 done 1 0 false, RANK-01 done 2 1 false, CLI-01 done 2 0 true")
	w.wantIn(ledger.Tasks[1].Failures[0].Evidence, "rank: got 9 a,10 b")

	w.git("merge", "--ff-only", "morph/a-word-counter-for-the")
	w.wantEqual("the history", w.git("log", "--format=%s"),
		"Release 0.1.0\nRefuse a count that is no number\nAdd the tally command\nRank lines by frequency\nSplit text into words\nStart the project")
	w.wantEqual("the program", w.exec(0, "sh", "-c", "echo 'To be, or not to be' | sh tally -n 2"), "2 be\n2 to\n")
	w.wantEqual("the version", w.read("VERSION"), "0.1.0\n")
	w.wantIn(w.read("CHANGELOG.md"), "# Changelog\n\n## 0.1.0\n\n- `tally`")

	w.must(os.Rename(w.dir+"/.morph/run.receipt.json", w.home+"/run.receipt.json"))
	w.must(os.RemoveAll(w.dir))
	w.dir = w.home
	w.wantIn(w.exec(0, "morphogen", "verify", "run.receipt.json"), `"ok":true,"outcome":"complete"`)
}

func TestPipelineGoesOnAfterAKillInTheMiddleOfWork(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"), task("B-1", "b.txt", "A-1"))
	w.write("check.sh", `if [ -e b.txt ] && [ ! -e ~/checking ]; then echo junk > junk.o; touch ~/checking; sleep 600; fi`)
	w.commit()
	w.attempt("A-1", 0, writes("a.txt", "a\n"))
	w.attempt("B-1", 0, writes("b.txt", "b\n"), object{"tool": "pipeline.check", "inputs": object{}})
	engine, wait := w.launch("pipeline", "run", "An idea", w.saveScript())
	for !w.has("../checking") {
		w.pause("the check never began")
	}
	w.wantIn(w.pipeline(2, "run"), "another process")
	w.must(engine.Process.Kill())
	wait()

	w.attempt("A-1", 0, writes("a.txt", "asked again\n"))
	w.pipeline(0, "run")
	w.history().wantTask("B-1", pipeline.Done)
	w.wantEqual("the branch", w.branchFiles()+": "+w.git("show", workshopBranch+":a.txt"), "CHANGELOG.md VERSION a.txt b.txt: a")
	w.wantEqual("the work trees", fmt.Sprint(strings.Count(w.git("worktree", "list"), "\n")+1), "1")
}

// A git on the PATH kills the engine after a number of calls, and leaves the locks of one cut short.
func TestPipelineSurvivesKillsBetweenAnyTwoGitCommands(t *testing.T) {
	w := oneTask(t)
	git, err := exec.LookPath("git")
	w.must(err)
	w.write("../bin/git", `#!/bin/sh
`+git+` "$@"; status=$?
read -r left < ~/left; echo $((left - 1)) > ~/left
if [ "$left" = 0 ]; then
	for tree in ~/project/.git/worktrees/*/; do [ -d "$tree" ] && touch "$tree/index.lock" "$tree/HEAD.lock"; done
	kill -KILL $PPID
fi
exit $status`)
	w.env = append(w.env, "PATH="+w.home+"/bin:"+os.Getenv("PATH"))
	dice, kills := rand.New(rand.NewPCG(7, 7)), 0
	for ; ; kills++ {
		w.write("../left", fmt.Sprintln(4+dice.IntN(16)))
		engine, wait := w.launch("pipeline", "run", "An idea", w.saveScript(), "--concurrency=1")
		said := wait()
		if engine.ProcessState.Success() {
			break
		} else if engine.ProcessState.Exited() || kills > 100 {
			t.Fatalf("after %d kills: %v\n%s", kills, engine.ProcessState, said)
		}
	}
	w.history().wantTask("A-1", pipeline.Done)
	w.wantEqual("the history", w.git("log", "--format=%s", "main.."+workshopBranch), "Release 0.1.0\nDo the task")
	if kills < 5 || strings.Count(w.git("show", workshopBranch+":CHANGELOG.md"), "## 0.1.0") != 1 {
		t.Errorf("after %d kills, the changelog is:\n%s", kills, w.git("show", workshopBranch+":CHANGELOG.md"))
	}
}

// A-1 cannot finish until C-1, which needs only B-1, has been checked.
func TestPipelineStartsATaskAfterItsOwnDependenciesAndMergesInOrder(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"), task("B-1", "b.txt"), task("C-1", "c.txt", "B-1"))
	w.write("check.sh", `if [ -e c.txt ]; then cat b.txt && touch ~/c; elif [ -e a.txt ]; then until [ -e ~/c ]; do sleep 0.02; done; fi`)
	w.commit()
	for _, name := range []string{"a", "b", "c"} {
		w.attempt(name+"-1", 0, writes(name+".txt", name))
	}
	w.stopAtReview()
	w.start(3, "--check-timeout=2m")
	w.history().wantTask("A-1", pipeline.Done)
	w.wantEqual("the order", strings.Join(strings.Fields(w.git("log", "--reverse", "--format=", "--name-only", "main.."+workshopBranch)), " "), "a.txt b.txt c.txt")
}

func TestPipelineRecoversFromWhatOnlyAMergeShows(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"), task("B-1", "b.txt"), task("C-1", "c.txt"), task("D-1", "d.txt", "B-1"))
	w.write("check.sh", "! cmp -s a.txt c.txt\n")
	w.commit()
	w.plan["sharedFiles"] = []string{"old.txt"}
	w.attempt("A-1", 0, writes("a.txt", "same\n"), writes("old.txt", "by A\n"))
	w.attempt("B-1", 0, writes("b.txt", "b\n"), writes("old.txt", "by B\n"))
	w.attempt("C-1", 0, writes("c.txt", "same\n"))
	w.attempt("D-1", 0, writes("d.txt", "d\n"))
	for _, name := range []string{"b", "c", "d"} {
		w.attemptAt(attemptPath(0, 1, name+"-1", 0), writes(name+".txt", name))
	}
	w.stopAtReview()
	w.start(3)
	h := w.history()
	w.wantIn(h.wantTask("B-1", pipeline.Done, "MERGE_CONFLICT"), "conflicts in old.txt", "by A", "by B")
	w.wantIn(h.wantTask("C-1", pipeline.Done, "VERIFICATION_FAILED"), "after the merge")
	h.wantTask("D-1", pipeline.Done, "DEPENDENCY_BLOCKED")
	w.wantEqual("old.txt", w.git("show", workshopBranch+":old.txt"), "by A")
}

func TestPipelineGoesRoundAgainWithANote(t *testing.T) {
	w := oneTask(t)
	w.script["spark/r0/approval"] = object{"choice": "revise", "note": "Smaller."}
	w.script["plan/r0/approval"] = object{"choice": "revise", "note": "Fewer tasks."}
	w.script["ship/r0/approval"] = object{"choice": "revise", "note": "Call it 1.0.0."}
	w.write("ci.yml", "uses: tool@0.0.1\n")
	w.commit()
	notes, _ := w.script["notes"].(value.Value)
	w.script["ship/r1/notes"] = notes.With("currentVersion", value.Text("0.0.1")).
		With("versionPlaces", value.MustParse(`[{"path": "ci.yml", "passage": "tool@0.0.1"}]`))
	w.start(0)
	h := w.history()
	w.wantIn(h.inputs("ship/r1/approval"), "In ci.yml, change `tool@0.0.1` to `tool@0.1.0`")
	w.wantIn(h.inputs("spark/r1/draft"), `"notes":["Smaller."]`, `"previous":{`)
	w.wantIn(h.inputs("plan/r1/draft"), `"notes":["Fewer tasks."]`, `"previous":{`)
	w.wantIn(h.inputs("ship/r1/notes"), `["Call it 1.0.0."]`, `"previous":{`)
	w.wantEqual("the history", w.git("log", "--format=%s", "main.."+workshopBranch), "Release 0.1.0\nDo the task")
}

func TestPipelineAsksBeforeItWidensTheScope(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt"))
	w.script[attemptPath(0, 0, "A-1", 0)+"/engineer"] = []any{writes("a.txt", "so far\n"), claim("needs-files", "./old.txt"), claim("needs-files", "a.txt"), claim("needs-files", "old.txt")}
	w.start(3)
	w.wantEqual("wanted", w.gate(firstRecovery).Get("wanted").String(), `["old.txt"]`)
	w.decide(firstRecovery, "widen", "Keep it short.")

	w.attemptAt(attemptPath(0, 1, "A-1", 0), writes("a.txt", "a\n"), writes("old.txt", "new\n"))
	w.script["build/r0/review/lead"] = []any{
		ruling("FIX_REQUESTED", majorFinding("A-1", "../title.txt")), ruling("FIX_REQUESTED", majorFinding("A-1", "morphogen.yaml")),
		ruling("FIX_REQUESTED", majorFinding("A-1", "title.txt")),
	}
	w.pipeline(3, "run")
	w.wantIn(w.history().inputs(attemptPath(0, 1, "A-1", 0)+"/engineer"), "The owner says: Keep it short.", "+so far")
	w.wantEqual("wanted", w.gate(firstException).Get("wanted").String(), `["title.txt"]`)
	w.decide(firstException, "revise", "")

	w.attemptAt(attemptPath(1, 0, "A-1", 0), writes("title.txt", "title\n"))
	w.attemptAt(attemptPath(2, 0, "REVIEW-1", 0), writes("more.txt", "more\n"))
	w.script["lead"] = ruling("FIX_REQUESTED", majorFinding("", "more.txt"))
	w.script["build/r1/review/exception"], w.script["build/r2/review/exception"] = "revise", "accept"
	w.pipeline(0, "run")
	w.wantEqual("the branch", w.branchFiles(), "CHANGELOG.md VERSION a.txt more.txt old.txt title.txt")
	w.wantIn(w.history().inputs(attemptPath(0, 1, "A-1", 0)+"/peer").Get("changes"), "a.txt", "old.txt")
	w.wantIn(w.history().inputs("build/r2/review/qa").Get("work").Get("changes"), "more.txt")
	w.wantEqual("overridden", w.history().inputs("ship/r0/approval").Get("overridden").String(), "true")
}

func TestPipelineChecksGetNoSecretsAndSayLittle(t *testing.T) {
	w := oneTask(t)
	w.env = append(w.env, "OPENAI_API_KEY=sk-first-secret", "DEPLOY_TOKEN=second-secret", "NPM_TOKEN=third-secret-0123", "REGION=north")
	w.plan["checks"] = []string{`env > ~/env; echo $NPM_TOKEN; seq 500000; exit 1`}
	w.script[attemptPath(0, 0, "A-1", 1)+"/engineer"] = claim("needs-decision")
	w.start(3, "--check-env=NPM_TOKEN")
	if env := w.read("../env"); strings.Contains(env, "first-secret") || strings.Contains(env, "second-secret") {
		t.Errorf("a check had secrets:\n%s", env)
	}
	w.wantIn(w.read("../env"), "REGION=north", "NPM_TOKEN=third-secret-0123")
	failure := w.history().inputs(attemptPath(0, 0, "A-1", 1) + "/engineer").Get("failures")
	if w.wantIn(failure, `[secret]\n1\n2\n`, "bytes are left out", `499999\n500000`); failure.Size() > 20<<10 {
		t.Errorf("the evidence has %d bytes", failure.Size())
	}
}

func TestPipelineStopsAfterAPhaseAndGoesBackToOne(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	w.wantIn(w.pipeline(2, "reset", "work"), "has not begun")
	w.wantIn(w.pipeline(2, "run", "Another idea"), "has not ended")
	w.wantIn(w.exec(2, "morphogen", "approve", "last", "spark/r0/approval", "--choice=revise", "--note= "), "needs a note")
	w.decide("spark/r0/approval", "approve", "")
	w.script["approval"] = "approve"
	w.wantIn(w.pipeline(0, "plan"), "morphogen pipeline work")
	w.wantIn(w.exec(2, "morphogen", "resume"), "the phase that was asked for") // as a studio does after an answer
	w.wantEqual("the branch", w.branchFiles(), "")
	w.wantIn(w.pipeline(0, "work"), "morphogen pipeline review")
	w.wantIn(w.pipeline(0, "review"), "morphogen pipeline ship")
	w.wantEqual("the branch", w.branchFiles(), "a.txt")
	w.pipeline(0, "ship")

	delete(w.script, "approval")
	delete(w.script, "merge")
	w.attempt("A-1", 0, writes("a.txt", "anew\n"))
	w.pipeline(0, "reset", "review")
	w.pipeline(3, "run")
	w.wantEqual("a.txt", w.git("show", workshopBranch+":a.txt"), "a")
	w.pipeline(0, "reset", "work")
	w.pipeline(3, "run")
	w.gate("ship/r0/approval")
	w.wantEqual("a.txt", w.git("show", workshopBranch+":a.txt"), "anew")

	w.pipeline(0, "reset")
	w.wantIn(w.pipeline(2, "run"), "no pipeline yet")
	w.wantIn(w.exec(0, "morphogen", "gates"), "nothing waits")
	w.wantEqual("the refs", w.git("for-each-ref", "--format=%(refname:short)"), "main\n"+workshopBranch)
	w.git("update-ref", "refs/morphogen/earlier", "HEAD")
	w.start(3)
	w.wantEqual("the earlier refs", w.git("for-each-ref", "refs/morphogen"), "")
	w.wantEqual("the new branch", w.history().Args.Get("start").Get("project").Get("branch").TextOrEmpty(), workshopBranch+"-2")
}

func TestPipelineNeverMovesItsBranchUnderTheUser(t *testing.T) {
	w := oneTask(t)
	w.script["ship/r0/approval"] = []string{}
	w.start(3)
	w.git("switch", workshopBranch)
	w.decide("ship/r0/approval", "approve", "")
	w.wantIn(w.pipeline(1, "run"), "switch to another branch")
	w.write("mine.txt", "mine\n")
	w.commit()
	w.git("switch", "main")
	w.wantIn(w.pipeline(1, "run"), "a commit that the pipeline did not make")
	w.git("branch", "-m", workshopBranch, "mine")
	w.pipeline(0, "run")
	w.wantEqual("the branch", w.branchFiles(), "CHANGELOG.md VERSION a.txt")
}

func TestPipelineRunsEjectedManifests(t *testing.T) {
	w := oneTask(t)
	w.pipeline(0, "eject")
	w.wantIn(w.pipeline(2, "eject"), "is there already")
	root := "pipeline/" + pipeline.RootFile
	if said := w.exec(0, "morphogen", "check", root); strings.Contains(said, "warning") {
		t.Error(said)
	}
	w.wantIn(w.exec(0, "morphogen", "graph", root), "engineer", "recovery")
	w.wantIn(w.exec(2, "morphogen", "run", root), `only "morphogen pipeline" offers`)

	w.script["ship/r0/approval"] = []string{}
	w.write("src/keep", "")
	w.saveScript()
	w.wantIn(w.exec(3, "sh", "-c", "cd src && morphogen pipeline run An idea --manifests ../pipeline --responses ../../responses.json"), " --dir ../.morphogen ship/r0/approval")
	w.exec(0, "morphogen", "verify", ".morph/run.receipt.json", root)

	// The peer's tree is long gone, so its attempt is made again, and nothing before it.
	w.write("pipeline/attempt.morphogen.yaml", strings.Replace(w.read("pipeline/attempt.morphogen.yaml"), "Decide whether", "Decide strictly whether", 1))
	delete(w.script, "merge")
	w.attempt("A-1", 0, writes("a.txt", "anew\n"))
	w.pipeline(3, "run", "--manifests", "pipeline")
	h := w.history()
	h.wantTask("A-1", pipeline.Done)
	w.wantIn(h.requests[attemptPath(0, 0, "A-1", 0)+"/peer"], "Decide strictly", "+anew")
}

func TestPipelineRefusesAnUnsoundPlan(t *testing.T) {
	w := newWorkshop(t, task("A-1", "a.txt", "B-1"), task("B-1", "b.txt", "A-1"))
	w.start(3)
	w.wantIn(w.gate("plan/r0/repair").Get("problems"), "cycle: A-1 -> B-1 -> A-1")
	w.wantIn(w.history().inputs("plan/r0/final/r2/merge").Get("problems"), "cycle")
	w.decide("plan/r0/repair", "revise", "")

	w.plan["tasks"] = []object{task("A-1", "../a.txt sub/Morphogen.yaml")}
	w.pipeline(3, "run")
	w.wantIn(w.gate("plan/r1/repair").Get("problems"), `\"../a.txt\" is outside the project`, "no agent may write")
	w.wantIn(w.history().inputs("plan/r1/draft").Get("notes"), "cycle")
}

func TestPipelineNamesWhatItLacksBeforeItStarts(t *testing.T) {
	w := oneTask(t)
	for _, c := range [][]string{
		{"no pipeline yet", "work"},
		{"takes no idea", "plan", "An idea"},
		{"the idea is empty", "run", " "},
		{"give --model", "run", "An idea"},
		{"no model is set for visionary", "run", "An idea", "--role=engineer=ollama/m"},
		{"OPENAI_API_KEY is not set", "run", "An idea", "--model=openai/m"},
		{`did you mean "engineer"`, "run", "An idea", "--model=ollama/m", "--role=enginee=ollama/m"},
		{`did you mean "review"`, "reset", "reviews"},
	} {
		w.wantIn(w.pipeline(2, c[1:]...), c[0])
	}
	w.git("config", "commit.gpgSign", "true")
	w.git("config", "gpg.program", "false")
	w.wantIn(w.start(2), "cannot sign", "commit.gpgSign")
	if w.has(".morph") || w.has(".morphogen/store.db") || w.git("status", "--porcelain") != "" {
		t.Error("a refused command left files")
	}
	for _, file := range []string{".morphogen/store.db", ".MORPHOGEN/store.db"} { // on a Mac, they are one
		w.git("update-index", "--add", "--cacheinfo", "100644", w.git("rev-parse", "HEAD:old.txt"), file)
		w.wantIn(w.start(2), file+" is in git")
		w.git("reset")
	}

	w.must(os.RemoveAll(w.dir + "/.git"))
	w.must(os.RemoveAll(w.dir + "/.morphogen"))
	w.env = append(w.env, "GIT_CEILING_DIRECTORIES="+w.home)
	w.wantIn(w.start(2), "not a git repository", "git init")
	w.git("init")
	w.wantIn(w.start(2), "no commit yet", "git commit")
}

func TestAMovedPipelineTakesNoOtherModelUnasked(t *testing.T) {
	w := planned(t)
	moved := w.dir + "-moved"
	w.must(os.Rename(w.dir, moved))
	w.dir = moved
	for _, args := range [][]string{{"work"}, {"work", "--max-tokens=1000000"}, {"reset", "plan"}} {
		w.wantIn(w.pipeline(2, args...), "the project has moved", "choose again")
	}
	w.pipeline(0, "work", w.saveScript())
	w.history().wantTask("A-1", pipeline.Done)
}
