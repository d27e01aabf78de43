package cli

import (
	"cmp"
	"context"
	"fmt"
	"os/user"
	"time"

	"github.com/spf13/cobra"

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
	if err := cmp.Or(r.Accepts(answer), a.checkPipelineNote(ctx, run, r, answer, note)); err != nil {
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
		a.stdout.line("%s is settled; go on with \"morphogen resume %s\"", r.EffectID, run+a.storeFlag)
	}
	return nil
}

// outlives reports whether a run's owner is still there a moment from now.
func (a *app) outlives(run string) bool {
	time.Sleep(200 * time.Millisecond)
	return a.store.IsOwned(run)
}
