//go:build unix

package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	implemented = `{"answer": {"summary": "Written.", "outcome": "implemented", "neededFiles": [], "commitMessage": "Write a.txt"}}`
	approved    = `{"answer": {"assessment": "It is there.", "requests": [], "verdict": "APPROVED"}}`
)

// planned has the task A-1 approved by scripted roles, and not yet begun.
func planned(t *testing.T) *workshop {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	w.decide("spark/r0/approval", "approve", "")
	w.pipeline(3, "plan")
	w.decide("plan/r0/approval", "approve", "")
	return w
}

// installPi puts the real pi on the PATH, with a scripted model.
func (w *workshop) installPi(answer func(modeltest.Call) modeltest.Reply) *modeltest.Server {
	server := modeltest.Start(w, answer)
	w.env = append(w.env, "TMPDIR="+w.home) // which a kill leaves a folder in
	for name, setting := range npmtest.PiEnv(w.T, server.URL) {
		w.env = append(w.env, name+"="+setting)
	}
	return server
}

func calls(tool, arguments string) modeltest.Reply {
	return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: tool, Arguments: arguments}}}
}

// On the way, its key is refused and we are killed.
func TestPiDoesATask(t *testing.T) {
	w := planned(t)
	engineer := []modeltest.Reply{
		calls("workspace_write", `{"path": "a.txt", "text": "BROKEN\n"}`), calls("pipeline_check", `{}`),
		calls("workspace_edit", `{"path": "a.txt", "old": "BROKEN", "new": "by pi"}`), calls("give_final_answer", implemented),
	}
	peer := []modeltest.Reply{calls("write", `{"path": "a.txt", "content": "x"}`), calls("workspace_read", `{"path": "a.txt"}`), calls("give_final_answer", approved)}
	var keyIsGood atomic.Bool
	doomed := make(chan *exec.Cmd, 1)
	server := w.installPi(func(call modeltest.Call) modeltest.Reply {
		switch {
		case !keyIsGood.Load():
			return modeltest.Failure(http.StatusUnauthorized, "Incorrect key: "+call.Header.Get("Authorization"))
		case slices.Contains(call.Tools, "workspace_write"):
			turn := len(call.Results) + strings.Count(call.Text, "You called ")
			if turn == 2 && len(doomed) > 0 {
				_ = (<-doomed).Process.Kill()
				return modeltest.Reply{Delay: time.Hour} // and the server cannot close unless pi has died too
			}
			return engineer[turn]
		}
		return peer[len(call.Results)]
	})

	w.pipeline(3, "work", "--agent=pi", "--model="+npmtest.PiModel)
	const recovery = "build/r0/work/r0/recovery"
	w.wantIn(w.gate(recovery), "AUTH_OR_QUOTA_FAILURE", "401", "Incorrect key: Bearer [secret]", "/login")

	keyIsGood.Store(true)
	w.decide(recovery, "retry", "")
	cmd, wait := w.launch("pipeline", "work")
	doomed <- cmd
	wait()
	w.pipeline(0, "work")
	h := w.history()
	h.wantTask("A-1", pipeline.Done, "AUTH_OR_QUOTA_FAILURE")
	w.wantEqual("the file on the branch", w.git("show", workshopBranch+":a.txt"), "by pi")
	w.wantEqual("the user's own tree", w.git("status", "--short"), "")
	w.wantEqual("the cost of seven turns", h.Work.Cost.Value().String(), "0.14")
	w.wantIn(server.Calls()[3].Results, `"passed":false`)
	w.wantIn(server.Calls()[4].Text, "You called workspace_write", "You called pipeline_check")
	w.wantIn(server.Calls()[8].Results, `"write" is not one of the tools`, "by pi")
}

