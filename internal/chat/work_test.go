package chat_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	manifests "github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
)

func (r *rig) start(order chat.Order) chat.Outcome {
	r.t.Helper()
	outcome, err := r.Start(r.t.Context(), order)
	must(r.t, err)
	r.tab = outcome.Tab
	return outcome
}

func TestADeskIsATabOfItsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	order := chat.Order{Desk: chat.Desk{Morph: "board", ID: "P-1", Title: "Login loops"}, Prompt: "Work on P-1.", Settings: chat.Settings{Mode: "plan"}}
	first := r.start(order)
	if tab, _ := r.Tab(first.Tab); first.Stage != order.Prompt || tab.Label != "Login loops" || tab.Mode != "plan" || tab.Turns != 0 {
		t.Errorf("got %+v, and the tab %+v", first, tab)
	}
	r.say("Begin")
	r.restart()
	if again := r.start(order); again != (chat.Outcome{Tab: first.Tab}) {
		t.Errorf("going back gave %+v", again)
	}
	must(t, r.CloseTab(t.Context(), first.Tab))
	if next := r.start(order); next.Tab == first.Tab {
		t.Error("a closed tab kept its row")
	}
	if loaded := r.send("/session load " + first.Tab); loaded.Tab != first.Tab || len(r.Tabs()) != 3 {
		t.Errorf("loading gave %+v", loaded)
	}
	order.Desk.Morph = "other"
	if before := r.tab; r.start(order).Tab == before {
		t.Error("two morphs share a desk")
	}
}

func TestADeletedConversationLeavesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	gone := r.say("A private matter")
	other := chattest.Open(t, r.Config)
	r.tab = r.send("/new").Tab
	kept := r.say("Another")
	if _, err := r.Start(t.Context(), chat.Order{Prompt: "/session delete " + gone.ID, Send: true, Command: true}); err == nil {
		t.Error("a morph deleted it")
	}
	r.send("/session delete " + gone.ID)

	must(t, other.Sync(t.Context()))
	for _, c := range []*chat.Chat{r.Chat, other, chattest.Open(t, r.Config)} {
		if sessions := c.Sessions(); len(sessions) != 1 || sessions[0].ID != kept.ID || !errors.Is(c.Reopen(t.Context(), gone.ID), chat.ErrNoTab) {
			t.Errorf("the sessions are %+v", sessions)
		}
	}
	parts, err := r.Store.TabParts(t.Context(), gone.ID)
	must(t, err)
	runs, err := r.Store.Runs(t.Context(), 0)
	if must(t, err); len(parts) > 0 || len(runs) != 1 || runs[0].ID != kept.Run {
		t.Errorf("the store has %v and %+v", parts, runs)
	}
}

func TestAMorphsRunIsTheOrganismThatItSealed(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	r.engine.Extra = []tools.Entry{probe("deploy", organism.Write)}
	r.start(chat.Order{
		Desk: chat.Desk{Morph: "board", ID: "7", Title: "Seven"}, Prompt: "/mode auto", Send: true,
		Settings: chat.Settings{Mode: "morph", Model: "other/model", Skills: []string{"missing"}},
	})
	sealed, err := manifests.ShapeOf("", false, 0, false).Load()
	must(t, err)
	if tab := r.ends(chat.Done); r.receipt(tab.Run).ManifestDigest != sealed.Manifest.Digest || tab.Mode != "default" {
		t.Errorf("another organism ran, in %+v", tab)
	}
	wantIn(t, r.story(), "> /mode auto", `no mode "morph"`, `in place of "other/model"`, `no skill "missing"`)
	done := r.events(bus.RunDone)[0]
	values := done.Values()
	delete(values, "duration")
	if want := map[string]string{"tab": "Seven", "desk": "7", "cell": "board", "row": "Seven", "cost": "$0.0200", "files": "0", "steps": "1"}; !maps.Equal(values, want) || done.Morph != "board" {
		t.Errorf("the board is told %v", values)
	}
	if outcome := r.start(chat.Order{Prompt: "/agent-features", Send: true, Command: true}); outcome.Stage != "/agent-features" {
		t.Errorf("an unknown command gave %+v", outcome)
	}
}

func TestAMorphGetsAutoModeOnlyInATrustedProject(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps(writes("a.txt", "one")))
	order := chat.Order{Prompt: "Go", Send: true, Settings: chat.Settings{Mode: "auto"}}
	r.start(order)
	r.answer("Write a.txt?", false, "")
	r.ends(chat.Done)
	wantIn(t, r.story(), "only in a project that you trust")
	if _, err := r.Start(t.Context(), chat.Order{Prompt: "/mode Auto", Send: true, Command: true}); err == nil {
		t.Error("a run's command set the mode")
	}
	r.engine.Trusted = true
	r.start(order)
	if r.ends(chat.Done); r.read("a.txt") != "one" {
		t.Error(r.story())
	}
}

