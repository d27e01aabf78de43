//go:build unix

package forge_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/morphogen-go/morphogen/internal/forge"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	_, _, _ = os.Setenv("HOME", home), os.Unsetenv("XDG_CACHE_HOME"), os.WriteFile(filepath.Join(home, ".env.local"), []byte("KEY=home"), 0o600)
	m.Run()
}

// A bench is a repository with one work tree checked out.
type bench struct {
	*testing.T
	repo            *forge.Repo
	base, tree, dir string
}

func newBench(t *testing.T, files map[string]string) *bench {
	t.Parallel()
	b := &bench{T: t, dir: t.TempDir()}
	b.write("kept.txt", "kept\n")
	for name, text := range files {
		b.write(name, text)
	}
	b.must(forge.Create(t.Context(), b.dir, "Start"))
	var err error
	b.repo, err = forge.Open(t.Context(), b.dir)
	b.must(err)
	release, err := b.repo.Claim(t.Context())
	b.must(err)
	t.Cleanup(release)
	b.base, _, err = b.repo.Head(t.Context())
	b.must(err)
	b.tree = b.call("checkout", `{"commit": %q}`, b.base).Get("tree").TextOrEmpty()
	b.dir, err = b.repo.Locate(b.tree)
	b.must(err)
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) write(name, text string) {
	b.Helper()
	b.must(os.WriteFile(filepath.Join(b.dir, name), []byte(text), 0o700))
}

