package cli

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/store"
)

type runFlags struct {
	job          jobFlags
	arguments    arguments
	reuse        reuseFlags
	output, sign string
}

// addFlags adds those that run and resume share.
func (f *runFlags) addFlags(cmd *cobra.Command) {
	f.job.addFlags(cmd)
	f.reuse.addFlags(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", reuse.LatestReceipt, "the `file` for the receipt; - for none but standard output")
	cmd.Flags().StringVar(&f.sign, "sign", "", "an OpenSSH Ed25519 `key` to sign the receipt with")
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	var submission submitFlags
	cmd := &cobra.Command{
		Use:   "run MANIFEST",
		Short: "Run an organism and write its receipt",
		Long: `Run an organism, from a manifest or a bundle, and write its receipt, also when the
run fails or waits. On a terminal this prints a summary, and into a pipe the receipt.`,
		Example: `  morphogen run triage.morphogen.json --responses triage.responses.json
  morphogen run triage.morphogen.json --arg ticket="Export hangs" --model ollama/qwen3`,
		Args: operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.mirror != nil {
				return a.submit(cmd.Context(), args[0], &f, &submission, cmd.Flags())
			}
			return a.run(cmd.Context(), args[0], &f, cmd.Flags())
		},
	}
	f.addFlags(cmd)
	f.arguments.addFlags(cmd)
	submission.addFlags(cmd)
	return cmd
}

func (a *app) run(ctx context.Context, path string, f *runFlags, flags *pflag.FlagSet) error {
	r, err := a.ready(ctx, path, f, flags)
	if err != nil {
		return err
	}
	if f.reuse.dryRun {
		return a.dryRun(r.reusing, r.job, r.args)
	}
	key, err := readSigningKey(f.sign)
	if err != nil {
		return err
	}
	return a.complete(ctx, f, r, key)
}

// A readied run has all that it needs, and is not yet in the store.
type readied struct {
	crew    *crew
	job     *job
	reusing *reusing
	args    value.Value
	open    func() (*store.Journal, error) // called once nothing else can go wrong beforehand
}

func (a *app) ready(ctx context.Context, path string, f *runFlags, flags *pflag.FlagSet) (r readied, err error) {
	f.job.reuses = f.reuse.givesAnswers()
	if r.crew, err = a.hire(&f.job); err != nil {
		return r, err
	}
	if r.job, err = a.prepare(ctx, r.crew, path); err != nil {
		return r, err
	}
	if r.reusing, err = a.openReuse(ctx, &f.reuse, r.job); err != nil {
		return r, err
	}
	if f.reuse.from != "" {
		f.arguments.fallback = r.reusing.from.Args
	}
	if f.job.answers.responses != "" {
		f.arguments.defaultTo(path)
	}
	r.args, err = f.arguments.read(r.job.organism, a.fileKeeper(ctx, r.crew.box.Secrets))
	r.open = func() (*store.Journal, error) {
		if err := r.reusing.retireParent(ctx); err != nil {
			return nil, err
		}
		return a.startJournal(ctx, launch{r.reusing.parentID, newLaunchNote(flags, r.crew.box.Secrets)})
	}
	return r, err
}

// begin gives a run the store and the answers that it reuses, and opens its journal.
func (a *app) begin(ctx context.Context, r readied) (*store.Journal, error) {
	if err := a.furnish(ctx, r.job); err != nil {
		return nil, err
	}
	if err := r.reusing.wrap(r.job, r.crew); err != nil {
		return nil, err
	}
	return r.open()
}

// complete is the rest of run and of resume.
func (a *app) complete(ctx context.Context, f *runFlags, r readied, key ed25519.PrivateKey) error {
	if answers := f.job.answers; f.output != "-" {
		inputs := slices.Concat(r.job.organism.Files(), f.arguments.files(), r.crew.box.Files, []string{answers.responses, answers.executors, f.job.sources.transports, f.sign})
		if err := checkWritable(f.output, inputs...); err != nil {
			return err
		}
	}
	journal, err := a.begin(ctx, r)
	if err != nil {
		return err
	}
	run, status, err := a.attended(ctx, r.job, r.args, &f.job, journal)
	if err != nil {
		return err
	}
	// The receipt goes everywhere that it can, so that one fault loses nothing.
	unwritten := a.deliver(ctx, run.receipt, f.output, key)
	a.summarise(r.job.organism, run.receipt, r.crew.roster.Responses)
	r.reusing.report(a.stderr)
	a.printNextSteps(ctx, run)
	return cmp.Or(errors.Join(run.unsaved, unwritten), status)
}

// deliver writes a receipt to its file, and it or its outputs to standard output.
func (a *app) deliver(ctx context.Context, r *receipt.Receipt, output string, key ed25519.PrivateKey) (err error) {
	if key != nil {
		r = r.Sign(key)
		err = a.store.AddSignatures(context.WithoutCancel(ctx), r)
	}
	if output != "-" {
		if unwritten := writeFile(output, receiptFile(r)); unwritten != nil {
			err = errors.Join(err, fmt.Errorf("cannot write the receipt to %s: %w", output, unwritten))
		}
	}
	if a.json || !a.stdout.isTerminal || output == "-" {
		a.stdout.jsonLine(r.Bytes())
	} else {
		printOutputs(a.stdout, r)
	}
	return err
}
