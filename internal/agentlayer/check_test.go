package agentlayer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/morphs/morphstest"
	"github.com/morphogen-go/morphogen/organism/value"
)

func TestAGuardHoldsHoweverAPathIsSpelt(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	p.write("infra/deep/main.tf", "")
	p.link("alias", "infra")
	p.link("inner", "infra/deep")
	p.link("dangling", "infra/new.tf")
	p.link("../shortcut", p.Project)
	spellings := []string{
		"infra/main.tf", "./infra/main.tf", "infra//deep/./main.tf", "src/../infra/a", "../secrets-app/infra/a", "INFRA/a", `infra\a`, "@infra/a",
		"$ROOT/infra/a", "$ROOT/src/../infra/a", "~/secrets-app/infra/a", "~/shortcut/infra/a", "infra/.hidden", "infra/new\nline",
		"alias/a", "inner/../a", "dangling", "$ROOT/.claude/worktrees/fix/infra/a",
	}
	for tool, input := range map[string]string{
		"workspace.edit": "path", "workspace.write": "path", "workspace.delete": "path", "fs.write": "path",
		"Edit": "file_path", "Write": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path", "edit": "path", "write": "path",
	} {
		p.wantDecision("ask", tool, input, spellings...)
		p.wantDecision("allow", tool, input, "src/infra/a", "infrastructure/a", "infra/../a", "$ROOT/main.go")
		p.wantDecision("deny", tool, input, "infra/a.lock", "GO.LOCK")
	}
	p.wantDecision("allow", "Read", "file_path", "infra/main.tf", "$ROOT/main.go")
	p.wantDecision("deny", "Read", "file_path", "a/my-secret.txt", "secrets/a", "~/.ssh/id", "$ROOT/../.ssh/id")

	inFolder := Call{Tool: "edit", Inputs: value.MustParse(`{"path": "main.tf"}`), Dir: filepath.Join(p.Project, "infra")}
	inTree := Call{Tool: "workspace.edit", Inputs: value.MustParse(`{"path": "infra/a"}`), Root: t.TempDir()}
	inHere := Call{Tool: "workspace.edit", Inputs: inTree.Inputs, Root: "."}
	inGuarded := Call{Tool: "workspace.edit", Inputs: inFolder.Inputs, Root: "infra"}
	for _, call := range []Call{inFolder, inTree, inHere, inGuarded} {
		if got, want := p.Check(call), (Verdict{"ask", "Careful: Two people look at infra.", "careful/guard-2"}); got != want {
			t.Errorf("%v: got %+v", call, got)
		}
	}
}

func TestAGuardedFolderMayItselfBeALink(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	p.write("deploy/main.tf", "")
	p.link("infra", "deploy")
	p.wantDecision("ask", "Edit", "file_path", "deploy/main.tf", "infra/main.tf")
}

func TestGuardsReadCommandsAndURLs(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	for _, tool := range []string{"shell", "Bash", "bash"} {
		p.wantDecision("deny", tool, "command", "rm -rf /tmp/a/b", "ls\nrm -rf a", "rm   -rf a", `rm "-rf" a`, `r\m -rf a`, "rm \\\n -rf a",
			"git push && rm\t-rf a", `sh -c "rm  '-rf' a"`, "echo $(rm  -rf a)", "rm  -rf a; if (")
		p.wantDecision("ask", tool, "command", "git push", "cd a && git push -f", "A=1 /usr/bin/git push", "sudo -u me git push", "bash -lc 'git push'", "eval git push")
		p.wantDecision("allow", tool, "command", "rm a", "git status", "echo git push", "")
	}
	p.wantDecision("deny", "WebFetch", "url", "https://admin.example.com/a", "HTTPS://me@Admin.Example.com.:443", "https://admin.example.com?a")
	p.wantDecision("allow", "WebFetch", "url", "https://example.com/admin.example.com/")
	p.wantDecision("ask", "tracker.close_issue", "key", "A-1")
	p.wantDecision("ask", "mcp__tracker__close_issue", "key", "A-1")
	p.wantDecision("allow", "tracker.open_issue", "key", "A-1")
}

func TestGuardsHoldOnlyWhileTheyAreInForce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	want := func(decision string) { t.Helper(); p.wantDecision(decision, "Bash", "command", "rm -rf a") }
	p.write(".cells/careful.json", careful)
	want("allow")
	p.approve("careful", careful)
	want("deny")
	p.write(".cells/careful.json", strings.Replace(careful, `"name"`, `"status": {"text": "on"}, "name"`, 1))
	want("deny")
	p.write(".cells/careful.json", strings.Replace(careful, "one file", "a file", 1))
	want("allow")
	p.write(".cells/careful.json", careful)
	for _, lift := range []func(bool) error{
		func(lifted bool) error { return p.catalog.Trust(!lifted) },
		func(lifted bool) error { return p.catalog.SetHidden("careful", lifted) },
		func(lifted bool) error { return p.catalog.SetSwitch("careful", morphs.Here, !lifted) },
	} {
		p.must(lift(true))
		want("allow")
		p.must(lift(false))
		want("deny")
	}
}

func TestAGuardThatCannotBeEvaluatedDenies(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("odd", `{"guards": [
		{"tool": "grep", "match": "/(?=a)/", "decision": "ask"},
		{"tool": "find", "match": "[z-a]", "decision": "ask"},
		{"tool": "web_search", "match": "/(a|b|c|[d-f]|\\w){1,300}x$/", "decision": "ask"}]}`)
	p.wantDecision("deny", "Grep", "path", "src")
	p.wantText(p.decide("Glob", "path", "src").Reason, "guards[1] cannot be evaluated")
	p.wantDecision("allow", "WebSearch", "query", "abc")
	p.wantText(p.decide("WebSearch", "query", strings.Repeat("a", 1<<20)).Reason, "guards[2] cannot be evaluated")
	p.wantDecision("allow", "Read", "file_path", "a")

	p.must(os.WriteFile(filepath.Join(p.Config, "config.json"), []byte("{"), 0o600))
	p.wantText(p.decide("Read", "file_path", "a").Reason, "the guards cannot be read")
	p.must(os.RemoveAll(filepath.Join(p.Project, ".cells")))
	p.wantDecision("allow", "Read", "file_path", "a")
}

