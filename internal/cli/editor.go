package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// edit has a person write an answer. If it is not taken, their text stays in its file.
func edit(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	isJSON := r.Question.Output.Type == organism.JSON
	start, pattern := jsontext.Value(view.Prefill(r).TextOrEmpty()), "morphogen-*.txt"
	if isJSON {
		start, pattern = jsontext.Value(cmp.Or(view.Prefill(r).String(), "{}")), "morphogen-*.json"
		_ = start.Indent(jsontext.WithIndent("  ")) // it is valid
	}
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return value.Value{}, err
	}
	_, err = fmt.Fprintf(file, "%s\n", []byte(start))
	if err := errors.Join(err, file.Close(), runEditor(ctx, file.Name())); err != nil {
		return value.Value{}, errors.Join(fmt.Errorf("nothing was decided: %w", err), os.Remove(file.Name()))
	}
	answer, err := readEdited(file.Name(), isJSON)
	if err == nil {
		err = r.Accepts(answer)
	}
	if err != nil {
		return answer, fmt.Errorf("%w; your text is in %s", err, file.Name())
	}
	return answer, os.Remove(file.Name())
}

func readEdited(path string, isJSON bool) (value.Value, error) {
	if isJSON {
		return readValue(path)
	}
	text, err := readText(path)
	return value.Text(strings.TrimSuffix(text.TextOrEmpty(), "\n")), err // which editors add
}

func runEditor(ctx context.Context, path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	cmd := exec.CommandContext(ctx, "sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", path) // it may have flags of its own
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, cmp.Or(editor, "notepad"), path)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	return cmd.Run()
}
