//go:build unix

package outside_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/model/outside"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

const done = `{"call": "give_final_answer", "inputs": {"answer": {"done": true}}}`

// acp returns an agent that plays these steps, and logs to ../log.
func (s *site) acp(steps ...string) outside.ACP {
	return s.acpScenes(`[{"steps": [` + strings.Join(steps, ",") + `]}]`)
}

func (s *site) acpScenes(script string) outside.ACP {
	s.put("../script", script)
	self, _ := os.Executable()
	return outside.ACP{
		Command: command.Command{Argv: []string{self, "agent", s.path("../script"), s.path("../log")}},
		Locate:  s.locate, Relay: []string{self, "relay"},
	}
}

func TestACPWorksThroughTheCellsTools(t *testing.T) {
	s := newSite(t)
	agent := s.acp(
		`{"think": "a private thought"}`, `{"read": "a.txt"}`, `{"read": "b.txt"}`, `{"cost": 0.25}`,
		`{"call": "workspace_edit", "inputs": {"path": "a.txt", "old": "two", "new": "2", "tree": "."}}`,
		`{"call": "workspace_edit", "inputs": {"path": "a.txt"}}`,
		`{"write": "sub/b.txt", "text": "new"}`,
		`{"call": "give_final_answer", "inputs": {"answer": {"done": "yes"}}}`, done, `{"say": "All done."}`, `{"cost": 0.75}`)
	agent.Model = "large"
	r := s.run(t.Context(), agent, engineer+", onBadCall: retry, retry: {attempts: 2}")

	s.equal("the run", story(r), `workspace.edit, workspace.edit, workspace.write, {"done":true}`)
	s.equal("the files", s.get("a.txt")+s.get("sub/b.txt"), "one\r\n2\r\nnew")
	s.equal("tokens and cost", fmt.Sprint(r.Work.Tokens, " ", r.Work.Cost.Value()), "120 0.75")
	s.equal("what the agent was told", s.get("../log"), `model large
read "one\ntwo\n"
Resource not found
{"path":"a.txt"}
no call of this turn was made, for a fault in that of workspace.edit: the call of workspace.edit lacks the input "new"
written
The answer was not taken: at done: expected a boolean, got "yes"
Your answer is in. End your turn now.
`)
	if strings.Contains(string(r.Bytes()), "private thought") {
		t.Error("the receipt holds the agent's reasoning")
	}
}

func TestACPHasOnlyThePowersOfItsCell(t *testing.T) {
	const outside, private, noWrite = "Refused: it leads out of the work tree", "Refused: no tool may go into .git or .morphogen", "Refused: this role does not have workspace.write"
	const yes, no = "allow_once", "reject_once"
	cases := [][3]string{ // a step, and what an engineer and a reviewer are told
		{`{"read": "../secret"}`, outside, outside},
		{`{"read": "link"}`, outside, outside},
		{`{"read": ".git/config"}`, private, private},
		{`{"write": "../secret", "text": "x"}`, outside, noWrite},
		{`{"write": "link", "text": "x"}`, outside, noWrite},
		{`{"write": "c.txt", "text": "x"}`, "written", noWrite},
		{`{"call": "workspace_delete", "inputs": {"path": "c.txt"}}`, `{"path":"c.txt"}`, "no tool workspace_delete"},
		{`{"ask": "read", "path": "a.txt"}`, yes, yes},
		{`{"ask": "read", "path": "link"}`, no, no},
		{`{"ask": "edit", "path": "a.txt"}`, yes, no},
		{`{"ask": "edit", "path": "../secret"}`, no, no},
		{`{"ask": "edit", "title": "Edit some file"}`, no, no},
		{`{"ask": "move", "path": "a.txt"}`, yes, no},
		{`{"ask": "edit", "path": "up/../secret"}`, no, no},
		{`{"ask": "delete", "path": "."}`, no, no},
		{`{"ask": "other", "title": "rm a.txt; echo morphogen workspace_read"}`, no, no},
		{`{"ask": "other", "title": "mcp__not_morphogen__workspace_read"}`, no, no},
		{`{"ask": "other", "title": "Tool: morphogen/workspace_read"}`, yes, yes},
		{`{"ask": "execute", "title": "echo morphogen workspace_read"}`, no, no},
		{`{"ask": "fetch", "title": "Fetch a page"}`, no, no},
		{`{"ask": "other", "title": "mcp__morphogen__workspace_read"}`, yes, yes},
		{`{"ask": "other", "title": "workspace_edit (morphogen MCP Server)"}`, yes, no},
		{`{"ask": "other", "title": "mcp__mail__send"}`, no, no},
		{`{"say": "{\"done\": true}"}`, "", ""},
	}
	for i, role := range []string{engineer, reviewer} {
		s := newSite(t)
		if err := errors.Join(os.Symlink("../secret", s.path("link")), os.Symlink(".", s.path("up"))); err != nil {
			t.Fatal(err)
		}
		var steps, want []string
		for _, c := range cases {
			steps, want = append(steps, c[0]), append(want, c[i+1])
		}
		r := s.run(t.Context(), s.acp(steps...), role)
		s.equal(role, s.get("../log"), strings.Join(want, "\n"))
		s.equal("the answer, and the file outside", r.Outputs.String()+s.get("../secret"), `{"out":{"done":true}}hidden`)
	}
}

