package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/evidence"
	"github.com/morphogen-go/morphogen/internal/studio/reportpage"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/verify"
)

func readReport(path string) (*evidence.Report, error) {
	text, err := readDecodedUpTo(path, evidence.MaxSize)
	if err != nil {
		return nil, err
	}
	return evidence.Parse(path, text)
}

// verifiedReport is for the commands that would otherwise pass an edited report on.
func (a *app) verifiedReport(ctx context.Context, path string) (*evidence.Report, error) {
	r, err := readReport(path)
	if err != nil {
		return nil, err
	}
	if err := r.Verify(ctx); err != nil {
		return nil, a.refuseReport(path, err)
	}
	return r, nil
}

func (a *app) refuseReport(path string, why error) error {
	a.stderr.line("%s does not verify: %v", path, why)
	return exitFailed
}

func reportCommand(use, short string, run func(ctx context.Context, path string) error) *cobra.Command {
	cmd := &cobra.Command{
		Use: use + " REPORT", Short: short, Args: operands(1, 1), ValidArgsFunction: completeFiles,
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args[0]) },
	}
	acceptToolsFlag(cmd)
	cmd.Flags().StringArray("modules", nil, "not needed here, and not read")
	return cmd
}

func (a *app) verifyReportCommand() *cobra.Command {
	var digest string
	var cmd *cobra.Command
	cmd = reportCommand("verify", "Replay every receipt of a report, and work out every figure again", func(ctx context.Context, path string) error {
		hasDigest := cmd.Flags().Changed("digest")
		if _, err := readDemands(nil, digest, hasDigest); err != nil {
			return err
		}
		r, err := readReport(path)
		if err != nil {
			return err
		}
		fault := r.Verify(ctx)
		if fault == nil && hasDigest && r.Digest.String() != digest {
			fault = fmt.Errorf("its digest is %s, and not the one demanded", r.Digest)
		}
		verdict := struct {
			OK       bool         `json:"ok"`
			Digest   value.Digest `json:"digest,omitzero"`
			Receipts int          `json:"receipts"`
			Mismatch string       `json:"mismatch,omitzero"`
		}{fault == nil, r.Digest, len(r.Receipts()), ""}
		if fault != nil {
			verdict.Mismatch = fault.Error()
		}
		if err := report(a.stdout, verdict); err != nil || fault == nil {
			return err
		}
		return a.refuseReport(path, fault)
	})
	cmd.Flags().StringVar(&digest, "digest", "", "demand that the report has this `digest`")
	return cmd
}

func (a *app) inspectReportCommand() *cobra.Command {
	var html, one, folder string
	cmd := reportCommand("inspect", "Verify a report, and show its figures, its misses or its receipts", func(ctx context.Context, path string) error {
		if html != "" {
			if err := checkDestination("page", "--html", html, path); err != nil {
				return err
			}
		}
		r, err := a.verifiedReport(ctx, path)
		switch {
		case err != nil:
			return err
		case html != "":
			return writeReportPage(r, path, html)
		case folder != "":
			return writeReceipts(r, folder)
		case one != "":
			found, err := r.FindReceipt(one)
			if err == nil {
				a.stdout.jsonLine(found.Bytes())
			}
			return err
		case a.json:
			return report(a.stdout, r)
		}
		printFigures(a.stdout, r)
		printMisses(a.stdout, r)
		return nil
	})
	cmd.Flags().StringVar(&html, "html", "", "write a page that needs no server to this `file`")
	cmd.Flags().StringVar(&one, "receipt", "", "print the receipt whose `digest` begins so")
	cmd.Flags().StringVar(&folder, "receipts", "", "write every receipt into this `folder`")
	cmd.MarkFlagsMutuallyExclusive("html", "receipt", "receipts")
	return cmd
}

func writeReportPage(r *evidence.Report, title, path string) error {
	if path == "" {
		return nil
	}
	var page bytes.Buffer
	if err := reportpage.WriteFile(&page, r, filepath.Base(title)); err != nil {
		return err
	}
	return writeFile(path, page.Bytes())
}

func writeReceipts(r *evidence.Report, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, digest := range r.Receipts() {
		run, err := r.Receipt(digest)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, reportpage.ReceiptFile(digest)), run.Bytes(), 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) packWinnerCommand() *cobra.Command {
	var folder string
	cmd := reportCommand("pack", "Verify a report, and bundle the candidate that it promotes", func(ctx context.Context, path string) error {
		r, err := a.verifiedReport(ctx, path)
		if err != nil {
			return err
		}
		if r.Holdout == nil || len(r.Holdout.Results) == 0 {
			return fmt.Errorf("%s: this is the report of a bench, which promotes nothing", path)
		}
		run, err := r.Receipt(r.Holdout.Results[0].Receipt)
		if err != nil {
			return err
		}
		winner, err := verify.Organism(run, cells.Builtins())
		if err != nil {
			return err
		}
		bundle, err := winner.Manifest.Pack(func(ref string) (value.Value, error) { return a.valueToPack(ctx, path, ref) })
		if err != nil {
			return err
		}
		return a.deliverBundle(folder, bundle)
	})
	cmd.Flags().StringVar(&folder, "out", "", "the `folder` to write the bundle into")
	return cmd
}
