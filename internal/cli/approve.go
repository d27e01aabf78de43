package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

type approveFlags struct {
	choice, value, note, by string
	edit, resume            bool
}

func (a *app) approveCommand() *cobra.Command {
	var f approveFlags
	cmd := &cobra.Command{
		Use:   "approve RUN PATH",
		Short: "Decide a gate, or confirm a tool call",
		Long: `Record a decision, with who made it. A run that is still going picks it up at once;
one that has exited goes on with "morphogen resume". The first answer stands.`,
		Example:           `  morphogen approve last review --choice approve --note "Checked the amounts" --resume`,
		Args:              operands(2, 2),
		ValidArgsFunction: a.completeRuns,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.approve(cmd.Context(), args[0], args[1], f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.choice, "choice", "", "the `label` to answer with")
	flags.StringVar(&f.value, "value", "", "the answer, as `JSON` or @FILE")
	flags.BoolVar(&f.edit, "edit", false, "write the answer in $EDITOR, starting from the gate's prefill")
	flags.StringVar(&f.note, "note", "", "a `remark` to keep with the decision")
	flags.StringVar(&f.by, "by", "", "`who` decides, if not the current user")
	flags.BoolVar(&f.resume, "resume", false, "go on with the run, unless another process is")
	cmd.MarkFlagsOneRequired("choice", "value", "edit")
	cmd.MarkFlagsMutuallyExclusive("choice", "value", "edit")
	return cmd
}

func (a *app) approve(ctx context.Context, name, path string, f approveFlags) error {
	run, err := a.findRun(ctx, name)
	if err != nil {
		return err
	}
	s, err := a.snapshotOf(ctx, run.ID)
	if err != nil {
		return err
	}
	r, err := waitNamed(s, path, true)
	if err != nil {
		return err
	}
	answer := value.Text(f.choice)
	if f.edit {
		answer, err = edit(ctx, r)
	} else if f.value != "" {
		answer, err = argumentValue(organism.JSON, f.value)
	}
	if err == nil {
		err = a.decide(ctx, run.ID, r, answer, f.note, f.by)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.EffectID, err)
	}
	return a.afterSettling(ctx, run.ID, r, f.resume)
}

// decide records a person's answer, if the gate would take it.
func (a *app) decide(ctx context.Context, run string, r *scheduler.Request, answer value.Value, note, by string) error {
	if err := r.Accepts(answer); err != nil {
		return err
	}
	if current, err := user.Current(); err == nil && by == "" {
		by = current.Username
	}
	decision := r.Record(scheduler.Answer{Output: answer, Note: note, By: by, Executor: "person"})
	mirror, err := a.mirrorOf(ctx, run)
	switch {
	case err != nil:
		return err
	case mirror != nil:
		return mirror.Tell(ctx, run, decision)
	}
	return a.store.Decide(ctx, run, decision)
}

func (a *app) afterSettling(ctx context.Context, run string, r *scheduler.Request, resume bool) error {
	live := a.store.IsOwned(run)
	if live && resume { // its owner may have been on its way out
		live = !a.hasCopy(ctx, run) && a.outlives(run)
	}
	switch {
	case resume && !live:
		cmd := a.resumeCommand()
		cmd.SetContext(ctx)
		return cmd.RunE(cmd, []string{run})
	case a.json:
		return report(a.stdout, struct {
			Run  string `json:"run"`
			Path string `json:"path"`
			Live bool   `json:"live"`
		}{run, r.String(), live})
	case live:
		a.stdout.line("%s is settled, and the run is going on", r.EffectID)
	default:
		a.stdout.line("%s is settled; go on with \"morphogen resume %s\"", r.EffectID, run)
	}
	return nil
}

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

// outlives reports whether a run's owner is still there a moment from now.
func (a *app) outlives(run string) bool {
	time.Sleep(200 * time.Millisecond)
	return a.store.IsOwned(run)
}
