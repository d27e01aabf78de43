// Package replay opens receipts with the built-in fns. Compiling the manifests is
// most of that work, so a process does it once for all the runs, pages and
// snapshots that share them.
package replay

import (
	"sync"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/verify"
)

var batch = sync.OnceValue(func() *verify.Batch { return verify.NewBatch(cells.Builtins()) })

// Organism returns that of a run's header or receipt.
func Organism(r *receipt.Receipt) (*organism.Organism, error) { return batch().Organism(r) }

// Observe replays a receipt. The error says why it does not verify.
func Observe(r *receipt.Receipt, observer verify.Observer) error {
	result, _, err := batch().Observe(r, observer)
	if err != nil {
		return err
	}
	return result.Err()
}
