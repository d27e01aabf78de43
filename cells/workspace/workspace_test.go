//go:build unix

package workspace_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// files are by path. A content that starts with "-> " is a link.
type files map[string]string

// A project is the folder "tree" inside a folder that the tools must keep out of.
type project struct {
	testing.TB
	outer string
	blobs scheduler.Blobs
}

func newProject(tb testing.TB, content files) *project {
	p := &project{TB: tb, outer: tb.TempDir(), blobs: new(scheduler.Memory)}
	p.must(os.Mkdir(p.path("."), 0o777))
	for name, text := range content {
		p.put(name, text)
	}
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.outer, "tree", name) }

func (p *project) put(name, text string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	if target, isLink := strings.CutPrefix(text, "-> "); isLink {
		p.must(os.Symlink(strings.ReplaceAll(target, "$OUTER", p.outer), p.path(name)))
	} else {
		p.must(os.WriteFile(p.path(name), []byte(text), 0o666))
	}
}

func (p *project) snapshot() files {
	found := files{}
	p.must(filepath.WalkDir(p.outer, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(p.path("."), path)
		if target, err := os.Readlink(path); err == nil {
			found[name] = "-> " + strings.ReplaceAll(target, p.outer, "$OUTER")
		} else if entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			found[name] = string(data)
		}
		return err
	}))
	return found
}

func (p *project) holds(want files) {
	p.Helper()
	if diff := cmp.Diff(want, p.snapshot()); diff != "" {
		p.Error(diff)
	}
}

// call returns the outputs as JSON, or the error.
func (p *project) call(tool, inputs string) string {
	return p.send(tool, &scheduler.Request{Data: value.MustParse(inputs), IdempotencyKey: "key"})
}

func (p *project) send(tool string, r *scheduler.Request) string {
	r.Data, r.Blobs = r.Data.With("tree", value.Text("tree")), p.blobs
	for _, entry := range workspace.Tools(func(name string) (string, error) { return filepath.Join(p.outer, name), nil }) {
		if entry.Tool.Name == "workspace."+tool {
			answer, err := secret.NewKeeper([]string{"A_KEY=" + key, "B_KEY=" + longKey}).Guard(entry.Execute)(p.Context(), r)
			if err != nil {
				return err.Error()
			}
			return answer.Output.String()
		}
	}
	return "no such tool"
}

const key, longKey = "sk-0123456789abcdef", "first-line-1234\nsecond-line-5678"