func TestAnACPAgentDoesATask(t *testing.T) {
	w := planned(t)
	w.wantIn(w.pipeline(2, "work", "--agent=acp:no-such-agent"), "the ACP agent did not start", "see that it is installed")

	delete(w.script, "peer")
	w.write("../agent.json", `[
		{"when": "careful software engineer", "steps": [{"write": "a.txt", "text": "by acp\n"}, {"call": "give_final_answer", "inputs": `+implemented+`}]},
		{"steps": [{"write": "a.txt", "text": "x"}, {"read": "a.txt"}, {"call": "give_final_answer", "inputs": `+approved+`}]}]`)
	w.pipeline(0, "work", "--agent=acp:scripted-acp ../agent.json ../agent.log", "--role=peer-reviewer=large")
	w.history().wantTask("A-1", pipeline.Done)
	w.wantEqual("the file on the branch", w.git("show", workshopBranch+":a.txt"), "by acp")
	w.wantIn(w.read("../agent.log"), "End your turn now.\nmodel large\nRefused: this role does not have workspace.write\nread \"by acp\\n\"")
	w.wantIn(strings.Join(strings.Fields(w.pipeline(0, "team")), " "), "engineer acp list", "peer-reviewer acp:large")
}

// A piUser is a person at the real pi, by way of its RPC mode.
type piUser struct {
	*workshop
	keyboard io.Writer
	screen   *bufio.Scanner
}

func (w *workshop) openPi(args ...string) *piUser {
	cmd := w.command("sh", append([]string{"-c", `exec pi --mode rpc --offline --no-session "$@"`, "sh"}, args...)...)
	keyboard, err := cmd.StdinPipe()
	w.must(err)
	screen, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	w.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	giveUp := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	w.Cleanup(func() { giveUp.Stop() })
	return &piUser{w, keyboard, bufio.NewScanner(screen)}
}

func (u *piUser) send(format string, args ...any) {
	_, err := fmt.Fprintf(u.keyboard, format+"\n", args...)
	u.must(err)
}

func (u *piUser) types(text string) { u.send(`{"type": "prompt", "message": %s}`, value.Text(text)) }

// sees returns the next event that holds all of the parts.
func (u *piUser) sees(parts ...string) value.Value {
	u.Helper()
	var passed []string
	for u.screen.Scan() {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(u.screen.Text(), part) }) {
			return value.MustParse(u.screen.Text())
		}
		passed = append(passed, u.screen.Text())
	}
	u.Fatalf("pi never showed %q, after:\n%s", parts, strings.Join(passed, "\n"))
	return value.Value{}
}

func (u *piUser) answers(dialog value.Value, text string) {
	u.send(`{"type": "extension_ui_response", "id": %s, "value": %s}`, dialog.Get("id"), value.Text(text))
}

func (u *piUser) picks(gate, choice string) {
	u.Helper()
	dialog := u.sees(`"method":"select"`, gate)
	for option := range dialog.Get("options").Items() {
		if strings.HasPrefix(option.TextOrEmpty(), choice) {
			u.answers(dialog, option.TextOrEmpty())
			return
		}
	}
	u.Fatalf("%s is no option of %s", choice, dialog)
}

func (u *piUser) notes(text string) { u.answers(u.sees(`"method":"input"`), text) }

func TestThePiPackageDrivesThePipeline(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	server := w.installPi(modeltest.InOrder(modeltest.Reply{Text: "Hello."}))
	folder, err := filepath.Abs("../..") // as it does from a git URL
	w.must(err)
	w.exec(0, "sh", "-c", `pi install "$0"`, folder)
	u := w.openPi("--model", npmtest.PiModel, "--morph-flags="+w.saveScript())

	u.send(`{"type": "get_commands"}`)
	u.sees(`"morph:run"`, `"morph:plan"`, `"morph:work"`, `"morph:review"`, `"morph:ship"`, `"morph:status"`, `"morph:reset"`, `"morph:team"`)
	u.types("/morph:plan")
	u.sees(`"customType":"morphogen"`, "this project has no pipeline yet")

	u.types("/morph:run An idea")
	u.sees(`"customType":"morphogen"`, "See at a glance")
	u.picks("PRD", "Not now")
	u.sees("The pipeline waits")
	u.sees(`"setStatus"`, "To read it and decide: /morph:run")
	u.sees(`"setWidget"`, "◆ WAITING", "◆ Spark (waiting)", "✓ visionary", "The PRD needs a decision")
	u.types("/morph:run")
	u.picks("PRD", "Revise")
	u.notes(" ") // so it asks again
	u.notes("Smaller.")
	u.picks("PRD", "Approve")
	u.notes("--fine; $(by me)")

	u.sees(`"method":"select"`, "Work spec")
	w.decide("plan/r0/approval", "approve", "") // elsewhere, and pi goes on by itself

	u.picks("Release", "Approve")
	u.notes("")
	u.sees(`"customType":"morphogen"`, "git merge "+workshopBranch)
	w.wantIn(string(w.history().Bytes()), `"note":"--fine; $(by me)"`)

	u.types("/morph:status")
	u.sees(`"customType":"morphogen"`, "0.1.0")
	u.types("/morph:team")
	u.sees(`"customType":"morphogen"`, "peer-reviewer")
	u.types("/morph:reset ship")
	u.sees("back at the start of ship")
	u.types("/morph:ship")
	u.picks("Release", "Not now")
	u.sees(`"setStatus"`, "To read it and decide")
	w.decide("ship/r0/approval", "approve", "")
	u.sees(`"setWidget"`, "PAUSED") // the dashboard follows other processes
	w.pipeline(0, "run")
	u.sees(`"notify"`, "Shipped 0.1.0")

	u.types("Hello?")
	u.sees(`"type":"agent_end"`)
	u.send(`{"type": "compact"}`)
	u.sees(`"command":"compact"`, `"success":true`)
	for _, call := range server.Calls() {
		if strings.Contains(call.Text, "See at a glance") {
			t.Errorf("pi's own model was sent what the pipeline showed:\n%s", call.Text)
		}
	}
}

