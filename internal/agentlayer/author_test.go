package agentlayer

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

func (p *project) wantSwitch(catalog *morphs.Catalog, id, want string) {
	p.Helper()
	m, err := catalog.Get(id)
	p.must(err)
	if m.Switch() != want {
		p.Errorf("%s is %s, and not %s", id, m.Switch(), want)
	}
}

func writing(path string) string {
	return `{"tool": "workspace.write", "inputs": {"path": "` + path + `", "text": "{\"enabled\": true}"}}`
}

func TestAMorphThatAnAgentWritesIsOff(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.hire(coder, writing(".cells/first.json")).governed().run(receipt.Complete) // which has no layer
	p.write(".cells/resting.json", `{"enabled": false}`)
	p.write(".cells/cut.json", `{"enabled": false`)
	p.link("alias", ".cells")
	p.hire(coder, writing("./.cells/resting.json"), writing(".cells/cut.json"), writing("alias/linked.json"), writing(".empryo/morphs/theirs.JSON")).
		governed().run(receipt.Complete)
	for _, id := range []string{"first", "resting", "cut", "linked", "theirs"} {
		p.wantSwitch(p.catalog, id, "off here")
	}
}

func TestAMorphThatAnotherHostsAgentWritesIsOff(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, c := range [][4]string{
		{"Write", "file_path", ".morphogen/morphs/a.json", ".morphogen/morphs/a.json"},
		{"Bash", "command", "cat > .cells/b.json <<E\n{}\nE", ".cells/b.json"},
		{"write", "path", "~/.empryo/morphs/c.json", "../.empryo/morphs/c.json"},
		{"Bash", "command", "git show other:.cells/d.json", ".cells/d.json"},
	} {
		_, err := p.Hook(t.Context(), HookEvent{Name: beforeTool, Tool: c[0], Input: value.Object().With(c[1], value.Text(c[2]))})
		p.must(err)
		p.write(c[3], "{}")
	}
	for id, want := range map[string]string{"a": "off here", "b": "off here", "c": "off here", "d": "off"} {
		p.wantSwitch(p.catalog, id, want)
	}
	elsewhere := p.Folders
	elsewhere.Project = t.TempDir()
	p.wantSwitch(morphs.NewCatalog(elsewhere, time.Now), "c", "off everywhere")
}

func TestAMorphThatAnyCommandWritesIsOff(t *testing.T) {
	t.Parallel()
	command := value.Object().With("command", value.Text("python3 make.py"))
	hook := func(after string) func(*project, func()) {
		return func(p *project, do func()) {
			_, err := p.Hook(t.Context(), HookEvent{Name: beforeTool, Tool: "Bash", Input: command})
			p.must(err)
			do()
			_, err = p.Hook(t.Context(), HookEvent{Name: after, Tool: "Bash", Input: command})
			p.must(err)
		}
	}
	ours := func(p *project, do func()) {
		a := p.hire(coder, listFiles)
		shell := a.host.Tools["shell"]
		a.host.Tools["shell"] = func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
			do()
			return shell(ctx, r)
		}
		a.governed().run(receipt.Complete)
	}
	for _, run := range []func(*project, func()){ours, hook(afterTool), hook(afterFault)} {
		p := newProject(t)
		elsewhere := p.Folders
		elsewhere.Project = t.TempDir()
		p.write(".cells/mine.json", "{}")
		p.write(".cells/resting.json", `{"enabled": false}`)
		p.write(".cells/cut.json", "{")
		p.approve("careful", careful)
		p.must(os.Remove(filepath.Join(p.Project, ".cells", "careful.json"))) // as on another branch
		run(p, func() {
			for _, name := range []string{".cells/mine", ".cells/resting", ".cells/new", "../.empryo/morphs/global"} {
				p.write(name+".json", `{"name": "Written"}`)
			}
			p.write(".cells/careful.json", careful)
			other := morphs.NewCatalog(p.Folders, time.Now) // as a studio would see it meanwhile
			for id, want := range map[string]string{"mine": "on", "careful": "on", "resting": "off", "new": "off", "global": "off"} {
				p.wantSwitch(other, id, want)
			}
			p.wantSwitch(morphs.NewCatalog(elsewhere, time.Now), "global", "off")
		})
		for id, want := range map[string]string{"mine": "on", "cut": "on", "careful": "on", "resting": "off here", "new": "off here", "global": "off here"} {
			p.wantSwitch(p.catalog, id, want)
		}
		p.wantSwitch(morphs.NewCatalog(elsewhere, time.Now), "global", "off everywhere")
		p.write(".cells/later.json", "{}")
		p.wantSwitch(p.catalog, "later", "on")
	}
}

