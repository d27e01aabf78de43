package verify

import (
	"sync"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Batch verifies many receipts of a few organisms, and compiles each of those
// only once. It is safe for concurrent use.
type Batch struct {
	Fns *organism.Registry

	opened sync.Map // of *organism.Organism, by all that open reads of a receipt
}

// Receipt is like the function of that name. It also returns the organism, if that compiles.
func (b *Batch) Receipt(r *receipt.Receipt) (Result, *organism.Organism, error) {
	key := [...]value.Digest{r.ManifestDigest, r.Manifests.Digest(), r.Host.Digest()}
	known, _ := b.opened.Load(key)
	if o, ok := known.(*organism.Organism); ok {
		return verdict(r, o, nil, Observer{}), o, nil
	}
	o, divergence, err := open(r, b.Fns)
	if err != nil {
		return Result{}, nil, err
	}
	if o != nil {
		b.opened.Store(key, o)
	}
	return verdict(r, o, divergence, Observer{}), o, nil
}
