package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

type runFlags struct {
	sources   sources
	arguments arguments
	answers   answers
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
  morphogen run triage.morphogen.json --arg ticket="Export hangs" --executor-cmd ./ask-model`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args[0], &f) },
	}
	f.sources.addFlags(cmd)
	f.arguments.addFlags(cmd)
	f.answers.addFlags(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "run.receipt.json", "the `file` for the receipt; - for none but standard output")
	return cmd
}

func (a *app) run(ctx context.Context, path string, f *runFlags) error {
	o, p, err := a.load(ctx, path, f.sources)
	if err != nil {
		return err
	}
	if f.answers.responses != "" {
		f.arguments.defaultTo(path)
	}
	args, err := f.arguments.read(o)
	if err != nil {
		return err
	}
	host, responses, err := f.answers.host(p.tools)
	if err != nil {
		return err
	}
	if f.output != "-" {
		inputs := slices.Concat(o.Files(), f.arguments.files(), []string{f.answers.responses, f.answers.executors, f.sources.tools, f.sources.transports})
		if err := checkWritable(f.output, inputs...); err != nil {
			return err
		}
	}
	s, err := a.openStore()
	if err != nil {
		return err
	}
	if err := a.keepBundles(ctx, p); err != nil {
		return err
	}
	host.Store, host.RunID = s, store.NewRunID()
	host.Find = func(ref, via string) (*organism.Bundle, error) {
		bundle, err := p.findForSpawn(ref, via)
		return bundle, errors.Join(err, a.keepBundles(ctx, p))
	}

	started := time.Now()
	interruptible, stopProgress := a.attend(ctx, &host, f.answers.gateCmd == "") // which may be using the terminal
	r, err := scheduler.Run(interruptible, o, args, host)
	interrupted := interruptible.Err() != nil
	stopProgress()
	if err != nil {
		return err
	}

	// The receipt goes everywhere that it can, so that one fault loses nothing.
	unsaved := s.SaveRun(ctx, host.RunID, started, time.Since(started), o.Manifest, r)
	if f.output != "-" {
		if err := writeFile(f.output, append(slices.Clip(r.Bytes()), '\n')); err != nil {
			unsaved = errors.Join(unsaved, fmt.Errorf("cannot write the receipt to %s: %w", f.output, err))
		}
	}
	if a.json || !a.stdout.isTerminal || f.output == "-" {
		a.stdout.jsonLine(r.Bytes())
	} else {
		printOutputs(a.stdout, r)
	}
	a.summarise(o, r, responses)
	if unsaved != nil {
		return unsaved
	}
	a.stderr.line("run %s, receipt %s; see \"morphogen show %s\"", host.RunID, short(r.Digest), host.RunID)
	return statusOf(r, interrupted)
}

// attend shows a run's progress, and returns a context that a signal ends.
func (a *app) attend(ctx context.Context, host *scheduler.Host, showProgress bool) (context.Context, func()) {
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Only a second Ctrl-C ends the process: a terminal that closes hangs up twice.
	stopNotice := context.AfterFunc(ctx, func() {
		signal.Reset(os.Interrupt)
		fmt.Fprintln(os.Stderr, "interrupted; awaiting any write in flight, which a second Ctrl-C would abandon")
	})
	stopProgress := func() {}
	if a.stderr.isTerminal && showProgress {
		progress := startProgress(a.stderr)
		host.Trace, stopProgress = progress.observe, progress.stop
	}
	return ctx, func() {
		stopProgress()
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
