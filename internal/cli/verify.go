package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	var s sources
	cmd := &cobra.Command{
		Use:   "verify RUN [MANIFEST]",
		Short: "Replay a receipt offline, and say where it diverges",
		Long: `Replay a receipt offline. It needs no manifest, store, key or network, and changes
nothing. With MANIFEST, the run must also be one of that manifest.

This shows that the run follows from the answers in the receipt, not that the
world gave those answers.

` + runHelp,
		Example:           "  morphogen verify run.receipt.json triage.morphogen.json",
		Args:              operands(1, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.findReceipt(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			result, err := a.verify(cmd.Context(), r, args[1:], s)
			if err != nil {
				return err
			}
			return a.printVerdict(result)
		},
	}
	s.addFlags(cmd)
	acceptToolsFlag(cmd)
	return cmd
}

func (a *app) verify(ctx context.Context, r *receipt.Receipt, manifest []string, s sources) (verify.Result, error) {
	if len(manifest) == 0 {
		return verify.Receipt(r, cells.Builtins())
	}
	p, err := a.openProject(ctx, manifest[0], s)
	if err != nil {
		return verify.Result{}, err
	}
	p.loader.Find = organism.FirstOf(organism.Among(r.Manifests), p.loader.Find)
	sealed, err := p.loader.Seal(p.doc)
	if err != nil {
		return verify.Result{}, err
	}
	return verify.Against(r, cells.Builtins(), sealed.Digest)
}

func (a *app) printVerdict(result verify.Result) error {
	if err := report(a.stdout, result); err != nil || result.OK {
		return err
	}
	a.stderr.line("%v", result.Err())
	return exitFailed
}
