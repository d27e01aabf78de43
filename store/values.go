package store

import (
	"context"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Value returns the value with a reference of either form, or an absent one.
func (s *Store) Value(ctx context.Context, ref string) (value.Value, error) {
	query := `SELECT digest, body FROM stored_values WHERE digest = ?`
	if value.IsLegacyRef(ref) {
		// Values that differ only past a double's precision share a legacy
		// reference. It keeps meaning the first of them.
		query = `SELECT digest, body FROM stored_values WHERE legacy_ref = ? ORDER BY rowid LIMIT 1`
	}
	found, err := s.record(ctx, query, ref)
	if found == nil {
		return value.Value{}, err
	}
	return found.parse("the value " + ref)
}

// PutValue keeps a value under both of its references. It mends a damaged copy.
func (s *Store) PutValue(ctx context.Context, v value.Value) error {
	return s.write(ctx, func(tx *writer) error { return putValue(ctx, tx, v) })
}

func putValue(ctx context.Context, tx *writer, v value.Value) error {
	_, err := tx.exec(ctx, `
		INSERT INTO stored_values (digest, legacy_ref, body) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body`,
		v.Digest().String(), v.LegacyRef(), v.ReadOnlyBytes())
	return err
}
