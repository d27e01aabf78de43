//go:build unix

package cli_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// A workshop is a real repository, in which the real binary runs the pipeline
// on scripted answers. Its one check fails if a text file says BROKEN.
type workshop struct {
	*testing.T
	home, dir string
	began     time.Time
	env       []string
	script    map[string]any // the responses
	plan      map[string]any
}

type object = map[string]any

const workshopBranch = "morph/an-idea"

// newWorkshop scripts every role but the engineer to agree, and approves the three gates.
func newWorkshop(t *testing.T, tasks ...object) *workshop {
	t.Parallel()
	w := &workshop{T: t, home: t.TempDir(), began: time.Now()}
	w.dir, w.env = filepath.Join(w.home, "project"), []string{"HOME=" + w.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	w.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	w.write("check.sh", "! grep -rs BROKEN --include='*.txt' .\n")
	w.write("old.txt", "old\n")
	w.git("init", "--initial-branch=main")
	w.commit()

	demo, err := pipeline.ReadDemo(true)
	w.must(err)
	w.plan, err = value.To[object](demo.Responses.Get("merge"))
	w.must(err)
	w.plan["tasks"], w.plan["checks"] = tasks, []string{"sh check.sh"}
	w.script = object{"plan/r0/draft": w.plan, "plan/r1/draft": w.plan, "merge": w.plan, "draft": demo.Responses.Get("prd")}
	for _, key := range []string{"critique", "prd", "plan/r0/qa", "efficiency", "peer", "qa", "performance", "user", "lead", "devops", "notes", "approval"} {
		w.script[key] = demo.Responses.Get(key)
	}
	w.script["plan/r1/qa"], w.script["engineer"] = w.script["plan/r0/qa"], claim("implemented")
	return w
}

// oneTask has the task A-1, whose first attempt writes a.txt.
func oneTask(t *testing.T) *workshop {
	w := newWorkshop(t, task("A-1", "a.txt"))
	w.attempt("A-1", 0, writes("a.txt", "a\n"))
	return w
}

func task(id, files string, dependsOn ...string) object {
	return object{
		"id": id, "description": "Write " + files, "category": "other", "dependsOn": append([]string{}, dependsOn...),
		"acceptanceCriteria": []string{"It is there"}, "estimatedComplexity": "low", "files": strings.Fields(files),
	}
}

func writes(path, text string) object {
	return object{"tool": "workspace.write", "inputs": object{"path": path, "text": text}}
}

func claim(outcome string, needed ...string) object {
	return object{"summary": "All done.", "outcome": outcome, "neededFiles": append([]string{}, needed...), "commitMessage": "Do the task"}
}

func ruling(status string, findings ...object) object {
	return object{
		"technicalAudit": "Read.", "userPerspectiveFeedback": "Tried.", "testCoverageAssessment": "Counted.",
		"requiredChanges": append([]object{}, findings...), "securityIssues": []string{}, "efficiencyScore": 9, "status": status,
	}
}

func majorFinding(taskID string, files ...string) object {
	return object{"taskId": taskID, "description": "It lacks a title.", "severity": "major", "files": append([]string{}, files...)}
}

func attemptPath(cycle, pass int, id string, round int) string {
	return fmt.Sprintf("build/r%d/work/r%d/tasks/%s/attempts/r%d", cycle, pass, strings.ToLower(id), round)
}

// attempt scripts an engineer of the first pass, who makes these calls and claims success.
func (w *workshop) attempt(id string, round int, calls ...object) {
	w.attemptAt(attemptPath(0, 0, id, round), calls...)
}

func (w *workshop) attemptAt(path string, calls ...object) {
	w.script[path+"/engineer"] = append(calls, claim("implemented"))
}

func (w *workshop) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workshop) write(name, text string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o700))
}

func (w *workshop) read(name string) string {
	w.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(text)
}

func (w *workshop) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.dir, name))
	return err == nil
}

// pause is for a loop that waits. It fails the test once that has taken far too long.
func (w *workshop) pause(complaint string) {
	w.Helper()
	if time.Sleep(30 * time.Millisecond); time.Since(w.began) > 2*time.Minute {
		w.Fatal(complaint)
	}
}

func (w *workshop) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), program, args...)
	cmd.Dir, cmd.Env = w.dir, w.env
	return cmd
}

// exec returns all that a command printed, which must end with this status.
func (w *workshop) exec(status int, program string, args ...string) string {
	w.Helper()
	cmd := w.command(program, args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		w.Fatalf("%s %s: %v, want the exit status %d\n%s", program, strings.Join(args, " "), err, status, out)
	}
	return string(out)
}

func (w *workshop) git(args ...string) string {
	w.Helper()
	return strings.TrimSpace(w.exec(0, "git", args...))
}

