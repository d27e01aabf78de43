package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// ErrDecided is the error for a second answer to one request.
var ErrDecided = errors.New("it has been decided already")

// Decide records a person's answer for a run, which any process may be driving.
// The first answer to a request stands.
func (s *Store) Decide(ctx context.Context, run string, decision receipt.Effect) error {
	body := receipt.EncodeEffects([]receipt.Effect{decision})
	return s.write(ctx, func(tx *writer) error {
		result, err := tx.exec(ctx, `
			INSERT INTO decisions (run, effect, decided_ns, checksum, body)
			SELECT run, ?, ?, ?, ? FROM journal WHERE run = ? AND entry = 0
			ON CONFLICT DO NOTHING`,
			decision.String(), time.Now().UnixNano(), value.Sum(body).String(), body, run)
		if err != nil {
			return err
		}
		if added, err := result.RowsAffected(); err != nil || added > 0 {
			return err
		}
		return ErrDecided
	})
}

// IsDecided reports whether a request of a run that has not ended has its answer.
func (s *Store) IsDecided(ctx context.Context, run string, request receipt.EffectID) (decided bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM decisions WHERE run = ? AND effect = ?)`, run, request.String()).Scan(&decided)
	return decided, explain(err)
}

// Decisions implements [scheduler.Journal].
func (j *Journal) Decisions(ctx context.Context) ([]receipt.Effect, error) {
	return list(ctx, j.store, func(rows *sql.Rows) (receipt.Effect, error) {
		var found record
		if err := rows.Scan(&j.lastDecision, &found.checksum, &found.body); err != nil {
			return receipt.Effect{}, err
		}
		decisions, err := receipt.ParseEffects(found.body)
		if err != nil || !found.intact() || len(decisions) != 1 {
			return receipt.Effect{}, damaged("a decision for the run " + j.id)
		}
		return decisions[0], nil
	}, `SELECT seq, checksum, body FROM decisions WHERE run = ? AND seq > ? ORDER BY seq`, j.id, j.lastDecision)
}
