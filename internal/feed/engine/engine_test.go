package engine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/chat/chattest"
	"github.com/morphogen-go/morphogen/internal/chat/notes"
	"github.com/morphogen-go/morphogen/internal/feed/engine"
	"github.com/morphogen-go/morphogen/internal/modeltest"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A rig is a project with an engine. It reads only the runs that have ended: the
// scripts of the command line have those that wait.
type rig struct {
	*morphstest.Project
	engine *engine.Engine
	events *bus.Bus
	t      *testing.T
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{Project: morphstest.New(t), events: new(bus.Bus), t: t}
	r.engine = engine.New(engine.Config{
		Catalog: r.Catalog, Store: r.Store, Bus: r.events, Runs: r, Notes: r.notes(),
		Servers: func() ([]string, bool, error) { return []string{"docs", "db"}, true, nil },
	})
	t.Cleanup(r.engine.Close)
	return r
}

func (r *rig) notes() notes.Book {
	return notes.Book{Store: r.Store, Key: func() ([]byte, error) { return []byte("the user's"), nil }}
}

func (r *rig) Receipt(ctx context.Context, id string) (*receipt.Receipt, error) {
	run, err := r.Store.FindRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return r.Store.Receipt(ctx, run.Digest)
}

func (*rig) Waits(context.Context, string) ([]*scheduler.Request, error) { return nil, nil }

// has checks some fields of each row of a feed, or else its error.
func (r *rig) has(feed, fields, want string) {
	r.t.Helper()
	rows, err := r.engine.Read(r.t.Context(), feed)
	var got []string
	for row := range rows.Items() {
		var values []string
		for field := range strings.FieldsSeq(fields) {
			values = append(values, strings.Trim(row.Get(field).String(), `"`))
		}
		got = append(got, strings.Join(values, " "))
	}
	if text := strings.Join(got, "; "); err == nil && text != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
		r.t.Errorf("%s has %q, %v; want %q", feed, text, err, want)
	}
}

func (r *rig) git(args ...string) {
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "user.name=Ann", "-c", "user.email=ann@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.Folders.Project, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %s", err, output)
	}
}

const plainMorph = `{"schemaVersion": 1, "name": "Plain"}`

func TestGit(t *testing.T) {
	r := newRig(t)
	r.has("git/changes", "", "git: not a git repository")
	r.has("diff/changes", "", "git: not a git repository")
	r.git("init", "--initial-branch=main")
	r.WriteFile("a.txt", "one\ntwo\n")
	r.WriteFile("gone.txt", "x\n")
	r.git("add", "a.txt", "gone.txt")
	r.has("git/log", "subject", "")
	r.has("git/branches", "name", "")
	r.has("diff/changes", "path added", "a.txt 2; gone.txt 1")

	r.git("commit", "--message", "Begin")
	r.git("worktree", "add", "-b", "side/one", filepath.Join(t.TempDir(), "side"))
	r.git("rm", "gone.txt")
	r.WriteFile("a.txt", "one\n2\n3\n")
	r.WriteFile("new/é b.txt", "")
	r.Install("open", plainMorph)
	r.Install("secret", plainMorph)
	r.git("add", ".cells/secret.json")
	r.Must(r.Catalog.SetHidden("secret", true))
	r.has("git/changes", "path status staged", "a.txt modified false; gone.txt deleted true; .cells/open.json untracked false; new/é b.txt untracked false")
	r.has("diff/changes", "path added removed", "a.txt 2 1; gone.txt 0 1")
	r.has("git/log", "subject author", "Begin Ann")
	r.has("git/branches", "name current subject", "main true Begin; side/one false Begin")
	r.has("worktrees", "branch main", "main true; side/one false")
	r.has("cells/live", "id name location", "open Plain team")
}

// scripted fails every review, refuses "Break", and makes a checklist for "Plan".
func scripted(c modeltest.Call) modeltest.Reply {
	switch {
	case !c.Schema.IsZero():
		return modeltest.Reply{Text: `{"findings": [], "reason": "no tests", "verdict": "FAIL"}`}
	case strings.Contains(c.Text, "Break"):
		return modeltest.Failure(400, "out of order")
	case strings.Contains(c.Text, `"Plan it"`) && len(c.Results) == 0:
		tasks := `{"tasks": [{"title": "Read", "status": "done"}, {"title": "Write", "status": "active"}]}`
		return modeltest.Reply{Calls: []modeltest.ToolCall{{Name: "task_list", Arguments: tasks}}}
	}
	return modeltest.Reply{Text: "Done."}
}

func (r *rig) work(c *chat.Chat, order chat.Order) chat.Tab {
	order.Send = true
	outcome, err := c.Start(r.t.Context(), order)
	r.Must(err)
	tab, err := c.Wait(r.t.Context(), outcome.Tab)
	r.Must(err)
	return tab
}

func desk(morph, title string) chat.Desk {
	return chat.Desk{Morph: morph, ID: "id-" + title, Title: title}
}