func (w *workshop) commit() {
	w.Helper()
	w.git("add", "--all")
	w.git("commit", "--message", "The user's own")
}

// branchFiles lists those that differ between main and the pipeline's branch.
func (w *workshop) branchFiles() string {
	w.Helper()
	if w.git("branch", "--list", workshopBranch) == "" {
		return ""
	}
	return strings.Join(strings.Fields(w.git("diff", "--name-only", "main..."+workshopBranch)), " ")
}

// saveScript returns the flag that names the responses as they now stand.
func (w *workshop) saveScript() string {
	w.Helper()
	responses, err := value.From(w.script)
	w.must(err)
	w.write("../responses.json", responses.String())
	return "--responses=" + filepath.Join(w.home, "responses.json")
}

func (w *workshop) start(status int, flags ...string) string {
	w.Helper()
	return w.pipeline(status, append([]string{"run", "An idea", w.saveScript()}, flags...)...)
}

func (w *workshop) pipeline(status int, args ...string) string {
	w.Helper()
	w.saveScript()
	return w.exec(status, "morphogen", append([]string{"pipeline"}, args...)...)
}

// stopAtReview leaves the pipeline waiting once the work is done, for a test of the work alone.
func (w *workshop) stopAtReview() {
	w.script["lead"] = ruling("FIX_REQUESTED", majorFinding(""))
}

// gate returns the inputs of the one gate that waits, which must be at this path.
func (w *workshop) gate(path string) value.Value {
	w.Helper()
	h := w.history()
	if !slices.Equal(h.waiting, []string{path}) {
		w.Fatalf("the run waits at %v, want %s; its failure is %v", h.waiting, path, h.Failure)
	}
	return h.inputs(path)
}

func (w *workshop) decide(path, choice, note string) {
	w.Helper()
	w.exec(0, "morphogen", "approve", "last", path, "--choice", choice, "--note", note)
}

// A history is the pipeline's receipt, which has verified, with all of its requests.
type history struct {
	*receipt.Receipt
	w        *workshop
	requests map[string]value.Value // the last of each cell
	results  map[string]pipeline.Progress
	waiting  []string
}

// replays is lazy, since the test binary is also the command.
var replays = sync.OnceValue(func() *verify.Batch { return verify.NewBatch(cells.Builtins()) })

func (w *workshop) history() history {
	w.Helper()
	r, err := receipt.Read(filepath.Join(w.dir, ".morph", "run.receipt.json"))
	w.must(err)
	h := history{Receipt: r, w: w, requests: map[string]value.Value{}, results: map[string]pipeline.Progress{}}
	result, _, err := replays().Observe(r, verify.Observer{
		Cell: func(e scheduler.Event) {
			if e.Cell.ID == "result" && strings.Contains(e.Path, "/merge-") && len(e.Outputs) > 0 {
				progress, err := value.To[pipeline.Progress](e.Outputs[0].Value)
				w.must(err)
				h.results[progress.Task.ID] = progress
			}
		},
		Effect: func(request *scheduler.Request, answer scheduler.Answer) {
			if h.requests[request.Path] = request.Body; answer.Status == receipt.StatusWaiting {
				h.waiting = append(h.waiting, request.Path)
			}
		},
	})
	w.must(cmp.Or(err, result.Err()))
	return h
}

func (h history) inputs(path string) value.Value {
	h.w.Helper()
	if h.requests[path].IsZero() {
		h.w.Fatalf("%s asked nothing; these did: %v", path, slices.Sorted(maps.Keys(h.requests)))
	}
	return h.requests[path].Get("context").Get("inputs")
}

// wantTask checks a task's status, and the kinds of its failures in order. It returns their evidence.
func (h history) wantTask(id string, status pipeline.Status, kinds ...string) string {
	h.w.Helper()
	var got, evidence []string
	for _, failure := range h.results[id].Failures {
		got, evidence = append(got, failure.Kind), append(evidence, failure.Evidence...)
	}
	if h.results[id].Status != status || !slices.Equal(got, kinds) {
		h.w.Fatalf("%s is %q after %v, want %s after %v\n%s", id, h.results[id].Status, got, status, kinds, strings.Join(evidence, "\n"))
	}
	return strings.Join(evidence, "\n")
}

func (w *workshop) wantIn(text any, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			w.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func (w *workshop) wantEqual(what, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %q, want %q", what, got, want)
	}
}

// launch starts a command, and returns what waits for it and gives its output.
func (w *workshop) launch(args ...string) (*exec.Cmd, func() string) {
	w.Helper()
	cmd, out := w.command("morphogen", args...), new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr = out, out
	w.must(cmd.Start())
	return cmd, func() string { _ = cmd.Wait(); return out.String() }
}
