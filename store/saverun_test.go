package store

import (
	"context"
	"time"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
)

// SaveRun journals a run that ends at once, as if it had started at another time.
func (s *Store) SaveRun(ctx context.Context, id string, started time.Time, elapsed time.Duration, m *organism.Manifest, r *receipt.Receipt) error {
	j, err := s.Start(ctx, id, "", nil)
	if err != nil {
		return err
	}
	defer j.Close()
	j.opened = started
	if _, err := j.Begin(ctx, r); err != nil {
		return err
	}
	if err := j.Finish(ctx, m, r); err != nil {
		return err
	}
	_, err = s.db.ExecContext(ctx, `UPDATE runs SET elapsed_ns = ? WHERE id = ?`, elapsed, id)
	return err
}