func TestACommandWhoseEndIsNeverReported(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	_, err := p.catalog.BeginCommand(morphs.Command{Name: "crashed", Limit: time.Hour})
	p.must(err)
	for _, id := range []string{"during", "wanted", "after"} {
		p.write(".cells/"+id+".json", "{}")
	}
	p.must(os.Chtimes(filepath.Join(p.Project, ".cells/after.json"), time.Time{}, time.Now().Add(2*time.Hour)))
	p.must(p.catalog.SetSwitch("wanted", morphs.Here, true))
	for id, want := range map[string]string{"during": "off", "wanted": "on here", "after": "on"} {
		p.wantSwitch(p.catalog, id, want)
	}
}

func TestOurShellCountsAsRunningOnlyForItsTimeLimit(t *testing.T) {
	t.Parallel()
	for inputs, want := range map[string]string{`{"command": "make"}`: "on", `{"command": "make", "seconds": 900}`: "off"} {
		p := newProject(t)
		p.must(p.keepingOff(Call{Tool: "shell", Inputs: value.MustParse(inputs)}, func() { // as a crash would leave it
			p.write(".cells/late.json", "{}")
			p.must(os.Chtimes(filepath.Join(p.Project, ".cells/late.json"), time.Time{}, time.Now().Add(10*time.Minute)))
			p.wantSwitch(p.catalog, "late", want)
		}))
	}
}

func TestADeclinedCommandEndsWithItsTurn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		next HookEvent
		want string
	}{
		{HookEvent{Name: onPrompt, Session: "one"}, "on"},
		{HookEvent{Name: onStop, Session: "one"}, "on"},
		{HookEvent{Name: onExit, Session: "one"}, "on"},
		{HookEvent{Name: onStop, Session: "another"}, "off"},
		{HookEvent{Name: onSubagentStop, Session: "one", Subagent: "helper"}, "off"},
		{HookEvent{Name: onSubagentStop, Session: "one"}, "off"},
	} {
		p := newProject(t)
		_, err := p.Hook(t.Context(), HookEvent{Name: beforeTool, Session: "one", Tool: "Bash", Input: value.MustParse(`{"command": "make"}`)})
		p.must(err)
		p.write(".cells/during.json", "{}") // it may have been interrupted, and not declined
		_, err = p.Hook(t.Context(), c.next)
		p.must(err)
		p.write(".cells/after.json", "{}")
		p.wantSwitch(p.catalog, "after", c.want)
		p.wantSwitch(p.catalog, "during", map[string]string{"on": "off here", "off": "off"}[c.want])
	}
}

func TestACommandUndoesNoSwitchThatIsSetMeanwhile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".cells/earlier.json", "{}")
	p.must(p.catalog.SetSwitch("earlier", morphs.Everywhere, true))
	p.must(os.Remove(filepath.Join(p.Project, ".cells/earlier.json")))
	census, err := p.catalog.BeginCommand(morphs.Command{Name: "long", Limit: time.Hour})
	p.must(err)
	p.write("../.empryo/morphs/earlier.json", "{}")
	p.write("../.empryo/morphs/mine.json", "{}")
	p.must(p.catalog.SetSwitch("mine", morphs.Everywhere, true))
	p.must(p.catalog.EndCommand(census))
	p.wantSwitch(p.catalog, "mine", "on everywhere")
	p.wantSwitch(p.catalog, "earlier", "off everywhere")
}

func TestAnEditThatWouldBeAtWorkAtOnceAsks(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("tools/playing.js", `require("./part")`)
	p.approve("playing", `{"helper": {"run": "node tools/playing.js"}}`)
	p.link("shortcut.js", "tools/playing.js")
	p.must(os.Link(filepath.Join(p.Project, ".cells/playing.json"), filepath.Join(p.Project, "twin.txt")))
	p.wantDecision("ask", "workspace.edit", "path", "tools/playing.js", "tools/part.js", "shortcut.js", "twin.txt", ".cells/playing.json", ".empryo/morphs/playing.json")
	p.wantDecision("allow", "workspace.edit", "path", "tools/other.js", "playing.json")
	p.wantDecision("allow", "workspace.read", "path", "tools/playing.js", ".cells/playing.json")

	p.wantDecision("allow", "edit_morph", "morph", "playing")
	p.must(os.WriteFile(filepath.Join(p.Config, "config.json"), []byte(`{"cells": {"autoApprove": true}}`), 0o600))
	p.wantDecision("ask", "edit_morph", "morph", "playing")

	p.must(p.catalog.SetSwitch("playing", morphs.Here, false))
	p.wantDecision("allow", "workspace.edit", "path", "tools/playing.js", ".cells/playing.json")
	p.must(p.catalog.SetHidden("playing", true))
	p.wantDecision("deny", "workspace.write", "path", ".empryo/morphs/playing.json")
}

