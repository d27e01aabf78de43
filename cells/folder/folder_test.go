package folder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/morphogen-go/morphogen/cells/folder"
	"github.com/morphogen-go/morphogen/organism/value"
)

func write(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func card(dir string) value.Value {
	cards, _, _ := folder.Read(dir, "a.md")
	return cards.Index(0)
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestCards(t *testing.T) {
	t.Parallel()
	const spec, card1 = "---\nstatus: todo\n---\n# Café\n\nIt loops\nagain.\n\nMore.\n", `{"status": "todo", "title": "Café", "summary": "It loops again."}`
	for text, want := range map[string]string{
		spec: card1, "\uFEFF" + spec: card1, utf16(spec): card1, "\n\n" + spec: card1,
		strings.ReplaceAll(spec, "\n", "\r\n"):             card1,
		strings.ReplaceAll(spec, "\n", "\r"):               card1,
		strings.ReplaceAll(spec, "\n", " \t\n"):            card1,
		strings.ReplaceAll(spec, "---\n", ""):              card1,
		strings.ReplaceAll(spec, "é", "\xE9"):              card1,
		strings.ReplaceAll(spec, ": ", ":"):                card1,
		strings.ReplaceAll(spec, " ", "\u00A0"):            card1,
		strings.ReplaceAll(spec, "todo", `"todo"`):         card1,
		strings.ReplaceAll(spec, "todo", "todo # for now"): card1,

		"":                                   `{"title": "a", "summary": ""}`,
		"See this: it shipped.":              `{"title": "a", "summary": "See this: it shipped."}`,
		"https://example.com":                `{"title": "a", "summary": "https://example.com"}`,
		"```\n# code\n```\n## Two\n# One\nx": `{"title": "One", "summary": "x"}`,
		"---\ntitle: Fix: the login #12\npath: other.md\nempty:\n---\n# No": `{"title": "Fix: the login #12", "summary": ""}`,
		"---\nrank: 2\nv: 1.10\nid: 007\nok: true\ndue date: 2027-01-02\ntags: [a, 'b c']\nwho:\n- ann\n- bo\nnote: |\n  one\n  # two\nlink:\n  to: x\nodd: [draft] one\n---": `{
			"title": "a", "summary": "", "rank": 2, "v": "1.10", "id": "007", "ok": true, "due date": "2027-01-02",
			"tags": ["a", "b c"], "who": ["ann", "bo"], "note": "one\n# two", "link": {"to": "x"}, "odd": "[draft] one"}`,
		"status: a\n\n" + strings.Repeat("\n", 64<<10) + "# Too late": `{"status": "a", "title": "a", "summary": ""}`,
	} {
		got := card(write(t, t.TempDir(), map[string]string{"a.md": text}))
		whole := value.MustParse(want).With("updated", got.Get("updated")).With("path", value.Text("a.md")).With("file", value.Text("a.md")).With("name", value.Text("a"))
		if !got.Equal(whole) || got.Get("updated").IsZero() {
			t.Errorf("%.200q gave %v", text, got)
		}
	}
}

func TestGlobs(t *testing.T) {
	t.Parallel()
	outside := write(t, t.TempDir(), map[string]string{"secret.md": ""})
	dir := write(t, t.TempDir(), map[string]string{
		"top.md": "", "docs/a.md": "", "docs/b.txt": "", "docs/deep/c.md": "", "docs/folder.md/d.txt": "",
		"docs/.hidden.md": "", "docs/.git/x.md": "", "docs/node_modules/y.md": "", ".env": "",
	})
	for link, target := range map[string]string{"docs/out.md": filepath.Join(outside, "secret.md"), "docs/env.md": "../.env", "docs/in.md": "../top.md", "away": outside} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	for pattern, want := range map[string]string{
		"docs/*.md": "docs/a.md docs/in.md", "./docs/**/*.md": "docs/a.md docs/deep/c.md docs/in.md", "*.md": "top.md", "*/*.txt": "docs/b.txt",
		"absent/*.md": "", ".env": "", "docs/.git/*": "", "docs/node_modules/*": "", "away/*": "cannot read away: path escapes from parent",
		"../*": "../* leaves the project", "/etc/*": "/etc/* leaves the project", "[": "[ is not a valid glob",
	} {
		cards, _, err := folder.Read(dir, pattern)
		var got []string
		for card := range cards.Items() {
			got = append(got, card.Get("path").TextOrEmpty())
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %v", pattern, got)
		}
	}
	for _, name := range []string{"docs/out.md", "docs/env.md", ".env", "../x.md", "absent.md", "docs"} {
		if folder.SetField(dir, name, "status", "done") == nil {
			t.Errorf("%s was written", name)
		}
	}
	err := folder.SetField(dir, "docs/in.md", "status", "done")
	if text, _ := os.ReadFile(filepath.Join(dir, "top.md")); err != nil || !strings.Contains(string(text), "done") {
		t.Errorf("a write through a link gave %q, %v", text, err)
	}
}

func manyFiles(t testing.TB, n int) string {
	files := map[string]string{}
	for i := range n {
		files[fmt.Sprintf("%03d.md", i)] = "---\nstatus: todo\nowner: ann\n---\n# A spec\n\n" + strings.Repeat("Some words on it.\n\n", 200)
	}
	return write(t, t.TempDir(), files)
}

func TestAtMost200Files(t *testing.T) {
	t.Parallel()
	for _, n := range []int{200, 201} {
		if cards, more, err := folder.Read(manyFiles(t, n), "*.md"); cards.Len() != 200 || more != (n > 200) || err != nil {
			t.Errorf("%d files gave %d, %v, %v", n, cards.Len(), more, err)
		}
	}
}

func TestSetFieldChangesNoOtherByte(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 100<<10)
	for before, want := range map[string]string{
		"---\nb: 1\nstatus: todo\na:   2\n---\nstatus: body":  "---\nb: 1\nstatus: doing\na:   2\n---\nstatus: body",
		"\uFEFF---\r\nstatus :\ttodo  # why\r\n---\r\n\xE9\n": "\uFEFF---\r\nstatus :\tdoing  # why\r\n---\r\n\xE9\n",
		utf16("---\r\nstatus: todo\r\n---\r\né😀"):             utf16("---\r\nstatus: doing\r\n---\r\né😀"),
		"status: todo\n\n" + long:                             "status: doing\n\n" + long,

		"status: todo":                                     "status: doing",
		"status:todo\r# A":                                 "status:doing\r# A",
		"---\nstatus: 'to # do'\n---\n":                    "---\nstatus: 'doing'\n---\n",
		"---\n\"status\": \"todo\"\n...\n":                 "---\n\"status\": \"doing\"\n...\n",
		"---\nstatus:\n---\n":                              "---\nstatus: doing\n---\n",
		"---\nstatus: # none yet\n---\n":                   "---\nstatus: doing # none yet\n---\n",
		"---\nstatus: >\n  to\n\n  do\n\nx: 1\n---\n":      "---\nstatus: doing\n\nx: 1\n---\n",
		"---\nstatus: todo\n  # a remark\n---\n":           "---\nstatus: doing\n  # a remark\n---\n",
		"---\nstatus: todo\n  owner: ann\n---\n":           "---\nstatus: doing\n  owner: ann\n---\n",
		"---\nmeta:\n  status: x\nstatuses: y\n---\n":      "---\nmeta:\n  status: x\nstatuses: y\nstatus: doing\n---\n",
		"---\r\n---\r\n":                                   "---\r\nstatus: doing\r\n---\r\n",
		"owner: ann":                                       "status: doing\nowner: ann",
		"\uFEFF# Notes\r\n\r\n---\r\nstatus: x\r\n---\r\n": "\uFEFF---\r\nstatus: doing\r\n---\r\n# Notes\r\n\r\n---\r\nstatus: x\r\n---\r\n",
		"": "---\nstatus: doing\n---\n",
	} {
		dir := write(t, t.TempDir(), map[string]string{"a.md": before})
		was, _ := os.Stat(filepath.Join(dir, "a.md"))
		err := folder.SetField(dir, "a.md", "status", "doing")
		got, _ := os.ReadFile(filepath.Join(dir, "a.md"))
		is, _ := os.Stat(filepath.Join(dir, "a.md"))
		if string(got) != want || err != nil || is.Mode() != was.Mode() || card(dir).Get("status").TextOrEmpty() != "doing" {
			t.Errorf("%.80q became %.80q, %v", before, got, err)
		}
	}
}

func TestSetFieldRefuses(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), map[string]string{"a.md": "", "a.png": "\x89PNG\x00", "odd.md": utf16("a") + "x", "morphogen.yaml": "", "toml.md": "+++\na = 1\n+++\n"})
	for _, c := range [][3]string{
		{"a.png", "status", "not a text file"},
		{"odd.md", "status", "not a text file"},
		{"toml.md", "status", "TOML"},
		{"morphogen.yaml", "tools", "no tool may write"},
		{"a.md", "a: b\nc", "a field's name"},
		{"a.md", "", "a field's name"},
	} {
		if err := folder.SetField(dir, c[0], c[1], "x"); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestAnyTextReadsBackAndStaysInItsField(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		old := rapid.SampledFrom([]string{"todo", "'todo'", `"todo" # c`, ""}).Draw(rt, "old")
		text := rapid.OneOf(rapid.String(), rapid.StringOfN(rapid.SampledFrom([]rune("a1 :#'\"\\\n-[{é\u0085\u2028")), 0, 8, -1)).Draw(rt, "text")
		write(t, dir, map[string]string{"a.md": "---\nstatus: " + old + "\nnext: 1\n---\n"})
		if err := folder.SetField(dir, "a.md", "status", text); err != nil {
			rt.Fatal(err)
		}
		after, _ := os.ReadFile(filepath.Join(dir, "a.md"))
		if got := card(dir).Get("status"); got.TextOrEmpty() != text && got.String() != text || strings.Count(string(after), "\n") != 4 {
			rt.Fatalf("%q reads as %v", after, got)
		}
	})
}

func BenchmarkRead200Files(b *testing.B) {
	dir := manyFiles(b, 200)
	for b.Loop() {
		if _, _, err := folder.Read(dir, "*.md"); err != nil {
			b.Fatal(err)
		}
	}
}
