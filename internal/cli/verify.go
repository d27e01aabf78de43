package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	var s sources
	var keys []string
	var digest, manifest string
	cmd := &cobra.Command{
		Use:   "verify RUN [MANIFEST | RUN...]",
		Short: "Replay receipts offline, and say where they diverge",
		Long: `Replay a receipt offline. It needs no manifest, store, key or network, and changes
nothing. With MANIFEST, the run must also be one of that manifest.

Several runs, or a folder of *.receipt.json, are replayed on every core, and get
a line each.

This shows that the run follows from the answers in the receipt, not that the
world gave those answers. A signature says who vouches for that; one that does
not hold always fails.

` + runHelp,
		Example:           "  morphogen verify run.receipt.json triage.morphogen.json\n  morphogen verify receipts/ --key ada.pub",
		Args:              operands(1, math.MaxInt),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, runs []string) error {
			demand, err := readDemands(keys, digest, cmd.Flags().Changed("digest"))
			if err != nil {
				return err
			}
			if named := append(slices.Clip(runs), manifest); slices.Contains(named[slices.Index(named, "-")+1:], "-") {
				return errors.New("standard input can be read only once; give - once, and the rest as files")
			}
			hasManifest := cmd.Flags().Changed("manifest")
			if !hasManifest && len(runs) == 2 && namesManifest(runs[1]) {
				runs, manifest, hasManifest = runs[:1], runs[1], true
			}
			if _, isManifest := organism.IsManifestName(runs[0]); isManifest && !hasManifest && len(runs) == 2 {
				return fmt.Errorf("the run comes before its manifest: morphogen verify %s %s", view.ShellWord(runs[1]), view.ShellWord(runs[0]))
			}
			var replay judge = func(r *receipt.Receipt) (verify.Result, error) { return verify.Receipt(r, cells.Builtins()) }
			if hasManifest {
				if replay, err = a.replayAgainst(cmd.Context(), manifest, s); err != nil {
					return err
				}
			}
			withDemands := func(r *receipt.Receipt) (verify.Result, error) {
				result, err := replay(r)
				return demand(result), err
			}
			if len(runs) > 1 || isFolder(runs[0]) {
				return a.verifyMany(cmd.Context(), runs, withDemands)
			}
			return a.verifyOne(cmd.Context(), runs[0], withDemands)
		},
	}
	cmd.Flags().StringVar(&manifest, "manifest", "", "demand that each run is one of the manifest in this `file`")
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

// A judge gives the verdict on a receipt. It may be called from many goroutines.
type judge func(*receipt.Receipt) (verify.Result, error)

// replayAgainst returns a judge that also demands the manifest in a file.
func (a *app) replayAgainst(ctx context.Context, manifest string, s sources) (judge, error) {
	if manifest == "" {
		return nil, errors.New("the manifest's name is empty; give its file")
	}
	p, err := a.openProject(ctx, manifest, s)
	if err != nil {
		return nil, err
	}
	sealed, err := p.loader.Seal(p.doc)
	if err == nil {
		return func(r *receipt.Receipt) (verify.Result, error) {
			return verify.Against(r, cells.Builtins(), sealed.Digest)
		}, nil
	}
	if !lacksChildren(err) {
		return nil, err
	}
	var sealing sync.Mutex // a Finder need not be safe for concurrent use
	return func(r *receipt.Receipt) (verify.Result, error) {
		sealing.Lock()
		sealed, err := organism.Loader{Registry: p.loader.Registry, Find: organism.FirstOf(organism.Among(r.Manifests), p.loader.Find)}.Seal(p.doc)
		sealing.Unlock()
		if err != nil {
			return verify.Result{}, err
		}
		return verify.Against(r, cells.Builtins(), sealed.Digest)
	}, nil
}

// lacksChildren reports whether a manifest might load with the children that a receipt holds.
func lacksChildren(err error) bool {
	problems, _ := errors.AsType[document.Problems](err)
	return slices.ContainsFunc(problems, func(p document.Problem) bool {
		return p.Code == string(organism.StoreMiss) || p.Code == string(organism.IOFailed)
	})
}

func (a *app) verifyOne(ctx context.Context, name string, judge judge) error {
	r, err := a.findReceipt(ctx, name)
	if err != nil {
		return err
	}
	result, err := judge(r)
	if err != nil {
		return err
	}
	return a.printVerdict(result)
}

func (a *app) printVerdict(result verify.Result) error {
	if err := report(a.stdout, result); err != nil || result.OK {
		return err
	}
	a.stderr.line("%v", result.Err())
	return exitFailed
}
