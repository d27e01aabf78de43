package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// This compiles only while the largest receipt fits in a row, with room for signatures.
const _ uint = maxRow - receipt.MaxSize - 1<<20

// Receipt returns the receipt with a digest. If no run has it, the error is [ErrNoRun].
func (s *Store) Receipt(ctx context.Context, digest value.Digest) (*receipt.Receipt, error) {
	found, err := s.record(ctx, `SELECT checksum, body FROM receipts WHERE digest = ?`, digest.String())
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, fmt.Errorf("%w: %q", ErrNoRun, digest)
	case !found.intact():
		return nil, damaged("the receipt " + digest.String())
	}
	return receipt.Parse(digest.String(), found.body)
}

// AddSignatures adds those of a receipt to the store's copy of it.
func (s *Store) AddSignatures(ctx context.Context, r *receipt.Receipt) error {
	return s.write(ctx, func(tx *writer) error { return putReceipt(ctx, tx, r) })
}

// putReceipt keeps the signatures of an earlier copy, and mends a damaged one.
func putReceipt(ctx context.Context, tx *writer, r *receipt.Receipt) error {
	var earlier record
	checksum := value.Sum(r.Bytes()).String()
	err := tx.QueryRowContext(ctx, `SELECT checksum, body FROM receipts WHERE digest = ? AND checksum != ?`, r.Digest.String(), checksum).
		Scan(&earlier.checksum, &earlier.body)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if earlier.intact() {
		signed, err := receipt.Parse(r.Digest.String(), earlier.body)
		if err != nil {
			return err
		}
		r = r.WithSignaturesOf(signed)
		checksum = value.Sum(r.Bytes()).String()
	}
	_, err = tx.exec(ctx, `
		INSERT INTO receipts (digest, checksum, body) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET checksum = excluded.checksum, body = excluded.body
		WHERE (checksum, body) != (excluded.checksum, excluded.body)`,
		r.Digest.String(), checksum, r.Bytes())
	return err
}