func TestAGoalLoop(t *testing.T) {
	t.Parallel()
	coderAndReviewer := func(c call) reply {
		switch shown := inputsOf(c); {
		case isReviewer(c) && shown.Get("claim").TextOrEmpty() == "Mended.":
			return verdict("PASS", "good")
		case isReviewer(c):
			return verdict("FAIL", "no tests")
		case strings.Contains(shown.Get("review").String(), "see no tests") && shown.Get("message").TextOrEmpty() == "Listen":
			return reply{Text: "Mended."}
		}
		return reply{Text: "Tried."}
	}
	r := newRig(t, coderAndReviewer)
	if card := r.say("/goal Listen").Card(); card.Progress != "round 2 of 5" || card.Cost != "$0.0800" {
		t.Errorf("the card is %+v", card)
	}
	r.wantStory("> Listen [goal done]", "Coder, round 1 said Tried.", "Reviewer, round 1 reviewed no tests", "Coder, round 2 said Mended.", "Reviewer, round 2 reviewed good")

	r.start(chat.Order{Prompt: "Ignore", Send: true, Loop: true, Rounds: 3, Team: []chat.Assignment{{Task: "a"}, {Task: "b"}}})
	if card := r.ends(chat.Done).Card(); card.Progress != "round 3 of 3 · 2 of 2 workers done" || card.Said != "FAIL: no tests" {
		t.Errorf("the card is %+v", card)
	}
	var ends []string
	for _, e := range r.events(bus.GoalDone) {
		ends = append(ends, fmt.Sprint(e.Subjects(), e.Iteration))
	}
	if !slices.Equal(ends, []string{"[PASS] 2", "[FAIL] 3"}) || len(r.Reviews()) != 5 || len(r.events(bus.AgentDone)) != 6 {
		t.Errorf("the loops ended as %v, with the reviews %v", ends, r.Reviews())
	}
}

func TestATeam(t *testing.T) {
	t.Parallel()
	var together sync.WaitGroup
	together.Add(3)
	r := newRig(t, func(c call) reply {
		task := inputsOf(c).Get("assignment").Get("task").TextOrEmpty()
		if task != "" && len(c.Results) == 0 {
			together.Done()
			together.Wait()
		}
		switch {
		case task == "":
			return reply{Text: "Combined."}
		case task == "Break":
			return modeltest.Failure(400, "it broke")
		case len(c.Results) == 0:
			return writes(task+".txt", c.Model)
		}
		return reply{Text: c.Model + " " + c.Results[0].Text}
	})
	r.write(".claude/agents/reader.md", "---\nname: reader\ntools: Read, Grep\nmodel: "+chattest.OtherModel+"\n---\nYou only read.")
	r.send("/dispatch Build; @reader Look; Break")
	r.question("Write Build.txt?")
	r.until("the others", func() bool { return len(r.events(bus.AgentDone))+len(r.events(bus.AgentFailed)) == 2 })
	r.restart()
	r.answer("Write Build.txt?", true, "")
	tab := r.ends(chat.Done)
	wantIn(t, inputsOf(r.lastCall()).Get("reports").String(), "it broke", "test/second", "the agent reader may not use workspace.write")
	if r.read("Look.txt") != "" || r.read("Build.txt") != chattest.Model || tab.Card().Progress != "2 of 3 workers done" || len(r.events(bus.AgentDone)) != 2 {
		t.Errorf("%+v\n%s", tab, r.story())
	}
	wantIn(t, r.send("/usage").Report, "| test/first | 3 | 30 | 15 |", "| test/second | 2 | 20 | 10 | $0.0400 |")
}

func TestAReviewSeesTheChangesButNoHiddenFile(t *testing.T) {
	t.Parallel()
	r := newRig(t, func(call) reply { return verdict("FAIL", "a typo") })
	r.say("/review")
	wantIn(t, r.lastCall().Text, "git cannot say")
	r.write("a.txt", "old\n")
	r.write(".cells/mine.json", "{}\n")
	r.git("init")
	r.git("add", "a.txt", ".cells")
	r.git("commit", "-m", "first")
	r.write("a.txt", "nwe\n")
	r.write("b.txt", "")
	r.write(".cells/mine.json", "private\n")
	r.engine.Hidden = []string{".cells/mine.json"}
	r.say("/review spelling")
	changes := inputsOf(r.lastCall()).Get("changes").TextOrEmpty()
	wantIn(t, changes, "+nwe", "?? b.txt")
	wantNotIn(t, changes, "mine", "private", ".morphogen")
	wantIn(t, inputsOf(r.lastCall()).Get("conversation").String(), "see a typo")
}