func TestNoPartOfASecretIsShown(t *testing.T) {
	start := "a" + strings.Repeat(" ", 229) // so that a match is cut inside the key
	p := newProject(t, files{"wide": start + key, "tall": "one\n" + longKey + "\nfour\n"})
	for _, c := range [][3]string{
		{"search", `{"pattern":"^a"}`, `{"matches":["wide:1:` + start + `[secret]"]}`},
		{"search", `{"pattern":"line|four"}`, `{"matches":["tall:4:four"]}`},
		{"read", `{"path":"tall","lines":2}`, `{"next":3,"text":"one\n[secret]\n","total":4}`},
		{"edit", `{"path":"tall","old":"one\ntwo","new":"x"}`, "\"tall\": old is not in the file. The nearest passage, from line 1, is:\none\n[secret]\n"},
	} {
		if got := p.call(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAStoreInTheTreeIsOutOfReach(t *testing.T) {
	p := newProject(t, files{"store.db": "x", "locks/run": "x", "workspace.json": "x", "mine": "x"})
	const refused = "no tool may touch the files of a store"
	for _, c := range [][3]string{
		{"search", `{"pattern":"x"}`, `{"matches":["mine:1:x"]}`},
		{"read", `{"path":"workspace.json"}`, refused},
		{"write", `{"path":"store.db","text":""}`, refused},
		{"delete", `{"path":"store.db"}`, refused},
		{"delete", `{"path":"locks/run"}`, refused},
	} {
		if got := p.call(c[0], c[1]); !strings.HasSuffix(got, c[2]) {
			t.Errorf("%s %s\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestReading(t *testing.T) {
	p := newProject(t, files{
		".gitignore": "\uFEFF*.log\r\n/build/\r\n", "a.go": "one\r\ntwo\r\nthree", "empty": "", "run.log": "two\n", "logo.png": "two\x00",
		"build/out.go": "two\n", "src/.gitignore": "!keep.log\nb.go\n", "src/keep.log": "a.b\n", "src/b.go": "two\n", "src/x.log": "",
		"src/deep/c.go": "\xFF\xFEt\x00w\x00o\x00", "link": "-> a.go", ".git/config": "two\n", "latin": "caf\xe9",
	})
	for _, c := range [][3]string{
		{"read", `{"path":"a.go"}`, `{"text":"one\ntwo\nthree","total":3}`},
		{"read", `{"path":"./link","start":2,"lines":1}`, `{"next":3,"text":"two\n","total":3}`},
		{"read", `{"path":"a.go","start":3,"lines":1e30}`, `{"text":"three","total":3}`},
		{"read", `{"path":"a.go","start":4}`, `"a.go": it ends at line 3`},
		{"read", `{"path":"empty"}`, `{"text":"","total":0}`},
		{"read", `{"path":"src/deep/c.go"}`, `{"text":"two","total":1}`},
		{"read", `{"path":"latin"}`, `"latin": it is not text in UTF-8 or marked UTF-16`},
		{"read", `{"path":"src"}`, `"src": it is not an ordinary file; for a folder, use workspace.list`},
		{"read", `{"path":"b.go"}`, `"b.go": there is no such file or folder; workspace.list shows what there is`},
		{"list", `{}`, `{"paths":[".gitignore","a.go","empty","latin","link","logo.png","src/.gitignore","src/deep/c.go","src/keep.log"]}`},
		{"list", `{"glob":"*.{go,png}"}`, `{"paths":["a.go","logo.png","src/deep/c.go"]}`},
		{"list", `{"path":"src","glob":"*.log"}`, `{"paths":["src/keep.log"]}`},
		{"list", `{"path":"src/","glob":"deep/**"}`, `{"paths":["src/deep/c.go"]}`},
		{"list", `{"path":"build"}`, `{"paths":["build/out.go"]}`},
		{"list", `{"glob":"[a"}`, `the glob has a bracket or brace that is not closed`},
		{"list", `{"path":"lib"}`, `"lib": there is no such file or folder; workspace.list shows what there is`},
		{"search", `{"pattern":"^two$"}`, `{"matches":["a.go:2:two","src/deep/c.go:1:two"]}`},
		{"search", `{"pattern":"(?i)E","path":"a.go"}`, `{"matches":["a.go:1:one","a.go:3:three"]}`},
		{"search", `{"pattern":"^$"}`, `{"matches":[]}`},
		{"search", `{"pattern":".b","literal":true}`, `{"matches":["src/keep.log:1:a.b"]}`},
		{"search", `{"pattern":"f("}`, "error parsing regexp: missing closing ): `f(`; for plain text, set literal"},
	} {
		if got := p.call(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestResultsAreBounded(t *testing.T) {
	long := strings.Repeat("a line of text\n", 10_000)
	p := newProject(t, files{"long": long, "wide": strings.Repeat("é", 100_000) + "needle" + strings.Repeat("x", 1000), "z": ""})
	for i := range 600 {
		p.put(fmt.Sprintf("deep/%d", i), "")
	}
	p.put("huge", "")
	p.must(os.Truncate(p.path("huge"), 17<<20))
	for _, c := range [][3]string{
		{"read", `{"path":"wide"}`, "more bytes]"},
		{"read", `{"path":"huge"}`, "over the ceiling"},
		{"list", `{}`, `"omitted":104`},
		{"list", `{}`, `"z"]`},
		{"search", `{"pattern":"line"}`, "There are more matches"},
		{"search", `{"pattern":"needle"}`, "éneedlex"},
		{"search", `{"pattern":"nowhere"}`, "such as huge"},
	} {
		if got := p.call(c[0], c[1]); len(got) > 36<<10 || !strings.Contains(got, c[2]) {
			t.Errorf("%s %s: %d bytes, want them to hold %s: %.300s", c[0], c[1], len(got), c[2], got)
		}
	}
	var whole strings.Builder
	for next := value.Int(1); !next.IsZero(); {
		part := value.MustParse(p.call("read", `{"path":"long","start":`+next.String()+`}`))
		whole.WriteString(part.Get("text").TextOrEmpty())
		next = part.Get("next")
	}
	if whole.String() != long {
		t.Error("the parts of a long file do not add up to it")
	}
}

func TestChangesKeepTheFormOfAFile(t *testing.T) {
	const edit, write = `{"path":"f","old":"a\nb","new":"x\ny\nz"}`, `{"path":"f","text":"x\ny\n"}`
	for _, c := range [][4]string{
		{"a\nb\nc", "edit", edit, "x\ny\nz\nc"},
		{"\uFEFFa\r\nb\r\nc\r\n", "edit", edit, "\uFEFFx\r\ny\r\nz\r\nc\r\n"},
		{"0\r\n1\na\r\nb\n2\n", "edit", edit, "0\r\n1\nx\ny\nz\n2\n"},
		{"\xFE\xFF\x00a\x00\n\x00b", "edit", edit, "\xFE\xFF\x00x\x00\n\x00y\x00\n\x00z"},
		{"aaa a\r\n", "edit", `{"path":"f","old":"a","new":"","all":true}`, " \r\n"},
		{"0\ra\rb\rc\r", "edit", edit, "0\rx\ry\rz\rc\r"},
		{"0\r1\na\nb", "edit", edit, "0\r1\nx\ny\nz"},
		{"a\r", "write", write, "x\ry\r"},
		{"\uFEFFa\r\n", "write", write, "\uFEFFx\r\ny\r\n"},
		{"\xFF\xFEa\x00", "write", write, "\xFF\xFEx\x00\n\x00y\x00\n\x00"},
		{"\x00", "write", write, "x\ny\n"},
	} {
		p := newProject(t, files{"f": c[0]})
		p.must(os.Chmod(p.path("f"), 0o777))
		if got := p.call(c[1], c[2]); got != `{"path":"f"}` {
			t.Errorf("%q: %s", c, got)
		}
		p.holds(files{"f": c[3]})
		if info, _ := os.Stat(p.path("f")); info.Mode() != 0o777 {
			t.Errorf("%q: the mode is now %v", c, info.Mode())
		}
	}
}

func TestAnEditIsAReplacementInWhatWasRead(t *testing.T) {
	p := newProject(t, nil)
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "é", "\n", "\r\n"}), 0, 12)
	read := func() string { return value.MustParse(p.call("read", `{"path":"f"}`)).Get("text").TextOrEmpty() }
	rapid.Check(t, func(t *rapid.T) {
		p.put("f", strings.Join(pieces.Draw(t, "file"), ""))
		before := read()
		old, with := rapid.StringMatching(`[abé\n]{1,2}`).Draw(t, "old"), rapid.StringMatching(`[xa\n]{0,3}`).Draw(t, "new")
		p.call("edit", fmt.Sprintf(`{"path":"f","old":%q,"new":%q,"all":true}`, old, with))
		if got, want := read(), strings.ReplaceAll(before, old, with); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAFailedEditSaysHowToMendIt(t *testing.T) {
	content := files{"f": "func a() {\n\treturn 1\n}\n\nfunc b() {\n\treturn 1\n}\n// ---\n"}
	p := newProject(t, content)
	for _, c := range [][3]string{
		{"return 1", "x", "old occurs more than once, at lines 2, 6; take in more of the lines around the one you mean, or set all"},
		{"--", "x", "old occurs more than once, at lines 8, 8; take in more of the lines around the one you mean, or set all"},
		{"func b() {\n    return 1", "x", "old differs from the file in its spaces, tabs or line breaks. From line 5, the file has:\nfunc b() {\n\treturn 1\n"},
		{"func b() {\n\treturn 2\n}", "x", "old is not in the file. The nearest passage, from line 5, is:\nfunc b() {\n\treturn 1\n}\n"},
		{"func c()", "func b()", "old is not in the file, but new is, at line 5; the edit may have been made already"},
		{"func c()", "", "old is not in the file, and nor is any of its lines; read the file again, and copy the passage exactly"},
		{"", "x", "old is empty; to add text, give the line next to it as old and both as new, or use workspace.write"},
		{"a", "a", "old and new are the same, so nothing would change"},
	} {
		if got := p.call("edit", fmt.Sprintf(`{"path":"f","old":%q,"new":%q}`, c[0], c[1])); got != `"f": `+c[2] {
			t.Errorf("%q\n got %s\nwant %s", c[0], got, c[2])
		}
	}
	p.holds(content)
}

func TestNothingLeavesTheTree(t *testing.T) {
	content := files{
		"../secret": "hidden", "../tree2/secret": "hidden", ".git/config": "hidden", "sub/.git": "hidden", ".morphogen/db": "hidden",
		"up": "-> ..", "out": "-> ../secret", "absolute": "-> $OUTER/secret", "nowhere": "-> ../new", "git": "-> .git",
		"chain": "-> git/config", "loop": "-> loop",
	}
	p := newProject(t, content)
	p.must(syscall.Mkfifo(p.path("pipe"), 0o666))
	links := []string{"out", "absolute", "nowhere", "chain", "loop", "pipe"}
	refused := func(tool, path string) {
		got := p.call(tool, fmt.Sprintf(`{"path":%q,"pattern":"hid","old":"hidden","new":"x","text":"x"}`, path))
		if _, cause, _ := strings.Cut(got, `": `); strings.HasPrefix(got, "{") || strings.Contains(cause, p.outer) {
			t.Errorf("%s %s: %s", tool, path, got)
		}
	}
	for _, path := range []string{
		"..", "../secret", "../tree2/secret", "sub/../../secret", filepath.Join(p.outer, "secret"), "up/secret", "up/new/file",
		".git/config", ".GIT/config", ".git./config", "sub/.git", "new/.git/config", "git/config", "git/hooks/pre-commit", ".morphogen/db", "/",
	} {
		for _, tool := range []string{"read", "list", "search", "edit", "write", "delete"} {
			refused(tool, path)
		}
	}
	for _, path := range links {
		for _, tool := range []string{"read", "edit", "write"} {
			refused(tool, path)
		}
	}
	refused("write", "morphogen.yaml")
	if got := p.call("search", `{"pattern":"hid"}`); got != `{"matches":[]}` {
		t.Error(got)
	}
	p.holds(content)

	content = maps.Clone(content)
	for _, link := range links {
		p.call("delete", fmt.Sprintf(`{"path":%q}`, link))
		delete(content, link)
	}
	p.holds(content)
}

func TestALinkInsideTheTreeStaysALink(t *testing.T) {
	p := newProject(t, files{"docs/a.md": "old", "README": "-> docs/a.md"})
	if got := p.call("edit", `{"path":"README","old":"old","new":"new"}`); got != `{"path":"docs/a.md"}` {
		t.Error(got)
	}
	p.holds(files{"docs/a.md": "new", "README": "-> docs/a.md"})
}

// Wherever a crash came, the call that is made again has the effect and the answer of one call.
func TestACallInDoubtHappensOnce(t *testing.T) {
	id := value.Sum([]byte("key"))
	draft := fmt.Sprintf(".draft-%x", id[:8])
	for _, c := range []struct {
		tool, inputs string
		after        files
	}{
		{"edit", `{"path":"f","old":"x","new":"xy"}`, files{"f": "xyy"}}, // which looks done before it is, and can be done again
		{"write", `{"path":"f","text":"z"}`, files{"f": "z"}},
		{"delete", `{"path":"f"}`, files{}},
	} {
		for _, crash := range []string{"before", "during", "after"} {
			t.Run(c.tool+" "+crash, func(t *testing.T) {
				p := newProject(t, files{"f": "xy"})
				if crash != "before" {
					p.call(c.tool, c.inputs)
				}
				if crash == "during" && c.tool != "delete" {
					p.put("f", "xy")
					p.put(draft, "half")
				}
				if got := p.send(c.tool, &scheduler.Request{Data: value.MustParse(c.inputs), IdempotencyKey: "key", InDoubt: true}); got != `{"path":"f"}` {
					t.Error(got)
				}
				p.holds(c.after)
			})
		}
	}
}

// Between the crash and the resume, somebody changes the file.
func TestAnEditInDoubtIsNotMadeAgainOnAChangedFile(t *testing.T) {
	const inputs, cannotTell = `{"path":"f","old":"x","new":"xy"}`, `"f": the run was interrupted during this edit, and the file has changed since; read it to see whether the edit was made`
	for _, c := range []struct {
		begun             bool
		changed, want, to string
	}{
		{true, "xy, and more", cannotTell, "xy, and more"},
		{true, "other", cannotTell, "other"},
		{false, "x, and more", `{"path":"f"}`, "xy, and more"},
	} {
		p := newProject(t, files{"f": "x"})
		if c.begun {
			p.call("edit", inputs)
		}
		p.put("f", c.changed)
		if got := p.send("edit", &scheduler.Request{Data: value.MustParse(inputs), IdempotencyKey: "key", InDoubt: true}); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
		p.holds(files{"f": c.to})
	}
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	const letters = "abcdefghijklmnop"
	p := newProject(t, files{"f": letters})
	var editing sync.WaitGroup
	for letter := range strings.SplitSeq(letters, "") {
		editing.Go(func() { p.call("edit", fmt.Sprintf(`{"path":"f","old":%q,"new":%q}`, letter, strings.ToUpper(letter))) })
	}
	editing.Wait()
	p.holds(files{"f": strings.ToUpper(letters)})
}

func TestWhatWasNotShownIsNotWrittenAway(t *testing.T) {
	content := files{"wide": strings.Repeat("x", 40_000), ".env": "KEY=sk-0123456789\n", "doc": "It prints [secret].\n"}
	p := newProject(t, content)
	shown := value.MustParse(p.call("read", `{"path":"wide"}`)).Get("text")
	for _, inputs := range []string{`{"path":"wide","text":` + shown.String() + `}`, `{"path":".env","text":"KEY=[secret]\nPORT=1\n"}`} {
		if got := p.call("write", inputs); !strings.Contains(got, "that you were not shown; use workspace.edit") {
			t.Errorf("%.40s: %s", inputs, got)
		}
	}
	p.call("write", `{"path":"doc","text":"It shows [secret]."}`)
	content["doc"] = "It shows [secret]."
	p.holds(content)
}

func BenchmarkSearch(b *testing.B) {
	for _, count := range []int{10, 5000} {
		p := newProject(b, files{".gitignore": "*.log\nbuild/\n"})
		for i := range count {
			p.put(fmt.Sprintf("src/p%d/f%d.go", i%100, i), strings.Repeat("func (s *Server) handle(r *Request) error { return nil }\n", 200))
		}
		b.Run(fmt.Sprint(count, " files"), func(b *testing.B) {
			for b.Loop() {
				p.call("search", `{"pattern":"func.*Close"}`)
			}
		})
	}
}
