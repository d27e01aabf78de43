package library_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/morphogen-go/morphogen/internal/chat/library"
)

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAnAgentAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	const clean = "---\nname: café\ndescription: Finds fault\ntools: Read, Bash\n---\nLook hard.\n\n---\nTwice.\n"
	const want = `café|Finds fault|[Read Bash]|"Look hard.\n\n---\nTwice."`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	with := func(old, replacement string) string { return strings.Replace(clean, old, replacement, 1) }
	for name, c := range map[string]struct{ text, want string }{
		"clean":             {clean, want},
		"crlf":              {strings.ReplaceAll(clean, "\n", "\r\n"), want},
		"bom":               {"\uFEFF" + clean, want},
		"utf-16":            {utf16, want},
		"blank lines":       {"\n \n" + with("---\n", "--- \n"), want},
		"capitals":          {with("tools", "Tools"), want},
		"a list":            {with("Read, Bash", "\n  - Read\n  - Bash(git log:*, git diff:*)"), want},
		"spaces":            {with("Read, Bash", "Read Bash"), want},
		"folded":            {with("Finds fault", ">\n  Finds\n  fault"), want},
		"other tools' keys": {with("tools", "color: red\ntools"), want},
		"a colon":           {with("Finds fault", "Use when: #1 fails\nargument-hint: [a] [b]"), "café|Use when: #1 fails|[Read Bash]"},
		"curly quotes":      {with("Read, Bash", "“Read, Bash”"), want},
		"no frontmatter":    {"# Looks\nhard", `a|Looks|[]|"# Looks\nhard"`},
		"latin-1":           {with("é", "\xe9"), "a.md: it is not UTF-8"},
		"unclosed":          {"---\nname: a\nLook.", "a.md: its frontmatter is not closed"},
		"bad yaml":          {"\n" + with("Read, Bash", "Read: Bash"), "a.md:5:"},
		"a number":          {with("Read, Bash", "7"), "a.md:4:8: tools"},
		"empty":             {"", "a.md: it has no instructions"},
		"huge":              {clean + strings.Repeat("x", 128<<10), "a.md: it is over the limit"},
	} {
		l := library.Read(folderOf(t, map[string]string{".agents/agents/a.md": c.text}), nil)
		got := fmt.Sprint(l.Problems)
		for _, a := range l.Agents {
			got = fmt.Sprintf("%s|%s|%v|%q", a.Name, a.Description, a.Tools, a.Instructions)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheNearestOfANameWins(t *testing.T) {
	t.Parallel()
	project := folderOf(t, map[string]string{
		".morphogen/skills/a/SKILL.md": "mine", ".claude/skills/A/skill.md": "the team's", ".claude/skills/b/skill.md": "the team's",
		"AGENTS.md": "ours", "CLAUDE.md": "theirs",
	})
	user := folderOf(t, map[string]string{"skills/b/SKILL.md": "everywhere", "skills/c/SKILL.md": "everywhere"})
	l := library.Read(project, []string{user, filepath.Join(user, "missing")})
	got := l.Instructions.Text
	for _, skill := range l.Skills {
		got += fmt.Sprintf(", %s: %s", skill.Name, skill.Text)
	}
	if want := "ours, a: mine, b: the team's, c: everywhere"; got != want || len(l.Problems) > 0 {
		t.Errorf("got %s and %v, want %s", got, l.Problems, want)
	}
}

func TestALinkDoesNotLeadOutOfAProject(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(folderOf(t, map[string]string{"private": "private"}), "private")
	project := folderOf(t, map[string]string{".agents/skills/a/SKILL.md": "See more.md.", ".agents/agents/.keep": ""})
	for _, name := range []string{"AGENTS.md", ".agents/agents/a.md", ".agents/skills/a/more.md"} {
		if err := os.Symlink(outside, filepath.Join(project, name)); err != nil {
			t.Skip(err)
		}
	}
	l := library.Read(project, nil)
	if text, err := l.Skills[0].File("more.md"); err == nil || l.Instructions.Text != "" || len(l.Agents) > 0 || len(l.Problems) != 2 {
		t.Errorf("got %q and %+v", text, l)
	}
}
