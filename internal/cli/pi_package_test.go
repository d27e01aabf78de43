//go:build unix

package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A piUser is a person at the real pi, by way of its RPC mode.
type piUser struct {
	*workshop
	keyboard io.Writer
	screen   *bufio.Scanner
}

// piPackage is the whole checkout, which is what pi gets from a git URL.
func (w *workshop) piPackage() string {
	folder, err := filepath.Abs("../..")
	w.must(err)
	return folder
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
	w.exec(0, "sh", "-c", `pi install "$0"`, w.piPackage())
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
	u.types("/morph:recast")
	u.sees(`"notifyType":"error"`, "--morph-flags chooses the models")
	u.types("/morph:reset shp")
	u.sees(`"notifyType":"error"`, "did you mean")

	u.types("/morph:ship")
	u.sees(`"method":"select"`, "Release")
	u.types("/morph:reset")
	u.sees(`"notifyType":"error"`, "/morph:stop")
	w.pipeline(0, "reset", "ship") // which is no answer, so pi starts nothing
	u.sees(`"customType":"morphogen"`, "reset or changed elsewhere", "Paused in ship")
	u.sees(`"setStatus"`, "To go on: /morph:run")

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

func TestThePiPackageKeepsAPipelinesModelAndAsksAtTheGatesOfAnotherDriver(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	server := w.installPi(modeltest.InOrder())
	piFlags := []string{"--model", npmtest.PiModel, "--extension", w.piPackage()}
	withoutScreen := append([]string{"-c", `pi --offline --no-session "$@" -p /morph:run`, "sh"}, piFlags...)
	w.wantIn(w.exec(3, "sh", withoutScreen...), "spark/r0/approval waits for you")

	u := w.openPi(piFlags...)
	u.types("/morph:run")
	u.picks("PRD", "Approve")
	u.notes("")
	u.sees(`"method":"select"`, "Work spec")
	w.must(os.Remove(filepath.Join(w.dir, ".morph", "state.json")))
	_, wait := w.launch("pipeline", "run", "--wait") // which keeps the project at each gate
	for !w.has(".morph/state.json") {
		w.pause("the other driver did not begin")
	}
	w.decide("plan/r0/approval", "approve", "")
	u.picks("Release", "Approve")
	u.notes("")
	u.sees(`"customType":"morphogen"`, "git merge "+workshopBranch)
	w.wantIn(wait(), "shipped 0.1.0")
	w.wantEqual("the calls to pi's model", fmt.Sprint(len(server.Calls())), "0")
}

func TestThePiPackageGoesOnIfAGateIsAnsweredDuringItsOwnTurn(t *testing.T) {
	w := oneTask(t)
	delete(w.script, "approval")
	w.start(3)
	w.installPi(modeltest.InOrder(modeltest.Reply{Delay: time.Hour}))
	u := w.openPi("--model", npmtest.PiModel, "--extension", w.piPackage())
	u.types("Hello?")
	u.sees(`"type":"agent_start"`)
	u.types("/morph:run")
	u.sees(`"setStatus"`, "the gate opens once pi has finished")
	w.decide("spark/r0/approval", "approve", "")
	u.send(`{"type": "abort"}`)
	u.sees(`"method":"select"`, "Work spec")
}

func TestThePiPackageHasTheMorphCommand(t *testing.T) {
	npmtest.Dir(t)
	w := planned(t)
	w.exec(0, "npm", "install", "--global", "--prefix", w.home, "--install-links", "--offline", w.piPackage()) // which packs it, as from a git URL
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
	for line := range strings.Lines(value.MustParse(w.pipeline(0, "gate", "--json", "--width=44")).Get("text").TextOrEmpty()) {
		if ansi.StringWidth(strings.TrimSuffix(line, "\n")) > 44 {
			t.Errorf("a line of the gate is wider than 44 columns: %q", line)
		}
	}
	server := w.installPi(modeltest.InOrder(modeltest.Reply{Delay: time.Hour}))
	p := w.inTmux(fmt.Sprintf("pi --offline --no-session --model %s --extension %q", npmtest.PiModel, w.piPackage()))

	p.shows(`◆ WAITING  tally \\u001b\[2J \*\*b\*\*(?s:.*)✓ critic(?s:.*)To read it and decide: /morph:run`)
	p.press("Another idea", "M-m", "s")
	p.shows(`has not ended(?s:.*)─\nAnother idea`) // it is back in the editor
	p.press("C-u", "/morph:recast", "Enter")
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
