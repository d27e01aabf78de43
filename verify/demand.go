package verify

import (
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// DemandSigner returns the verdict for a caller that also needs a certain signature.
func (r Result) DemandSigner(signer receipt.Signer) Result {
	if !r.OK || slices.Contains(r.Signers, signer) {
		return r
	}
	return r.reject("signatures", value.Texts(r.Signers), value.Text(signer), fmt.Errorf("it is not signed by %s", signer))
}

// DemandDigest returns the verdict for a caller that expects a certain receipt.
func (r Result) DemandDigest(digest value.Digest) Result {
	if !r.OK || r.Digest == digest {
		return r
	}
	return r.reject("digest", value.Text(r.Digest.String()), value.Text(digest.String()), fmt.Errorf("its digest is %s, and not %s", r.Digest, digest))
}

// withSigners is for a receipt that replays, and so has the digest that was signed.
func (r Result) withSigners(signed *receipt.Receipt) Result {
	var err error
	if r.Signers, err = signed.Signers(); err != nil {
		return r.reject("signatures", signed.Signatures, value.Text("refused: "+err.Error()), err)
	}
	return r
}

func (r Result) reject(field string, recorded, wanted value.Value, why error) Result {
	r.OK, r.Divergence, r.why = false, &Divergence{"", field, recorded, wanted}, why
	return r
}