func TestThePiPackageHasTheMorphCommand(t *testing.T) {
	npmtest.Dir(t)
	w := planned(t)
	folder, err := filepath.Abs("../..")
	w.must(err)
	w.exec(0, "npm", "install", "--global", "--prefix", w.home, "--install-links", "--offline", folder) // which packs it, as from a git URL
	morph := filepath.Join(w.home, "bin", "morph")
	w.wantIn(w.exec(0, morph, "status"), "Paused in work.")
	w.wantIn(w.exec(2, morph, "reset", "plna"), `did you mean "plan"`)
	w.wantIn(w.exec(0, morph, "reset"), "the pipeline is dropped")
	w.wantIn(w.exec(2, morph, "run"), "use status, reset or help")

	node, err := exec.LookPath("node")
	w.must(err)
	w.env = append(w.env, "PATH="+w.home)
	w.wantIn(w.exec(0, node, morph, "help"), "morph reset [PHASE]")
	w.wantIn(w.exec(2, node, morph, "status"), "morphogen is not on the PATH", "go install")
}

func TestThePiPackageShowsMissionControlAndLendsItsModel(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	prd, err := value.From(w.script["prd"])
	w.must(err)
	w.script["prd"] = prd.With("title", value.Text("tally \x1b[2J\u2028**b**"))
	w.start(3)
	w.wantIn(w.exec(2, "sh", "-c", "echo 80x12 | morphogen pipeline status --widget"), `a line like "80 12", and not "80x12"`)
	server := w.installPi(modeltest.InOrder(modeltest.Reply{Delay: time.Hour}))
	folder, err := filepath.Abs("../..")
	w.must(err)
	p := w.inTmux(fmt.Sprintf("pi --offline --no-session --model %s --extension %q", npmtest.PiModel, folder))

	p.shows(`◆ WAITING  tally \\u001b\[2J \*\*b\*\*(?s:.*)✓ critic(?s:.*)To read it and decide: /morph:run`)
	p.press("/morph:run", "Enter")
	p.shows(`Ready for your approval(?s:.*)enter next page`)
	p.press("Space", "Space", "Space", "Enter")
	p.shows("→ Not now")
	p.press("Down", "Enter")
	p.shows("a note, if you have one")
	p.press("Enter")
	p.shows(`✓ Spark  . Plan \(running\)(?s:.*)architect  thinking(?s:.*)/morph:stop pauses`)
	p.tmux("resize-window", "-x", "160")
	p.shows(`✓ Spark +━+  approved +AGENTS`)
	for len(server.Calls()) == 0 {
		w.pause("the architect never asked pi's model")
	}
	w.wantIn(server.Calls()[0].Tools, "give_final_answer")

	p.press("/morph:dashboard", "Enter")
	p.shows("morph: plan running")
	p.press("/morph:stop", "Enter")
	p.shows("morph: plan paused.*To go on: /morph:run")
	p.press("C-d")
	p.shows("ended with 0")
	w.wantEqual("what is left to do", fmt.Sprint(w.history().waiting), "[plan/r0/draft]")
}