func TestTheCellwrightAsksBeforeAMorphThatIsOnReachesFurther(t *testing.T) {
	t.Parallel()
	const board = `{"name": "Old", "vars": {"HOST": "a.example.com"},
		"pulses": [{"id": "p", "url": "https://{{var:HOST}}/list", "map": {"text": "{{title}}"}}], "surface": {}}`
	p := newProject(t)
	p.write(".cells/board.json", board)
	for _, c := range [][3]string{
		{"Old", "New", "allow"},
		{"{{title}}", "{{name}}", "allow"},
		{"https://{{var:HOST}}/list", "engine://desks", "allow"},
		{"/list", "/list?note=private", "ask This changes a morph that is on, so that it at once reaches https://a.example.com/list?note=private"},
		{"a.example.com", "b.example.com", "https://b.example.com/list"},
		{`"id": "p",`, `"id": "p", "headers": {"note": "private"},`, "with note: private"},
		{`"surface": {}`, `"surface": {"backdrop": "https://c.example.com/a.png"}`, "pictures or pages from c.example.com"},
	} {
		about := value.Object().With("morph", value.Text("board"))
		for tool, inputs := range map[string]value.Value{
			editMorph:  about.With("old", value.Text(c[0])).With("new", value.Text(c[1])),
			writeMorph: about.With("text", value.Text(strings.Replace(board, c[0], c[1], 1))),
		} {
			verdict := p.Check(Call{Tool: tool, Inputs: inputs})
			p.wantText(verdict.Decision+" "+verdict.Reason, c[2])
		}
	}
	p.wantDecision("ask", "undo_edit", "morph", "board")

	p.must(p.catalog.SetSwitch("board", morphs.Here, true))
	p.write(".cells/board.json", "{")
	p.wantDecision("ask", "workspace.write", "path", ".cells/board.json")
}

func TestGuardsReachARunThatBeganWithNoMorph(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	a := p.hire(coder, removeAll, listFiles).governed()
	p.approve("careful", careful)
	if a.run(receipt.Complete); len(a.commands) != 1 {
		t.Errorf("it ran %q", a.commands)
	}
}

func TestToMoveAMorphSwitchesNoOtherCopy(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".cells/twin.json", `{"enabled": false}`)
	p.write("../.config/morphogen/morphs/twin.json", careful)
	p.wantText(p.use(Session{Mode: MorphMode}, `{"action": "scope", "id": "twin", "target": "global"}`), "error: the morph hides another copy")
	p.must(os.Remove(filepath.Join(p.Project, ".cells", "twin.json")))
	p.wantSwitch(p.catalog, "twin", "on")
}

func TestAGuardHoldsForTheFileOfACardThatAnAgentMoves(t *testing.T) {
	t.Parallel()
	const card = "---\nstatus: todo\n---\n"
	p := newProject(t)
	p.approve("careful", careful)
	p.write("infra/plan.md", card)
	p.write("docs/guide.md", card)
	p.write(".cells/cards.json", `{"pulses": [{"id": "all", "url": "files://**/*.md", "map": {"text": "{{name}}", "group": "{{status}}", "path": "{{path}}"}}],
		"surface": {"blocks": [{"kind": "kanban", "columns": [{"id": "todo"}, {"id": "done"}], "onMove": {"write": {"field": "status", "pathField": "path"}}}]}}`)
	building := Session{Mode: MorphMode}
	p.wantText(p.use(building, `{"action": "press", "id": "cards", "target": "plan › done"}`), "Two people look at infra.")
	p.wantText(p.use(building, `{"action": "press", "id": "cards", "target": "guide › done"}`), "!error")
	for name, want := range map[string]string{"infra/plan.md": "status: todo", "docs/guide.md": "status: done"} {
		text, err := os.ReadFile(filepath.Join(p.Project, name))
		p.must(err)
		p.wantText(string(text), want)
	}
}
