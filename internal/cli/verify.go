package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	var s sources
	var keys []string
	var digest string
	cmd := &cobra.Command{
		Use:   "verify RUN [MANIFEST]",
		Short: "Replay a receipt offline, and say where it diverges",
		Long: `Replay a receipt offline. It needs no manifest, store, key or network, and changes
nothing. With MANIFEST, the run must also be one of that manifest.

This shows that the run follows from the answers in the receipt, not that the
world gave those answers. A signature says who vouches for that; one that does
not hold always fails.

` + runHelp,
		Example:           "  morphogen verify run.receipt.json triage.morphogen.json",
		Args:              operands(1, 2),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			demand, err := readDemands(keys, digest, cmd.Flags().Changed("digest"))
			if err != nil {
				return err
			}
			r, err := a.findReceipt(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			result, err := a.verify(cmd.Context(), r, args[1:], s)
			if err != nil {
				return err
			}
			return a.printVerdict(demand(result))
		},
	}
	cmd.Flags().StringArrayVar(&keys, "key", nil, "demand a signature by the public key in this `file`; may be repeated")
	cmd.Flags().StringVar(&digest, "digest", "", "demand that the receipt has this `digest`")
	s.addFlags(cmd)
	acceptToolsFlag(cmd)
	return cmd
}

// readDemands returns what adds --key and --digest to a verdict. An empty
// --digest is refused, since an unset variable must not turn the check off.
func readDemands(keys []string, digest string, hasDigest bool) (func(verify.Result) verify.Result, error) {
	wanted, ok := value.ParseDigest(digest)
	if hasDigest && !ok {
		return nil, fmt.Errorf("--digest: %q is not a digest; write blake3: and 64 hex digits", digest)
	}
	signers := make([]receipt.Signer, len(keys))
	for i, path := range keys {
		if path == "" {
			return nil, errors.New("--key is empty; give it the signer's .pub file")
		}
		var err error
		if signers[i], err = readPublicKey(path); err != nil {
			return nil, err
		}
	}
	return func(result verify.Result) verify.Result {
		if hasDigest {
			result = result.DemandDigest(wanted)
		}
		for _, signer := range signers {
			result = result.DemandSigner(signer)
		}
		return result
	}, nil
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
