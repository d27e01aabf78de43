package store

import (
	"context"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Blob returns the bytes of a file.
func (s *Store) Blob(ctx context.Context, digest value.Digest) ([]byte, error) {
	found, err := s.blob(ctx, digest.String())
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return nil, scheduler.NoBlob(digest)
	}
	return found.body, nil
}

// blob returns nil if there is no such file.
func (s *Store) blob(ctx context.Context, digest string) (*record, error) {
	found, err := s.record(ctx, `SELECT digest, body FROM blobs WHERE digest = ?`, digest)
	if found != nil && !found.intact() {
		return nil, damaged("the file " + digest)
	}
	return found, err
}

// PutBlob keeps the bytes of a file. It mends a damaged copy.
func (s *Store) PutBlob(ctx context.Context, data []byte) (value.Digest, error) {
	digest := value.Sum(data)
	return digest, s.write(ctx, func(tx *writer) error { return putBlob(ctx, tx, digest, data) })
}

func putBlob(ctx context.Context, tx *writer, digest value.Digest, data []byte) error {
	_, err := tx.exec(ctx, `
			INSERT INTO blobs (digest, body) VALUES (?, coalesce(?, x''))
			ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body`, digest.String(), data)
	return err
}