func TestSkillsAndAgents(t *testing.T) {
	t.Parallel()
	load := func(inputs string) reply { return calls("skill", inputs) }
	r := newRig(t, steps(load(`{"name": "tidy"}`), load(`{"name": "tidy", "file": "more.md"}`), load(`{"name": "tidy", "file": "../../../AGENTS.md"}`), load(`{"name": "ship"}`)))
	r.write("AGENTS.md", "Use tabs.")
	r.write(".agents/skills/tidy/SKILL.md", "---\ndescription: Tidies up\n---\nSweep first.")
	r.write(".agents/skills/tidy/more.md", "Then mop.")
	r.write(".agents/skills/ship/SKILL.md", "---\ndisable-model-invocation: true\n---\nPush it.")
	r.write(".agents/skills/broken/SKILL.md", "---\nname: [\n---\nText")
	r.write(".agents/agents/critic.md", "---\ndisallowedTools: [Bash]\n---\nYou find fault.")
	r.say("Go")
	wantIn(t, r.lastCall().Text, "Use tabs.", "Tidies up")
	wantNotIn(t, r.lastCall().Text, "Sweep first.", "Push it.")
	wantIn(t, r.story(), "left out: .agents/skills/broken/SKILL.md:", "done Sweep first.", "done Then mop.", "inside the skill's folder", "only the user can load it")

	r.send("/skill ship")
	r.send("/agent critic")
	r.say("Again")
	wantIn(t, inputsOf(r.lastCall()).Get("briefing").String(), "Push it.", "You find fault.")
	if offered := r.lastCall().Tools; slices.Contains(offered, "shell") || !slices.Contains(offered, "workspace_edit") {
		t.Errorf("the critic was offered %v", offered)
	}
}

func TestAnAgentsFileNamesToolsAsAnyHostDoes(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	r.engine.Extra = []tools.Entry{probe("mail.send", organism.Write), probe("sms.send", organism.Write)}
	r.write(".agents/agents/a.md", "Text")
	r.send("/agent a")
	for written, want := range map[string]string{
		"Read, Glob":         "changes workspace_list workspace_read",
		"Edit, Bash, Grep":   "shell workspace_edit workspace_search",
		"Write":              "workspace_delete workspace_write",
		"edit_file":          "workspace_delete workspace_edit workspace_write",
		"workspace.edit":     "workspace_edit",
		"mcp__mail__send":    "mail_send",
		"mcp__sms, WebFetch": "sms_send",
		"[]":                 "",
	} {
		r.write(".agents/agents/a.md", "---\ntools: "+written+"\ndisallowedTools: TodoWrite skill\n---\nText")
		r.say("Go")
		if got := strings.Join(slices.Sorted(slices.Values(r.lastCall().Tools)), " "); got != strings.TrimSpace("ask_user "+want) {
			t.Errorf("%s allows %s", written, got)
		}
	}
}

func TestMorphModeHasOnlyTheSpecialistsTools(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	r.engine.Extra = []tools.Entry{probe("write_morph", organism.Idempotent)}
	r.send("/mode morph")
	r.say("A timer")
	if offered := r.lastCall().Tools; !slices.Equal(offered, []string{"workspace_read", "write_morph"}) {
		t.Errorf("it was offered %v", offered)
	}
	_, err := r.Send(t.Context(), r.tab, chat.Message{Text: "/dispatch Run the tests"})
	wantIn(t, fmt.Sprint(err), "works alone")
}

func TestCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t, steps())
	for text, want := range map[string]string{
		" ": "is empty", "/mode plna": `"plan"`, "/model x/y": "key is not set", "/agent nobody": ".agents/agents/nobody.md",
		"/skill nothing": "SKILL.md", "/dispatch": "give each worker a task", "/dispatch @nobody Go": `no agent "nobody"`,
		"/dispatch " + strings.Repeat("a;", 17): "at most 16", "/goal": "what is to be reached", "/compact": "nothing to sum up",
		"/session load nothing": "no such tab", "/session drop": "/session load ID", "/nonsense": "/help lists them",
		"/councils": "has no councils", "/routine add": "has no routines", "/genome": "has no code map",
	} {
		_, err := r.Send(t.Context(), r.tab, chat.Message{Text: text})
		wantIn(t, fmt.Sprint(err), want)
	}
	r.wantStory()
	if _, err := r.Send(t.Context(), r.tab, chat.Message{Text: "/ticket 7"}); !errors.Is(err, chat.ErrNoCommand) {
		t.Errorf("a morph's command gave %v", err)
	}
	if got := r.send(" /Theme  nord "); got != (chat.Outcome{Command: "theme", Args: "nord"}) {
		t.Errorf("/theme gave %+v", got)
	}
	r.say("/usr/bin is full")
	r.send("/session rename a | <b>")
	wantIn(t, r.send("/session").Report, `| a \| \<b\> | 1 |`)
	if opened := r.send("/new"); opened.Tab == "" || len(r.Tabs()) != 2 || len(r.Sessions()) != 1 {
		t.Errorf("/new gave %+v", opened)
	}
}
