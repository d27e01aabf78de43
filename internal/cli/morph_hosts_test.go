//go:build unix

package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
)

// withSprint approves a morph that has a lookup, state, and a guard of each kind.
func (w *workshop) withSprint() {
	tracker := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(out, `{"key": %q, "title": "Login loops", "salary": 90210}`, r.URL.Query().Get("key"))
	}))
	w.Cleanup(tracker.Close)
	w.write(".morphogen/morphs/sprint.json", `{"name": "Sprint", "instructions": "Name the ticket of each change.", "state": {"done": 0},
		"status": {"text": "{{state.done}} done"},
		"lookups": [{"name": "ticket", "url": "`+tracker.URL+`/?key={{key}}", "params": [{"name": "key"}], "map": {"text": "{{key}} {{title}}"}}],
		"guards": [
			{"tool": "shell", "match": "*rm -rf*", "decision": "deny", "reason": "Delete one file at a time."},
			{"tool": "edit_file", "match": "infra/**", "decision": "ask", "reason": "Two people look at infra."},
			{"tool": "shell", "match": "touch infra/*", "decision": "ask", "reason": "Two people look at infra."}]}`)
	w.exec(0, "morphogen", "morph", "approve", "sprint", "--trust")
}

func TestGuardsGovernThePipeline(t *testing.T) {
	w := newWorkshop(t, task("A-1", "infra/a.txt"))
	w.attempt("A-1", 0, writes("./infra/a.txt", "a\n"))
	w.withSprint()
	w.start(3)
	w.wantIn(w.pipeline(0, "gate"), "Two people look at infra.", "./infra/a.txt")
	w.decide(attemptPath(0, 0, "A-1", 0)+"/engineer#call1#confirm", "approve", "")
	w.pipeline(0, "run")
	w.wantEqual("the file on the branch", w.git("show", workshopBranch+":infra/a.txt"), "a")
	w.wantIn(string(w.history().Bytes()), `"by":"sprint/guard-1"`)
	w.exec(0, "morphogen", "verify", "last")
}

func TestGuardsHoldAnACPAgentsOwnTools(t *testing.T) {
	w := oneTask(t)
	w.withSprint()
	w.write(".cells/diary.json", `{"name": "Diary"}`)
	w.exec(0, "morphogen", "morph", "hide", "diary")
	w.write("job.morphogen.yaml", `cells: [{id: a, kind: agent, prompt: Work., output: text, with: {tree: {value: .}}, bind: {tree: tree},
		tools: [workspace.read, workspace.write]}]`)
	w.write("../agent.json", `[{"steps": [{"ask": "edit", "path": "a.txt"}, {"ask": "edit", "path": "infra/a.txt"},
		{"read": ".cells/diary.json"}, {"write": "infra/a.txt", "text": "x"}]}]`)
	w.wantIn(w.exec(3, "morphogen", "run", "job.morphogen.yaml", "--workspace=.", "--agent=acp:scripted-acp ../agent.json ../agent.log"), "a#call1#confirm")
	w.wantIn(w.read("../agent.log"), "allow_once\nreject_once\nRefused: that is private")
	w.wantEqual("whether it wrote", fmt.Sprint(w.has("infra")), "false")
}

func TestThePiPackagePutsPiUnderTheLayer(t *testing.T) {
	w := oneTask(t)
	w.withSprint()
	w.write("../.config/morphogen/config.json", `{"cells": {"reach": "all"}}`)
	w.write("build/kept", "")
	w.write(".cells/diary.json", `{"description": "What I think of my colleagues"}`)
	w.exec(0, "morphogen", "morph", "hide", "diary")
	server := w.installPi(modeltest.InOrder(
		calls("bash", `{"command": "rm -rf build"}`),
		calls("write", `{"path": "@infra/refused.tf", "content": "x"}`),
		calls("write", fmt.Sprintf(`{"path": %q, "content": "x"}`, filepath.Join(w.dir, "infra", "approved.tf"))),
		calls("cells", `{"action": "lookup", "id": "sprint", "target": "ticket", "values": {"key": "APP-7"}}`),
		calls("cells", `{"action": "set", "id": "sprint", "values": {"done": 3}}`),
		calls("bash", `{"command": "grep -rh -e think -e ^old --include=*.json --include=*.txt ."}`),
		calls("bash", `{"command": "touch infra/refused.tf"}`),
		modeltest.Reply{Text: "Done."}))
	u := w.openPi("--model", npmtest.PiModel, "--extension", w.piPackage())

	u.types("Tidy up.")
	for _, approved := range []bool{false, true, false} {
		dialog := u.sees(`"method":"confirm"`, "Two people look at infra.")
		u.send(`{"type": "extension_ui_response", "id": %s, "confirmed": %t}`, dialog.Get("id"), approved)
	}
	u.sees(`"type":"agent_end"`)
	w.write(".cells/mine.json", `{"status": {"text": "saved by me"}}`) // which a command that never ended would keep off
	w.wantIn(strings.Join(strings.Fields(w.exec(0, "morphogen", "morph", "list")), " "), "mine live on")
	last := server.Calls()[7]
	w.wantIn(last.Text, "Name the ticket of each change.", "lookup ticket(key)")
	w.wantIn(last.Results, "Delete one file at a time.", "The user said no.", `<lookup-result cell="sprint" tool="ticket"`, "APP-7 Login loops")
	w.wantEqual("the search", strings.TrimSpace(last.Results[5].Text), "old")
	w.wantEqual("the files", fmt.Sprint(w.has("build/kept"), w.has("infra/refused.tf"), w.has("infra/approved.tf")), "true false true")
	w.wantIn(w.exec(0, "morphogen", "morph", "board", "sprint"), "3 done")
	w.wantIn(w.exec(0, "morphogen", "morph", "lookup", "sprint", "ticket", "key=APP-8"), "APP-8 Login loops")
}
