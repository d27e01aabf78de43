package cli

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/receipt"
)

const (
	maxKeySize = 64 << 10
	notEd25519 = `%s: only Ed25519 keys sign receipts; make one with "ssh-keygen -t ed25519"`
)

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
	if !stdinIsTerminal() {
		return nil, fmt.Errorf("%s: the key has a passphrase, and there is no terminal to ask for it; sign on a terminal, or use a key that has none", path)
	}
	return readUnseen("Passphrase for " + view.Flat(path))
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
