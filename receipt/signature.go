package receipt

import (
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism/value"
)

const signaturesKey = "signatures"

// Sign returns the receipt with one more signature, and the same digest.
func (r *Receipt) Sign(key ed25519.PrivateKey) *Receipt {
	signer, signature := sign(key, r.Digest.String())
	return r.withSignatures(r.Signatures.With(string(signer), value.Text(signature)))
}

// Signers checks each signature, and returns who made them. They cover only the
// digest: that the rest has this digest is for a replay to show.
func (r *Receipt) Signers() ([]Signer, error) {
	if r.Signatures.IsZero() {
		return nil, nil
	}
	if r.Signatures.Kind() != value.KindObject || r.Signatures.Len() == 0 {
		return nil, errors.New("the signatures are malformed; they should be an object from public key to signature")
	}
	var signers []Signer
	for key, signature := range r.Signatures.Members() {
		if !Signer(key).signed(r.Digest.String(), signature.TextOrEmpty()) {
			return nil, fmt.Errorf("the signature of %s does not hold", value.Text(key).Excerpt())
		}
		signers = append(signers, Signer(key))
	}
	return signers, nil
}

// WithSignaturesOf returns the receipt with those of another copy added.
func (r *Receipt) WithSignaturesOf(other *Receipt) *Receipt {
	all := r.Signatures
	for key, signature := range other.Signatures.Members() {
		all = all.With(key, signature)
	}
	return r.withSignatures(all)
}

// Unsigned returns the receipt as its run left it.
func (r *Receipt) Unsigned() *Receipt { return r.withSignatures(value.Value{}) }

func (r *Receipt) withSignatures(signatures value.Value) *Receipt {
	if signatures.Equal(r.Signatures) {
		return r
	}
	changed := *r
	changed.Signatures, changed.text = signatures, []byte(r.document().With(signaturesKey, signatures).String())
	return &changed
}