func (b *bench) sh(dir, script string) string {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (b *bench) try(tool, inputs string, args ...any) (value.Value, error) {
	data := value.MustParse(fmt.Sprintf(inputs, args...))
	if data.Get("tree").IsZero() {
		data = data.With("tree", value.Text(b.tree))
	}
	for _, entry := range b.repo.Tools() {
		if entry.Tool.Name == "pipeline."+tool {
			answer, err := entry.Execute(b.Context(), &scheduler.Request{Data: data, IdempotencyKey: "key"})
			return answer.Output, err
		}
	}
	panic("there is no tool " + tool)
}

func (b *bench) call(tool, inputs string, args ...any) value.Value {
	b.Helper()
	outputs, err := b.try(tool, inputs, args...)
	b.must(err)
	return outputs
}

func (b *bench) commit() value.Value {
	b.Helper()
	return b.call("commit", `{"parent": %q, "message": "# A \u0000\u001bchange"}`, b.base)
}

func (b *bench) want(got any, want string) {
	b.Helper()
	if fmt.Sprint(got) != want {
		b.Errorf("got %q, want %q", fmt.Sprint(got), want)
	}
}

func TestCommitTakesAllThatDiffersFromTheParent(t *testing.T) {
	b := newBench(t, map[string]string{"moved.txt": "a\nb\n"})
	b.sh(b.dir, `git mv moved.txt 'café "new".txt'; git -c user.name=Agent -c user.email=a@example.com commit -qm "An agent's own"
		printf '\0\1' > binary; rm .git`)
	for range 2 { // as after a crash
		result := b.commit()
		b.want(result.Get("changes"), `[{"added":0,"deleted":0,"path":"binary"},{"added":2,"deleted":0,"path":"café \"new\".txt"},{"added":0,"deleted":2,"path":"moved.txt"}]`)
		b.want(b.sh(b.repo.Root, "git status --short; git log --format=%s "+result.Get("commit").TextOrEmpty()), "# A change\nStart\n")
	}
}

func TestTreesAreWholeWhateverTheUsersSettings(t *testing.T) {
	b := newBench(t, nil)
	b.sh(b.repo.Root, `git config core.autocrlf true; git config core.safecrlf true; git config core.sparseCheckout true
		mkdir -p .git/info; echo /other > .git/info/sparse-checkout`)
	b.call("checkout", `{"commit": %q}`, b.base)
	b.write("new.txt", "new\n")
	b.want(b.commit().Get("changes"), `[{"added":1,"deleted":0,"path":"new.txt"}]`)
	b.want(b.call("check", `{"commands": ["ls"]}`).Get("results").Index(0).Get("output").TextOrEmpty(), "kept.txt\nnew.txt")
}

func TestATreeThatIsGoneIsNamedAsTheCause(t *testing.T) {
	b := newBench(t, nil)
	b.must(os.RemoveAll(b.dir))
	if _, err := b.try("check", `{"commands": ["true"]}`); !strings.Contains(fmt.Sprint(err), "has been deleted") {
		t.Errorf("the check gave the error %v", err)
	}
	b.call("discard", "{}")
}

func TestWhatAHookMakesOfACommitIsWhatCounts(t *testing.T) {
	b := newBench(t, nil)
	b.sh(b.repo.Root, `mkdir -p .git/hooks; cd .git/hooks
		printf '#!/bin/sh\necho formatted > a.txt; git add a.txt; echo unstaged > a.txt; touch litter\n' > pre-commit; chmod +x pre-commit`)
	b.write("a.txt", "raw\n")
	if patch := b.commit().Get("patch").TextOrEmpty(); !strings.HasSuffix(patch, "+formatted") {
		t.Errorf("the patch is:\n%s", patch)
	}
	b.want(b.sh(b.dir, "ls; cat a.txt"), "a.txt\nkept.txt\nformatted\n")
}

func TestChecksSeeOnlyWhatACommitWouldHold(t *testing.T) {
	b := newBench(t, map[string]string{".gitignore": "cache\nhidden\n"})
	b.write("new.txt", "")
	b.write("hidden", "")
	output := func() string {
		return b.call("check", `{"commands": ["ls; touch cache litter; echo spoilt > kept.txt"]}`).Get("results").Index(0).Get("output").TextOrEmpty()
	}
	b.want(output(), "kept.txt\nnew.txt")
	b.sh(b.dir, "rm new.txt")
	b.want(output(), "cache\nkept.txt")
	b.want(b.commit().Get("changes"), "[]")
}

func TestWhatSearchesUpwardFindsNothingOfTheUsers(t *testing.T) {
	b := newBench(t, nil)
	b.sh(b.repo.Root, "echo KEY=project > .env")
	const nearest = `near() (until [ -e $1 ] || [ "$PWD" = / ]; do cd ..; done; ls $1 && cat $1) 2>/dev/null; `
	b.want(b.sh(b.dir, nearest+"near .env"), ".env\n") // where hooks run
	result := b.call("check", `{"commands": [%q, "pwd -P"]}`, nearest+"near .env; near .env.local").Get("results")
	b.want(result.Index(0).Get("output").TextOrEmpty(), ".env\n.env.local")
	place := result.Index(1).Get("output").TextOrEmpty()
	b.want(strings.HasPrefix(place, b.repo.Root), "false")

	b.must(os.RemoveAll(place)) // as a cache may be
	b.want(b.call("check", `{"commands": ["cat kept.txt"]}`).Get("passed"), "true")
	b.must(os.RemoveAll(b.dir))
	b.must(b.repo.Sweep())
	b.want(b.sh(b.repo.Root, "ls .git/worktrees; test -e '"+place+"' || echo gone"), "gone\n")
}

func TestACheckThatRunsGitReadsTheRepositoryAndChangesNothingOfIt(t *testing.T) {
	b := newBench(t, nil)
	b.sh(b.repo.Root, `git config user.name Owner; git config user.email owner@example.com; git config core.splitIndex true
		git tag -am Old v1; echo mine > kept.txt; git stash -q`)
	const state = "cat .git/config; git stash list; git for-each-ref refs/heads refs/tags; ls .git/hooks"
	before := b.sh(b.repo.Root, state)
	output := func(line string) string {
		return b.call("check", `{"commands": [%q]}`, line).Get("results").Index(0).Get("output").TextOrEmpty()
	}
	b.write("new.txt", "")
	b.want(output("git status --short; git describe; git config user.name; git diff --name-only main"), "A  new.txt\nv1\nOwner\nnew.txt")
	b.want(output(`git config core.hooksPath .husky && git stash clear && git stash -q && git tag v2 && git branch -qD main &&
		mkdir -p .git/hooks && touch "$(git rev-parse --git-common-dir)/hooks/pre-push" && echo done`), "done")
	b.want(b.sh(b.repo.Root, state), before)

	b.commit()
	b.want(output("git diff-index HEAD; git tag; git log --format=%s"), "v1\n# A change\nStart")
}

func TestChecksCanFetchSubmodules(t *testing.T) {
	b := newBench(t, nil)
	b.write(".gitmodules", fmt.Sprintf("[submodule \"lib\"]\npath = lib\nurl = %s\n", b.repo.Root))
	b.sh(b.dir, "mkdir lib; git update-index --add --cacheinfo 160000 "+b.base+" lib")
	for range 2 {
		result := b.call("check", `{"commands": ["git -c protocol.file.allow=always submodule --quiet update --init && cat lib/kept.txt"]}`)
		b.want(result.Get("results").Index(0).Get("output").TextOrEmpty(), "kept")
	}
}

func TestForgetLeavesBranchesAndTheCommitsOfOtherWorkTrees(t *testing.T) {
	b := newBench(t, nil)
	b.write("a.txt", "")
	b.call("branch", `{"name": "morph/a", "commit": %s}`, b.commit().Get("commit"))
	b.sh(b.repo.Root, "git update-ref refs/morphogen/worktrees/other/x HEAD")
	for range 2 {
		b.must(b.repo.Forget(t.Context()))
		b.want(b.sh(b.repo.Root, "git for-each-ref --format='%(refname)'"), "refs/heads/main\nrefs/heads/morph/a\nrefs/morphogen/worktrees/other/x\n")
	}
}

func TestACheckThatHangsFails(t *testing.T) {
	b := newBench(t, nil)
	// Git has the same limit, so on a busy machine it may take a longer one.
	for b.repo.TimeLimit = 100 * time.Millisecond; ; b.repo.TimeLimit *= 2 {
		result, err := b.try("check", `{"commands": ["sleep 600 & sleep 600", "echo not reached"]}`)
		if err == nil {
			b.want(result.Get("passed"), "false")
			b.want(result.Get("results").Len(), "1")
			b.want(result.Get("results").Index(0).Get("status").TextOrEmpty(), fmt.Sprintf("it did not end in %v, which --check-timeout can raise", b.repo.TimeLimit))
			return
		} else if b.repo.TimeLimit > time.Minute {
			t.Fatal(err)
		}
	}
}

func TestStampKeepsTheFormOfTheProjectsFiles(t *testing.T) {
	const edit = `[{"path": "app.toml", "old": "[app]\nversion = 1.0", "new": "[app]\nversion = 1.1.0"}]`
	for name, c := range map[string]struct{ file, before, edits, after string }{
		"a new changelog":    {"CHANGELOG.md", "", "[]", "# Changelog\n\n## 1.1.0\n\n- New\n"},
		"below unreleased":   {"CHANGELOG.md", "# Log\n\n## Unreleased\n\n## [1.0.0] - 2027\n", "[]", "# Log\n\n## Unreleased\n\n## 1.1.0\n\n- New\n\n## [1.0.0] - 2027\n"},
		"without a title":    {"Changelog.md", "## 1.0\r\nOld\r\n", "[]", "## 1.1.0\r\n\r\n- New\r\n\r\n## 1.0\r\nOld\r\n"},
		"dated releases":     {"CHANGELOG.md", "# Log of s3.js\n\n## 2026-12-01\n", "[]", "# Log of s3.js\n\n## 1.1.0\n\n- New\n\n## 2026-12-01\n"},
		"underlined ones":    {"CHANGELOG.md", "Log\n===\n\n1.0\n---\n", "[]", "Log\n===\n\n## 1.1.0\n\n- New\n\n1.0\n---\n"},
		"a byte order mark":  {"CHANGELOG.md", "\uFEFF## 1.0\n", "[]", "\uFEFF## 1.1.0\n\n- New\n\n## 1.0\n"},
		"lone CRs":           {"CHANGELOG.md", "# Log\r\r## 1.0\r", "[]", "# Log\r\r## 1.1.0\r\r- New\r\r## 1.0\r"},
		"UTF-16":             {"a.rc", "\xFF\xFEv\x001\x00", `[{"path": "a.rc", "old": "v1", "new": "v2"}]`, "\xFF\xFEv\x002\x00"},
		"no text":            {"CHANGELOG.md", "caf\xE9", "[]", "CHANGELOG.md: it is not text in UTF-8 or marked UTF-16"},
		"a stated version":   {"app.toml", "[app]\r\nversion = 1.0\r\n[dep]\r\nversion = 1.0\r\n", edit, "[app]\r\nversion = 1.1.0\r\n[dep]\r\nversion = 1.0\r\n"},
		"a version unlisted": {"VERSION", "1.0\n", "[]", "the project states its version in VERSION, which the release does not list"},
		"a passage missing":  {"app.toml", "[app]\n", edit, `cannot set the version: app.toml holds "[app]\nversion = 1.0" 0 times, not once`},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{c.file: c.before}
			if c.before == "" {
				files = nil
			}
			b := newBench(t, files)
			for range 2 { // as after a crash
				got := b.call("stamp", `{"version": "1.1.0", "changelog": "- New\n", "edits": %s}`, c.edits).Get("problem").TextOrEmpty()
				if got == "" {
					got = b.sh(b.dir, "cat "+c.file)
				}
				b.want(got, c.after)
			}
		})
	}
}

