package expr

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/morphogen-go/morphogen/organism/value"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata/*.txt")

const arrow = "  => "

var typesByName = map[string]Type{"any": Any, "text": Text, "bool": Bool, "list": List, "texts": TextList}

// A script is the state of a file in testdata, whose lines are:
//
//	let NAME TYPE [JSON]    declares a variable; without JSON it is absent
//	want TYPE               sets the type wanted from here on
//	SOURCE  => OUTCOME      is a case; ⏎ in it stands for a line break
type script struct {
	compiler Compiler
	vars     []Var
	args     []value.Member
	want     Type
}

func (s *script) outcome(source string) string {
	p, err := s.compiler.Compile(source, s.vars, s.want)
	if fault, ok := errors.AsType[*CompileError](err); ok {
		if fault.Undeclared != "" {
			return "undeclared " + fault.Undeclared + ": " + err.Error()
		}
		return "refused: " + err.Error()
	}
	result, err := p.Eval(s.args)
	if err != nil {
		return "error: " + err.Error()
	}
	return result.String()
}

// play returns line as it should read.
func (s *script) play(line string) string {
	if source, _, isCase := strings.Cut(line, arrow); isCase {
		return source + arrow + s.outcome(strings.ReplaceAll(source, "⏎", "\n"))
	}
	switch words := strings.SplitN(line, " ", 4); words[0] {
	case "let":
		var arg value.Member
		if len(words) == 4 {
			arg.Value = value.MustParse(words[3])
		}
		s.vars, s.args = append(s.vars, Var{words[1], typesByName[words[2]]}), append(s.args, arg)
	case "want":
		s.want = typesByName[words[1]]
	case "", "#":
	default:
		return "# not understood: " + line
	}
	return line
}

func readScripts(t testing.TB) map[string][]string {
	t.Helper()
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	scripts := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		scripts[file] = strings.Split(string(text), "\n")
	}
	return scripts
}

func TestScripts(t *testing.T) {
	for file, lines := range readScripts(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var s script
			for i, line := range lines {
				if lines[i] = s.play(line); lines[i] != line && !*update {
					t.Errorf("%s:%d:\n got %s\nwant %s", file, i+1, lines[i], line)
				}
			}
			if *update {
				if err := os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// An upgrade of cel-go must not bring a function that no case pins down.
func TestEveryFunctionHasACase(t *testing.T) {
	var all strings.Builder
	for _, lines := range readScripts(t) {
		all.WriteString(strings.Join(lines, "\n"))
	}
	for function := range language().functions {
		internal := strings.ContainsAny(function, "@_")
		if !internal && !strings.Contains(all.String(), function+"(") {
			t.Errorf("no case calls %s", function)
		}
	}
}

func mustCompile(t testing.TB, source string, names ...string) *Program {
	t.Helper()
	var vars []Var
	for _, name := range names {
		vars = append(vars, Var{Name: name})
	}
	p, err := new(Compiler).Compile(source, vars, Any)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return p
}

func TestCompilerRemembersPrograms(t *testing.T) {
	var c Compiler
	const source = "x + 1"
	once, _ := c.Compile(source, []Var{{"x", Any}}, Any)
	again, _ := c.Compile(source, []Var{{"x", Any}}, Any)
	if once != again || once.Source() != source {
		t.Error("the same expression was compiled twice")
	}
	if _, err := c.Compile(source, []Var{{"x", Text}}, Any); err == nil {
		t.Error("a variable's type was ignored")
	}
	if _, err := c.Compile(source, []Var{{"x", Any}}, Text); err == nil {
		t.Error("the wanted type was ignored")
	}
}

func TestTest(t *testing.T) {
	p := mustCompile(t, "value.ok", "value")
	for input, want := range map[string]struct {
		holds bool
		err   string
	}{
		`{"ok":true}`:  {holds: true},
		`{"ok":false}`: {},
		`{"ok":"yes"}`: {err: "a condition must be a boolean, not text"},
		`{}`:           {err: `the object has no key "ok"`},
	} {
		holds, err := p.Test(value.MustParse(input))
		if holds != want.holds || message(err) != want.err {
			t.Errorf("on %s: got %t, %v; want %+v", input, holds, err, want)
		}
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestEvalCountsArguments(t *testing.T) {
	if _, err := mustCompile(t, "x", "x").Eval(nil); err == nil {
		t.Error("a missing argument went unnoticed")
	}
}

func TestEvalIsConcurrent(t *testing.T) {
	p := mustCompile(t, "sum([1, 2, 3].filter(i, string(i).matches('[' + '12]')).map(i, i * n))", "n")
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			for range 100 {
				if got, err := p.Eval([]value.Member{{Value: value.Int(n)}}); !got.Equal(value.Int(3 * n)) {
					t.Errorf("for %d: got %s, %v", n, got, err)
				}
			}
		})
	}
	group.Wait()
}

func FuzzEval(f *testing.F) {
	for _, lines := range readScripts(f) {
		for _, line := range lines {
			if source, _, isCase := strings.Cut(line, arrow); isCase {
				f.Add(source, `{"a":[1,2.5,"b",null],"n":18446744073709551616}`)
			}
		}
	}
	f.Fuzz(func(t *testing.T, source, input string) {
		x, _ := value.Parse([]byte(input)) // absent is an argument too
		p, err := new(Compiler).Compile(source, []Var{{"x", Any}}, Any)
		if err != nil {
			if fault, ok := errors.AsType[*CompileError](err); !ok || fault.Line < 1 || fault.Column < 1 {
				t.Fatalf("an error without a position: %v", err)
			}
			return
		}
		args := []value.Member{{Value: x}}
		result, err := p.Eval(args)
		if again, errAgain := p.Eval(args); !result.Equal(again) || message(err) != message(errAgain) {
			t.Fatalf("first %s, %v; then %s, %v", result, err, again, errAgain)
		}
		if err != nil {
			return
		}
		if parsed, err := value.Parse([]byte(result.String())); !parsed.Equal(result) {
			t.Fatalf("%s is not canonical: %v", result, err)
		}
		if result.String() == "true" && p.Excludes(p) {
			t.Fatal("it holds, yet excludes itself")
		}
	})
}