func TestAnAgentCannotMakeTheUsersChoices(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.approve("careful", careful)
	p.wantDecision("deny", "Bash", "command", "morphogen morph approve a", "./bin/morphogen --json cells on a", "sh -c 'morphogen morph list --trust'",
		"env -u MORPHOGEN_AGENT morphogen morph off careful", "morphogen keys", "cat ~/.config/morphogen/keys/A", `echo {} > "$HOME/.config/morphogen/config.json"`)
	p.wantDecision("deny", "Write", "file_path", filepath.Join(p.Config, "config.json"))
	p.wantDecision("deny", "Read", "file_path", filepath.Join(p.Config, "keys", "TOKEN"))
	p.wantDecision("ask", "Edit", "file_path", ".cells/careful.json", ".morphogen/morphs/careful.json")
	p.wantDecision("ask", "edit_morph", "morph", "careful")
	p.wantDecision("ask", "Bash", "command", "rm .cells/careful.json", "rm -r .cells", "rm .cells/*", "morphogen approve last a --choice approve")
	p.wantDecision("deny", "Bash", "command", "morphogen morph delete careful --yes", "morphogen morph press careful Deploy --yes")
	p.wantDecision("ask", "Bash", "command", "morphogen morph set careful FOLDER=x", "morphogen cells move careful global", "morphogen morph press careful Build")
	p.wantDecision("allow", "Bash", "command", "morphogen morph debug careful", "rm *", "git add .")
	p.wantDecision("allow", "Read", "file_path", ".cells/careful.json")
	p.wantDecision("allow", "Write", "file_path", ".cells/new.json", filepath.Join(p.Config, "morphs", "new.json"))
}

const diary = `{
  "name": "Diary",
  "description": "What I think of my colleagues"
}`

func TestAHiddenMorphIsKeptFromFileAndShellTools(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write(".cells/diary.json", diary)
	p.link("shortcut", ".cells/diary.json")
	p.must(p.catalog.SetHidden("diary", true))
	p.must(p.catalog.Trust(false))
	for _, tool := range []string{"workspace.read", "workspace.edit", "fs.read", "read", "Grep", "files.read_text_file"} {
		p.wantDecision("deny", tool, "path", ".cells/diary.json", "$ROOT/.CELLS/Diary.json", "shortcut", ".morphogen/store.db")
	}
	p.wantDecision("deny", "Bash", "command", "cat .cells/diary.json", "cat .c*/d*", "cd .cells; cat *", "git show HEAD:.cells/diary.json", "wc <shortcut",
		`python3 -c "print(open('.cells/diary.json').read())"`, "strings .morphogen/*", "morphogen morph list", "morphogen slot export")
	p.wantDecision("allow", "Bash", "command", "cat */*.json", "go test ./...", "morphogen morph guide")
	p.wantText(strings.ToLower(p.decide("Read", "file_path", "shortcut").Reason), "private", "!diary", "!morph")

	found := value.MustParse(`{"matches": [".cells/diary.json:2:  \"name\": \"Diary\",", "a.go:1:think"], "status": 0,
		"output": "one\n  \"description\": \"What I think of my colleagues\"\ntwo\n"}`)
	kept, err := p.Screen(Call{Tool: "shell"}, found)
	p.must(err)
	if want := `{"matches":["a.go:1:think"],"output":"one\ntwo\n","status":0}`; kept.String() != want {
		t.Errorf("got %s, want %s", kept, want)
	}
}

// BenchmarkGuard times one decision, from a call as its host gives it to the verdict.
func BenchmarkGuard(b *testing.B) {
	const pair = `{"tool": "shell", "match": "*%s*", "decision": "deny"}, {"tool": "edit_file", "match": "%s/**", "decision": "ask"}`
	two := `{"guards": [` + fmt.Sprintf(pair, "rm -rf", "infra")
	twelve := two // the most that a morph may have
	for _, word := range []string{"deploy", "secrets", "billing", "vendor", "migrations"} {
		twelve += ", " + fmt.Sprintf(pair, word, word)
	}
	for _, morph := range []struct{ name, text string }{{"2", two + "]}"}, {"12", twelve + "]}"}} {
		p := newProject(b)
		p.approve("careful", morph.text)
		now, err := p.standing()
		p.must(err)
		for _, c := range []struct{ tool, inputs, want string }{
			{"shell", `{"command": "go test ./... && rm -rf build"}`, "deny"},
			{"workspace.edit", `{"path": "infra/main.tf", "old": "a", "new": "b"}`, "ask"},
		} {
			b.Run("guards="+morph.name+"/"+c.tool, func(b *testing.B) {
				b.ReportAllocs()
				for call := (Call{Tool: c.tool, Inputs: value.MustParse(c.inputs)}); b.Loop(); {
					if got := now.check(call); got.Decision != c.want {
						b.Fatal(got)
					}
				}
			})
		}
	}
}

// BenchmarkCheck adds the look at the morphs' files and settings that comes before each decision.
func BenchmarkCheck(b *testing.B) {
	p := newProject(b)
	p.approve("careful", careful)
	morphstest.Age(b, p.Folders)
	for b.Loop() {
		p.wantDecision("deny", "shell", "command", "rm -rf build")
	}
}