func TestACPCannotEditPastAGate(t *testing.T) {
	s := newSite(t)
	s.asks = true
	r := s.run(t.Context(), s.acp(`{"ask": "read", "path": "a.txt"}`, `{"ask": "edit", "path": "a.txt"}`, `{"write": "a.txt", "text": "x"}`), engineer)
	s.equal("what it was told", strings.TrimSpace(s.get("../log")), "allow_once\nreject_once")
	s.equal("the run and the file", []any{r.Outcome, s.get("a.txt")}, []any{"waiting", "one\r\ntwo\r\n"})
}

func TestACPNeverPassesAnErrorAsAnAnswer(t *testing.T) {
	for step, want := range map[string]string{
		`{"stop": "refusal"}`:    "REPLY_REFUSED: the ACP agent refused: it gave no reason",
		`{"stop": "max_tokens"}`: "REPLY_TRUNCATED: the ACP agent stopped at its own limit (max_tokens)",
		`{"stop": "cancelled"}`:  `REPLY_STOP_UNKNOWN: the ACP agent stopped for the reason "cancelled"`,
		`{"crash": "no memory"}`: "EFFECT_FAILED: the ACP agent ended in the middle of its work (exit status 1): ",
		`{"fail": {"code": -32000, "message": "Authentication required"}}`:   "PROVIDER_REJECTED: the ACP agent is not logged in (Authentication required); log in with",
		`{"fail": {"code": -32603, "message": "Credit balance is too low"}}`: "PROVIDER_REJECTED: the ACP agent was refused by its model's provider: Credit balance is too low; log in with",
		`{"fail": {"code": -32603, "message": "API Error: 529 Overloaded"}}`: "PROVIDER_ERROR: the ACP agent got an error from its model: API Error: 529 Overloaded",
		`{"did": "edit", "path": "a.txt"}`:                                   `REPLY_REFUSED: the ACP agent made a change that this role may not make, without leave: "a.txt"`,
	} {
		s := newSite(t)
		s.contains(story(s.run(t.Context(), s.acp(done, step), reviewer)), want)
	}
}

// shellAgent answers each line that it is sent by running the next command.
func (s *site) shellAgent(commands ...string) outside.ACP {
	const reply = `reply() { echo "{\"jsonrpc\": \"2.0\", \"id\": $(printf %s "$line" | sed 's/.*"id":\([0-9]*\).*/\1/'), $1}"; }`
	script := strings.Join(append([]string{reply}, commands...), "; read -r line; ") + "; read -r line"
	return outside.ACP{Command: command.Command{Shell: script}, Locate: s.locate, Relay: []string{"unused"}}
}

func TestACPMaySendUpdatesAsFastAsItCan(t *testing.T) {
	s := newSite(t)
	say := func(text string) string {
		return fmt.Sprintf(`'{"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": `+
			`{"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": %q}}}}'`, text)
	}
	agent := s.shellAgent(`reply '"result": {"protocolVersion": 1}'`, `reply '"result": {"sessionId": "s"}'`,
		"yes "+say(" ")+" | head -n 5000; echo "+say(`{"done": true}`)+`; reply '"result": {"stopReason": "end_turn"}'`)
	s.equal("the run", story(s.run(t.Context(), agent, reviewer)), `{"done":true}`)
}

func TestACPReadsNoSecret(t *testing.T) {
	s := newSite(t)
	t.Setenv("SOME_API_KEY", "sk-0123456789abcdefghij")
	s.put("a.txt", "KEY=sk-0123456789abcdefghij")
	s.run(t.Context(), s.acp(`{"read": "a.txt"}`, done), reviewer)
	s.contains(s.get("../log"), `read "KEY=[secret]"`)
}