func TestTabsAndRuns(t *testing.T) {
	r := newRig(t)
	r.Install("secret", plainMorph)
	r.Must(r.Catalog.SetHidden("secret", true))
	c := chattest.New(t, r.Folders.Project, r.Store, r.events, modeltest.Start(t, scripted).URL)
	planned := r.work(c, chat.Order{Desk: desk("board", "A"), Prompt: "Plan it"})
	r.has("attention", "kind title tabId", "done A "+planned.ID)
	r.has("history/recent", "text tab", "Plan it A")
	r.has("usage/models", "calls tokens", "2 30")
	r.work(c, chat.Order{Desk: desk("board", "B"), Prompt: "Build", Loop: true, Rounds: 1, Team: []chat.Assignment{{Task: "Test"}}})
	r.work(c, chat.Order{Desk: desk("board", "C"), Prompt: "Break"})
	private := r.work(c, chat.Order{Desk: desk("secret", "D"), Prompt: "Break"})
	r.Must(c.CloseTab(t.Context(), r.work(c, chat.Order{Desk: desk("secret", "Closed"), Prompt: "Break"}).ID))
	r.work(c, chat.Order{Desk: chat.Desk{Morph: "secret", Title: "No desk"}, Prompt: "Break"})

	r.has("tabs/open", "title status busy", "A done false; B done false; C failed false")
	r.has("desks", "desk cell", "id-A board; id-B board; id-C board")
	r.has("sessions/recent", "title", "C; B; A")
	r.has("tasks/open", "title status tab", "Write active A")
	r.has("review/ledger", "verdict reason tab", "FAIL no tests B")
	r.has("agents/background", "title state", "A done; B done; Test done; C failed")
	r.has("attention", "kind title", "failed C; review B; done A")
	r.has("orchestration/runs", "status", "failed; complete; complete")
	r.has("orchestration/live", "node", "")
	if rows, _ := r.engine.Read(t.Context(), "errors/recent"); rows.Len() != 1 || !strings.Contains(rows.String(), "out of order") {
		t.Errorf("the errors are %v", rows)
	}

	controls := engine.Controls{Engine: r.engine, Chat: c}
	run, err := controls.Query(t.Context(), "orchestration/run", value.Object().With("id", value.Text(planned.Run)))
	if err != nil || run.Get("tokens").String() != "30" || !strings.Contains(run.Get("nodes").String(), `"state":"ok"`) {
		t.Errorf("got %v, %v", run, err)
	}
	for _, act := range [][3]string{
		{"orchestration/stop", fmt.Sprintf(`{"id": %q}`, planned.Run), "has ended"},
		{"orchestration/redo", fmt.Sprintf(`{"id": %q}`, planned.Run), "is not redone"},
		{"orchestration/stop", fmt.Sprintf(`{"id": %q}`, private.Run), "there is no run"},
		{"orchestration/stop", `{"id": "last"}`, "there is no run"},
		{"orchestration/start", `{"manifest": "../a.morphogen.yaml"}`, "a manifest in this project"},
		{"orchestration/approve", `{}`, `this host has no action "orchestration/approve"`},
		{"routines/run", `{}`, "this host has no routines"},
	} {
		if _, err := controls.Act(t.Context(), act[0], value.MustParse(act[1])); !strings.Contains(fmt.Sprint(err), act[2]) {
			t.Errorf("%v: got %v", act, err)
		}
	}
}

func TestLibraryAndWhatWeLack(t *testing.T) {
	r := newRig(t)
	r.WriteFile(".claude/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies\n---\nTidy up.\n")
	r.WriteFile(".claude/agents/tester.md", "---\nname: tester\ndescription: Tests\n---\nTest it.\n")
	r.has("skills/installed", "name description", "tidy Tidies")
	r.has("agents/custom", "name description", "tester Tests")
	for _, text := range []string{"Older", "Newer"} {
		_, err := r.notes().Keep(t.Context(), text, "")
		r.Must(err)
	}
	r.has("memory/recent", "text", "Newer; Older")
	for _, feed := range []string{"genome/stats", "genome/active", "hooks", "lsp/servers", "link/rooms", "link/traffic"} {
		r.has(feed, "", "this host has no ")
	}
}

func TestFeedsArePushed(t *testing.T) {
	r := newRig(t)
	c := chattest.New(t, r.Folders.Project, r.Store, nil, "")
	for feed, cause := range map[string]func(){
		"git/changes":   func() { r.events.Publish(bus.Event{Kind: bus.FilesChanged}) },
		"errors/recent": func() { r.events.Publish(bus.Event{Kind: bus.Error, Facts: bus.Facts{Error: "oops"}}) },
		"mcp/servers":   func() { r.events.Publish(bus.Event{Kind: bus.MCPState, Facts: bus.Facts{Title: "db", State: "ready"}}) },
		"tabs/open":     func() { _, _ = c.Open(t.Context(), chat.Settings{}) },
	} {
		before, _ := r.engine.Read(t.Context(), feed)
		pushed := make(chan bool, 100)
		stop := r.engine.Watch(feed, func() { pushed <- true })
		cause()
		for changed := false; !changed; {
			select {
			case <-pushed:
				after, err := r.engine.Read(t.Context(), feed)
				changed = err != nil || !after.Equal(before)
			case <-time.After(time.Minute):
				t.Fatalf("%s was not pushed", feed)
			}
		}
		stop()
	}
	r.has("mcp/servers", "name status", "docs idle; db ready")
	r.has("errors/recent", "message", "oops")
}
