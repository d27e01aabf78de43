package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

const (
	maxKeySize = 64 << 10
	notEd25519 = `%s: only Ed25519 keys sign receipts; make one with "ssh-keygen -t ed25519"`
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
		err = writeFile(target, slices.Concat(r.Bytes(), []byte("\n")))
	default:
		err = a.store.AddSignatures(ctx, r)
	}
	if err != nil {
		return err
	}
	return a.printDigest(r.Digest)
}

// readSigningKey returns the key in a file, or for "" none.
func readSigningKey(path string) (ed25519.PrivateKey, error) {
	if path == "" {
		return nil, nil
	}
	return readPrivateKey(path)
}

func readPrivateKey(path string) (ed25519.PrivateKey, error) {
	text, err := document.ReadFile(path, maxKeySize)
	if err != nil {
		return nil, err
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		return nil, fmt.Errorf("%s: this is a public key; sign with the private one, which has no .pub in its name", path)
	}
	parsed, err := ssh.ParseRawPrivateKey(text)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		if locked.PublicKey == nil || locked.PublicKey.Type() != ssh.KeyAlgoED25519 {
			return nil, fmt.Errorf(notEd25519, path)
		}
		var passphrase []byte
		if passphrase, err = askPassphrase(path); err != nil {
			return nil, err
		}
		if parsed, err = ssh.ParseRawPrivateKeyWithPassphrase(text, passphrase); errors.Is(err, x509.IncorrectPasswordError) {
			return nil, fmt.Errorf("%s: that is not the key's passphrase", path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read this as an OpenSSH Ed25519 private key: %w", path, err)
	}
	switch key := parsed.(type) {
	case *ed25519.PrivateKey:
		return *key, nil
	case ed25519.PrivateKey: // from PKCS #8
		return key, nil
	}
	return nil, fmt.Errorf(notEd25519, path)
}

func askPassphrase(path string) ([]byte, error) {
	stdin := int(os.Stdin.Fd())
	if !term.IsTerminal(stdin) {
		return nil, fmt.Errorf("%s: the key has a passphrase, and there is no terminal to ask for it; sign on a terminal, or use a key that has none", path)
	}
	fmt.Fprintf(os.Stderr, "Passphrase for %s: ", view.Flat(path))
	defer fmt.Fprintln(os.Stderr)
	return term.ReadPassword(stdin)
}

func readPublicKey(path string) (receipt.Signer, error) {
	text, err := document.ReadFile(path, maxKeySize)
	if err != nil {
		return "", err
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey(text)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: this is not an OpenSSH public key; give --key the signer's .pub file", path)
	case key.Type() != ssh.KeyAlgoED25519:
		return "", fmt.Errorf(notEd25519, path)
	}
	return receipt.Signer(bytes.TrimSpace(ssh.MarshalAuthorizedKey(key))), nil
}