func TestToolsRefuseWhatIsNotTheirs(t *testing.T) {
	b := newBench(t, nil)
	for _, c := range [][2]string{
		{"discard", `{"tree": "../.."}`},
		{"discard", `{"tree": "morphogen-/../.."}`},
		{"checkout", `{"commit": "main"}`},
		{"branch", `{"name": "../HEAD", "commit": "` + b.base + `"}`},
		{"branch", `{"name": "main", "commit": "` + strings.Repeat("0", 40) + `"}`},
	} {
		if _, err := b.try(c[0], "%s", c[1]); err == nil {
			t.Errorf("%s took %s", c[0], c[1])
		}
	}
	b.sh(b.repo.Root, "git worktree add -q --detach mine; rm -r mine")
	b.must(b.repo.Sweep())
	b.want(b.sh(b.repo.Root, "ls .git/worktrees .morphogen/trees"), ".git/worktrees:\nmine\n\n.morphogen/trees:\nlock\n")
}

func TestAPipelineInAnotherWorkTreeCannotTakeOurBranch(t *testing.T) {
	b := newBench(t, nil)
	b.write("a.txt", "")
	b.call("branch", `{"name": "morph/a", "commit": %s}`, b.commit().Get("commit"))
	b.sh(b.repo.Root, "git worktree add -q --detach other")
	var err error
	b.repo, err = forge.Open(t.Context(), filepath.Join(b.repo.Root, "other"))
	b.must(err)
	if _, err := b.try("branch", `{"name": "morph/a", "commit": %q}`, b.base); !strings.Contains(fmt.Sprint(err), "did not make") {
		t.Errorf("moving the branch gave the error %v", err)
	}
}

func TestBranchNamesAreFreeAndValid(t *testing.T) {
	b := newBench(t, nil)
	name := func(idea string) string {
		name, err := b.repo.NewBranchName(t.Context(), idea)
		b.must(err)
		b.sh(b.repo.Root, "git branch '"+name+"'")
		return name
	}
	b.want(name("Add --json to `report`, for scripts and CI"), "morph/add-json-to-report-for")
	b.want(name("ADD JSON TO REPORT FOR"), "morph/add-json-to-report-for-2")
	b.want(name("…?"), "morph/work")
	b.sh(b.repo.Root, "git tag morph/used; git branch morph/used-2/below")
	b.want(name("Used"), "morph/used-3")
	b.want(name("Größe"+strings.Repeat("ß", 50)), "morph/größe"+strings.Repeat("ß", 35))
	b.sh(b.repo.Root, "git for-each-ref --format='delete %(refname)' refs/heads/morph | git update-ref --stdin; git branch morph")
	b.want(name("Fix it"), "morph-fix-it")
}
