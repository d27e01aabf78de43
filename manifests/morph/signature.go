package morph

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
)

// errSignature says that a morph's signature is malformed, or that the file has changed since it was signed.
var errSignature = errors.New("the signature does not match the file")

// spkiPrefix comes before the 32 bytes of an Ed25519 key in SPKI DER (RFC 8410).
const spkiPrefix = "\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00"

// signedBytes returns the file as it was written, in canonical JSON, less the keys that change as it is used.
func signedBytes(written value.Value) []byte {
	for _, key := range []string{"signature", "source", "enabled", "state"} {
		written = written.With(key, value.Value{})
	}
	return written.ReadOnlyBytes()
}

// Sign returns a morph file with a signature in place of any that it had.
func Sign(name string, data []byte, key ed25519.PrivateKey) ([]byte, error) {
	doc, err := parseDocument(name, data)
	if err != nil {
		return nil, err
	}
	return Amend(data, "signature", Encode(Signature{
		Alg: "ed25519",
		Key: FormatKey(ed25519.PublicKey(key[ed25519.SeedSize:])),
		Sig: base64.StdEncoding.EncodeToString(ed25519.Sign(key, signedBytes(doc.Root().Value))),
	}))
}

// Signer returns the key that signed the morph, nil if it is unsigned, or an error if the signature does not hold.
func (f *File) Signer() (ed25519.PublicKey, error) {
	written := f.Written.Get("signature")
	if written.IsZero() {
		return nil, nil
	}
	key, keyErr := ParseKey(written.Get("key").TextOrEmpty())
	sig, sigErr := base64.StdEncoding.DecodeString(written.Get("sig").TextOrEmpty())
	if written.Get("alg").TextOrEmpty() != "ed25519" || keyErr != nil || sigErr != nil ||
		!ed25519.Verify(key, signedBytes(f.Written), sig) {
		return nil, errSignature
	}
	return key, nil
}

// FormatKey writes a public key as signatures and policies hold it: SPKI DER, in base64.
func FormatKey(key ed25519.PublicKey) string {
	return base64.StdEncoding.EncodeToString(slices.Concat([]byte(spkiPrefix), key))
}

// ParseKey reads what [FormatKey] writes, or the key's 32 bytes in base64.
func ParseKey(text string) (ed25519.PublicKey, error) {
	der, err := base64.StdEncoding.DecodeString(text)
	if key := bytes.TrimPrefix(der, []byte(spkiPrefix)); err == nil && len(key) == ed25519.PublicKeySize {
		return key, nil
	}
	return nil, errors.New(quote(text) + " is no Ed25519 public key in base64")
}
