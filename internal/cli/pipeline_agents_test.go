//go:build unix

package cli_test

import (
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/npmtest"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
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
