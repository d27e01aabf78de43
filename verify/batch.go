package verify

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A Batch verifies many receipts of a few organisms, and compiles each of those
// only once. It is safe for concurrent use.
type Batch struct {
	fns    *organism.Registry
	opened *lru.Cache[[3]value.Digest, *organism.Organism] // by all that open reads of a receipt
}

// NewBatch returns one that keeps the 32 organisms that it has used last.
func NewBatch(fns *organism.Registry) *Batch {
	b := &Batch{fns: fns}
	b.opened, _ = lru.New[[3]value.Digest, *organism.Organism](32) // which fails only for a size under 1
	return b
}

// Observe is like the function of that name. It also returns the organism, if that compiles.
func (b *Batch) Observe(r *receipt.Receipt, observer Observer) (Result, *organism.Organism, error) {
	o, divergence, err := b.open(r)
	if err != nil {
		return Result{}, nil, err
	}
	return verdict(r, o, divergence, observer), o, nil
}

// Organism is like the function of that name.
func (b *Batch) Organism(r *receipt.Receipt) (*organism.Organism, error) {
	return unlessDiverged(b.open(r))
}

func (b *Batch) open(r *receipt.Receipt) (*organism.Organism, *Divergence, error) {
	key := [...]value.Digest{r.ManifestDigest, r.Manifests.Digest(), r.Host.Digest()}
	if o, known := b.opened.Get(key); known {
		return o, nil, nil
	}
	o, divergence, err := open(r, b.fns)
	if o != nil {
		b.opened.Add(key, o)
	}
	return o, divergence, err
}
