package agentlayer

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/morphogen-go/morphogen/internal/gitquery"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// A turn is what rules are matched against.
type turn struct {
	Session
	mentions []string // the words of its prompt, any of which may be a path or a row's key
	branch   func() string
}

func newTurn(session Session, project string) *turn {
	t := &turn{Session: session, branch: sync.OnceValue(func() string { return gitquery.Branch(project) })}
	t.Mode = cmp.Or(t.Mode, "default")
	for word := range strings.FieldsFuncSeq(filepath.ToSlash(session.Prompt), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`,;:()<>“”‘’", r) }) {
		word = strings.TrimPrefix(strings.TrimRight(strings.TrimLeft(word, "@*["), ".!?*]"), "./")
		if inside, ok := file(filepath.FromSlash(word)).under(project); ok {
			word = inside
		}
		t.mentions = append(t.mentions, word)
	}
	slices.Sort(t.mentions)
	t.mentions = slices.Compact(t.mentions)
	return t
}

func (t *turn) instructionsOf(f *morph.File) string {
	told := []string{f.Instructions["*"], f.Instructions[t.Mode]}
	for _, rule := range f.Rules {
		if t.meets(rule.When) {
			told = append(told, rule.Text)
		}
	}
	return strings.Join(slices.DeleteFunc(told, func(text string) bool { return text == "" }), "\n\n")
}

func (t *turn) meets(when morph.RuleWhen) bool {
	mentions := func(glob string) bool {
		pattern, err := regexp.Compile(compile.PathPattern(strings.TrimPrefix(glob, "/")))
		return err == nil && slices.ContainsFunc(t.mentions, pattern.MatchString)
	}
	return (len(when.Mode) == 0 || slices.Contains(when.Mode, t.Mode)) && (!when.Desk || t.Desk != nil) &&
		(len(when.Paths) == 0 || slices.ContainsFunc(when.Paths, mentions)) &&
		(when.Branch == "" || morph.OnBranch(when.Branch, t.branch()))
}

// rowsNamed returns the rows that a turn names by their id or their whole text,
// or that hold a key which it names, such as PROJ-142 or #57.
func (t *turn) rowsNamed(tree *viewtree.Tree) (rows []viewtree.Row) {
	const most, shortest = 12, 8
	words, prompt := map[string]bool{}, strings.ToLower(t.Prompt)
	for _, word := range t.mentions {
		words[strings.ToLower(word)] = word != ""
	}
	isNamedKey := func(word string) bool {
		return words[word] && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, func(r rune) bool { return r == '#' || unicode.IsLetter(r) })
	}
	for _, row := range rowsOf(tree) {
		text := strings.ToLower(row.Text)
		keys := strings.FieldsFunc(text+" "+strings.ToLower(row.Detail), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '#' && r != '-' && r != '_'
		})
		if words[strings.ToLower(row.ID)] || words[strings.ToLower(row.Desk)] || slices.ContainsFunc(keys, isNamedKey) || len(text) >= shortest && strings.Contains(prompt, text) {
			rows = append(rows, row)
		}
	}
	return rows[:min(len(rows), most)]
}
