package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/verify"
)

func (a *app) signCommand() *cobra.Command {
	var key, out string
	cmd := &cobra.Command{
		Use:   "sign RUN --key KEY",
		Short: "Verify a receipt, and add your signature to it",
		Long: `Verify a receipt, and sign it with an OpenSSH Ed25519 key. Its digest and any
other signatures stay. Without -o, it is replaced where it is.

` + runHelp,
		Example:           "  morphogen sign run.receipt.json --key ~/.ssh/id_ed25519",
		Args:              operands(1, 1),
		ValidArgsFunction: a.completeRuns,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.sign(cmd.Context(), args[0], key, out) },
	}
	cmd.Flags().StringVar(&key, "key", "", "the `file` of the private key")
	cmd.Flags().StringVarP(&out, "output", "o", "", "write the signed receipt to this `file` instead; - for standard output")
	return cmd
}

func (a *app) sign(ctx context.Context, run, keyFile, out string) error {
	if keyFile == "" {
		return errors.New("sign needs a private key; give one with --key, such as ~/.ssh/id_ed25519")
	}
	if out != "" && out != "-" {
		if err := checkWritable(out, keyFile); err != nil {
			return err
		}
	}
	r, err := a.findReceipt(ctx, run)
	if err != nil {
		return err
	}
	result, err := verify.Receipt(r, cells.Builtins())
	if err != nil {
		return err
	}
	if !result.OK {
		a.stderr.line("not signed: %v", result.Err())
		return exitFailed
	}
	key, err := readPrivateKey(keyFile)
	if err != nil {
		return err
	}
	r = r.Sign(key)
	switch target := cmp.Or(out, run); {
	case target == "-":
		a.stdout.jsonLine(r.Bytes())
		return nil
	case out != "" || isFile(run):
		err = writeFile(target, receiptFile(r))
	default:
		err = a.store.AddSignatures(ctx, r)
	}
	if err != nil {
		return err
	}
	return a.printDigest(r.Digest)
}
