package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/morphogen-go/morphogen/internal/acptest"
	"github.com/morphogen-go/morphogen/internal/browsertest"
	"github.com/morphogen-go/morphogen/internal/cli"
	"github.com/morphogen-go/morphogen/internal/waittest"
	"github.com/morphogen-go/morphogen/organism/value"
)

var update = flag.Bool("update", false, "rewrite the expected files inside the scripts")

func TestMain(m *testing.M) {
	waittest.Overlap(2)
	testscript.Main(browsertest.Suite{M: m}, map[string]func(){
		"morphogen":    func() { os.Exit(cli.Main()) },
		"scripted-acp": func() { acptest.Main(os.Args[1:]) },
	})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	model, offline := modelCommands(t)
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "../../testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home")) // where trust is recorded
			env.Setenv("REPOSITORY", repository)
			return nil
		},
		// [npm] holds if the npm peers are installed. CI must have them.
		Condition: func(string) (bool, error) {
			_, err := os.Stat(filepath.Join(repository, "testdata", "npm", "node_modules"))
			if err != nil && os.Getenv("CI") != "" {
				return false, err
			}
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "field": field, "capture": capture, "replace": replace, "resave": resave,
			"copydir": copyDir, "model": model, "offline": offline, "api": api,
		},
	})
}

// exits STATUS COMMAND...: runs the command, which must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// copydir FOLDER: copies a folder's content into the working one.
func copyDir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(args[0])))
}

// lookUp follows a dotted path into a JSON file.
func lookUp(ts *testscript.TestScript, file, path string) value.Value {
	v, err := value.ParseWrapped([]byte(ts.ReadFile(file)), 32)
	ts.Check(err)
	for step := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(step); err == nil {
			v = v.Index(i)
		} else {
			v = v.Get(step)
		}
	}
	return v
}

// field FILE PATH [JSON]: the field has that canonical text, or without one is absent.
func field(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := lookUp(ts, args[0], args[1]).String(), strings.Join(args[2:], " "); got != want {
		ts.Fatalf("%s is %s, want %s", args[1], got, want)
	}
}

// capture NAME FILE PATH: sets a variable to a text field.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	text, ok := lookUp(ts, args[1], args[2]).Text()
	if !ok {
		ts.Fatalf("%s is not text", args[2])
	}
	ts.Setenv(args[0], text)
}

// replace FILE OLD NEW: edits the first OLD. NEW may hold \xff for that byte.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %s", args[0], args[1])
	}
	text = strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\xff`, "\xff"), 1)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// resave HOW FILE...: writes files again as another program would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range args[1:] {
		text := ts.ReadFile(file)
		var err error
		switch args[0] {
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "bom":
			text = "\uFEFF" + text
		case "utf16":
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "reordered":
			pretty := jsontext.Value(reversed(value.MustParse(text)))
			err = pretty.Indent()
			text = string(pretty)
		case "halved":
			text = text[:len(text)/2]
		default:
			ts.Fatalf("unknown way to save: %s", args[0])
		}
		ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(file), []byte(text), 0o600)))
	}
}

func reversed(v value.Value) string {
	var parts []string
	for name, member := range v.Members() {
		parts = append([]string{value.Text(name).String() + ":" + reversed(member)}, parts...)
	}
	for item := range v.Items() {
		parts = append(parts, reversed(item))
	}
	if text := v.String(); len(parts) > 0 {
		return text[:1] + strings.Join(parts, ",") + text[len(text)-1:]
	}
	return v.String()
}