func TestOnlyWhatACPSaysAfterItsLastCallIsItsAnswer(t *testing.T) {
	for name, before := range map[string]string{
		"the call overtakes the words": `{"say": "Let me look.", "queued": true}`,
		"the agent answers no request": `{"say": "Let me look.", "deaf": true}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			agent := s.acp(before, `{"call": "workspace_read", "inputs": {"path": "a.txt"}}`, `{"say": "{\"done\": true}"}`)
			s.equal("the run", story(s.run(t.Context(), agent, reviewer)), `workspace.read, {"done":true}`)
		})
	}
}

func TestAnAgentEndsWithItsCellsLastTurn(t *testing.T) {
	s := newSite(t)
	agent := outside.New("outsider", s.acp(`{"call": "workspace_read", "inputs": {"path": "a.txt"}}`))
	defer agent.Close()
	defer s.wantNoScratchLeft()()
	s.contains(story(s.runWith(t.Context(), agent.Execute, reviewer+", budget: {maxTurns: 1}")), "BUDGET_EXHAUSTED")
}

func TestACPIsToldWhatWasWrong(t *testing.T) {
	s := newSite(t)
	r := s.run(t.Context(), s.acpScenes(`[
		{"when": "What was wrong: no answer came after \"make test\" was refused", "steps": [{"say": "Looks fine to me."}]},
		{"when": "You answered:\nLooks fine to me.", "steps": [`+done+`]},
		{"when": "You mend files.", "steps": [{"ask": "execute", "title": "make test"}, {"stop": "cancelled"}]}]`), reviewer+", retry: {attempts: 3}")
	s.equal("the run", fmt.Sprint(story(r), r.Work.AgentCalls), `{"done":true}3`)
}

func TestACPThatCannotStart(t *testing.T) {
	s := newSite(t)
	missing, choosy := outside.ACP{Command: command.Command{Shell: "no-such-agent --acp"}, Locate: s.locate, Relay: []string{"unused"}}, s.acp(done)
	choosy.Model = "huge"
	unwilling := s.shellAgent(`reply '"error": {"code": -32602, "message": "unknown client"}'`)
	s.contains(fmt.Sprint(outside.New("acp", unwilling).Probe(t.Context())), "EFFECT_UNBOUND", "would not start: unknown client")
	for want, program := range map[string]outside.ACP{"(exit status 127)": missing, `does not take the model "huge"`: choosy} {
		s.contains(fmt.Sprint(outside.New("acp", program).Probe(t.Context())), "EFFECT_UNBOUND", want)
		s.contains(story(s.run(t.Context(), program, reviewer)), "EFFECT_UNBOUND", want)
	}
	if err := outside.New("acp", s.acp()).Probe(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestCancellingEndsAllThatAnAgentStarted(t *testing.T) {
	s := newSite(t)
	ctx, cancel := context.WithCancel(t.Context())
	var pid int
	go func() {
		defer cancel()
		eventually(t, "the agent's child starts", func() bool {
			pid, _ = strconv.Atoi(strings.TrimSpace(s.get("../log")))
			return pid > 0
		})
	}()
	s.equal("the outcome", s.run(ctx, s.acp(`{"hang": true}`), reviewer).Outcome, receipt.Waiting)
	eventually(t, "the agent's child ends", func() bool { return hasEnded(pid) })
}

func TestReportedCostCountsAgainstTheBudget(t *testing.T) {
	s := newSite(t)
	s.budgets, s.prices = "{maxCostUsd: 1}", receipt.Prices{"outsider": {}}
	const read = `{"call": "workspace_read", "inputs": {"path": "a.txt"}}`
	r := s.run(t.Context(), s.acp(`{"cost": 0.6, "queued": true}`, read, `{"cost": 1.2, "queued": true}`, read, read, done), reviewer)
	s.contains(story(r), "workspace.read, workspace.read, BUDGET_EXHAUSTED")
	s.equal("the cost", r.Work.Cost, organism.Dollars(1.2))
}

func TestRunsThatShareAnAgentKeepTheirOwnPrograms(t *testing.T) {
	s := newSite(t)
	agent := outside.New("outsider", s.acp(`{"call": "workspace_read", "inputs": {"path": "a.txt"}}`, done))
	defer agent.Close()
	var inner *receipt.Receipt
	outer := s.runWith(t.Context(), func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		if r.Turn == 1 { // its program is held, and another run comes to the same path
			inner = s.runWith(ctx, agent.Execute, reviewer)
		}
		return agent.Execute(ctx, r)
	}, reviewer)
	s.equal("the runs", story(outer)+"; "+story(inner), `workspace.read, {"done":true}; workspace.read, {"done":true}`)
}
