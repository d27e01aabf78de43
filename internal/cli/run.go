package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

type runFlags struct {
	job       jobFlags
	arguments arguments
	output    string
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run MANIFEST",
		Short: "Run an organism and write its receipt",
		Long: `Run an organism, from a manifest or a bundle, and write its receipt, also when the
run fails or waits. On a terminal this prints a summary, and into a pipe the receipt.`,
		Example: `  morphogen run triage.morphogen.json --responses triage.responses.json
  morphogen run triage.morphogen.json --arg ticket="Export hangs" --model ollama/qwen3`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args[0], &f) },
	}
	f.job.addFlags(cmd)
	f.arguments.addFlags(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "run.receipt.json", "the `file` for the receipt; - for none but standard output")
	return cmd
}

func (a *app) run(ctx context.Context, path string, f *runFlags) error {
	crew, err := a.hire(&f.job)
	if err != nil {
		return err
	}
	j, err := a.prepare(ctx, crew, path)
	if err != nil {
		return err
	}
	answers := f.job.answers
	if answers.responses != "" {
		f.arguments.defaultTo(path)
	}
	args, err := f.arguments.read(j.organism, a.fileKeeper(ctx, crew.box.secrets))
	if err != nil {
		return err
	}
	if f.output != "-" {
		inputs := slices.Concat(j.organism.Files(), f.arguments.files(), crew.box.files, []string{answers.responses, answers.executors, f.job.sources.transports})
		if err := checkWritable(f.output, inputs...); err != nil {
			return err
		}
	}
	run, status, err := a.attended(ctx, j, args, &f.job)
	if err != nil {
		return err
	}
	return cmp.Or(a.deliver(run, j, crew, f.output), status)
}

// attended runs a job for someone who may watch it and interrupt it. It also
// returns the exit status that the outcome calls for.
func (a *app) attended(ctx context.Context, j *job, args value.Value, f *jobFlags) (run finished, status, err error) {
	if err := a.furnish(ctx, j); err != nil {
		return run, nil, err
	}
	ctx, leave := interruptible(ctx)
	defer leave()
	if a.stderr.isTerminal && f.answers.gateCmd == "" { // which may be using the terminal
		progress := startProgress(a.stderr)
		defer progress.stop()
		j.host.Trace, j.host.Stream = progress.observe, progress.hear
	}
	if run, err = a.execute(ctx, j.organism, j.host, args); err != nil {
		return run, nil, err
	}
	return run, statusOf(run.receipt, ctx.Err() != nil), nil
}

// deliver puts the receipt everywhere that it can, so that one fault loses nothing.
func (a *app) deliver(run finished, j *job, c *crew, output string) error {
	r, unsaved := run.receipt, run.unsaved
	if output != "-" {
		if err := writeFile(output, append(slices.Clip(r.Bytes()), '\n')); err != nil {
			unsaved = errors.Join(unsaved, fmt.Errorf("cannot write the receipt to %s: %w", output, err))
		}
	}
	if a.json || !a.stdout.isTerminal || output == "-" {
		a.stdout.jsonLine(r.Bytes())
	} else {
		printOutputs(a.stdout, r)
	}
	a.summarise(j.organism, r, c.roster.responses)
	if unsaved == nil {
		a.stderr.line("run %s, receipt %s; see \"morphogen show %s\"", run.id, short(r.Digest), run.id)
	}
	return unsaved
}

// interruptible returns a context that a signal ends.
func interruptible(ctx context.Context) (_ context.Context, leave func()) {
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Only a second Ctrl-C ends the process: a terminal that closes hangs up twice.
	stopNotice := context.AfterFunc(ctx, func() {
		signal.Reset(os.Interrupt)
		notice("interrupted; awaiting any write in flight, which a second Ctrl-C would abandon")
	})
	return ctx, func() {
		if stopNotice() { // after a signal, go on catching them until the receipt is safe
			stopListening()
		}
	}
}

func statusOf(r *receipt.Receipt, interrupted bool) error {
	switch {
	case r.Outcome == receipt.Complete:
		return nil
	case r.Outcome == receipt.Waiting && interrupted:
		return exitInterrupted
	case r.Outcome == receipt.Waiting:
		return exitWaiting
	}
	return exitFailed
}
