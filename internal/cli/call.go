package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

func (a *app) callCommand() *cobra.Command {
	var f jobFlags
	given := arguments{byName: true}
	cmd := &cobra.Command{
		Use:   "call MANIFEST",
		Short: "Run an organism as a function, by the names in its interface",
		Long: `Run a manifest or a bundle on arguments by interface name, as tool-def describes
them, and print its outputs as JSON. The receipt goes to the store alone.`,
		Example: `  echo '{"ticket": "Export hangs"}' | morphogen call triage.morphogen.json --args - --model ollama/qwen3`,
		Args:    operands(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.call(cmd.Context(), args[0], &f, &given, cmd.Flags())
		},
	}
	f.addFlags(cmd)
	given.addFlags(cmd)
	return cmd
}

func (a *app) call(ctx context.Context, path string, f *jobFlags, given *arguments, flags *pflag.FlagSet) error {
	crew, err := a.hire(f)
	if err != nil {
		return err
	}
	j, err := a.prepare(ctx, crew, path)
	if err != nil {
		return err
	}
	args, err := given.read(j.organism, a.fileKeeper(ctx, crew.box.Secrets))
	if err != nil {
		return err
	}
	if err := a.furnish(ctx, j); err != nil {
		return err
	}
	journal, err := a.startJournal(ctx, launch{note: newLaunchNote(flags, crew.box.Secrets)})
	if err != nil {
		return err
	}
	run, status, err := a.attended(ctx, j, args, f, journal)
	if err != nil {
		return err
	}
	r := run.receipt
	return cmp.Or(report(a.stdout, struct {
		OK             bool             `json:"ok"`
		Outcome        receipt.Outcome  `json:"outcome"`
		Outputs        value.Value      `json:"outputs"`
		ReceiptDigest  value.Digest     `json:"receiptDigest"`
		ManifestDigest value.Digest     `json:"manifestDigest"`
		Error          *receipt.Failure `json:"error,omitzero"`
	}{r.Outcome == receipt.Complete, r.Outcome, r.Outputs, r.Digest, r.ManifestDigest, r.Failure}), run.unsaved, status)
}
