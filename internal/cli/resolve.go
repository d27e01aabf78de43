package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

type resolveFlags struct {
	result, fail  string
	retry, resume bool
}

func (a *app) resolveCommand() *cobra.Command {
	var f resolveFlags
	cmd := &cobra.Command{
		Use:   "resolve RUN PATH",
		Short: "Say what became of a write whose outcome is unknown",
		Long: `A write that went out before a crash, and whose answer was lost, is not sent again
on a guess. Find out whether it happened, and say so here.`,
		Example:           `  morphogen resolve last send --result '{"id": 4711}' --resume`,
		Args:              operands(2, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := a.findRun(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			r, err := a.resolve(cmd.Context(), run.ID, args[1], f)
			if err != nil {
				return err
			}
			return a.afterSettling(cmd.Context(), run.ID, r, f.resume)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.result, "result", "", "it happened, and gave these outputs by port, as `JSON` or @FILE")
	flags.StringVar(&f.fail, "fail", "", "fail the call, for this `reason`")
	flags.BoolVar(&f.retry, "retry", false, "it did not happen, so send it again")
	flags.BoolVar(&f.resume, "resume", false, "go on with the run")
	cmd.MarkFlagsOneRequired("result", "fail", "retry")
	cmd.MarkFlagsMutuallyExclusive("result", "fail", "retry")
	return cmd
}

// resolve takes a local run over, since while a process drives it no write is known
// to be in doubt.
func (a *app) resolve(ctx context.Context, run, path string, f resolveFlags) (*scheduler.Request, error) {
	mirror, err := a.mirrorOf(ctx, run)
	var journal *store.Journal
	if mirror == nil && err == nil {
		if journal, err = a.store.Adopt(ctx, run); err == nil {
			defer journal.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", run, err)
	}
	s, err := a.snapshotOf(ctx, run)
	if err != nil {
		return nil, err
	}
	r, err := waitNamed(s, path, false)
	if err != nil {
		return nil, err
	}
	entry := r.Withdrawal()
	switch {
	case f.retry:
	case f.fail != "":
		entry = r.Record(scheduler.Answer{Error: organism.Failf(organism.ToolFailed, "%s", f.fail)})
	default:
		result, err := argumentValue(organism.JSON, f.result)
		if err == nil {
			err = r.Accepts(result)
		}
		if err != nil {
			return nil, fmt.Errorf("--result: %w", err)
		}
		entry = r.Record(scheduler.Answer{Output: result})
	}
	if mirror != nil {
		return r, mirror.Tell(ctx, run, entry)
	}
	return r, journal.Append(ctx, []receipt.Effect{entry})
}
