package store

import (
	"context"
	"time"

	"github.com/morphogen-go/morphogen/organism/value"
)

// CachedAnswer returns the answer that is kept under a key, or an absent one.
func (s *Store) CachedAnswer(ctx context.Context, key value.Digest) (value.Value, error) {
	found, err := s.record(ctx, `SELECT checksum, body FROM effect_cache WHERE key = ?`, key.String())
	if found == nil {
		return value.Value{}, err
	}
	return found.parse("the cached answer " + key.String())
}

// CacheAnswer keeps an answer in place of any other, and marks it as used now.
func (s *Store) CacheAnswer(ctx context.Context, key value.Digest, answer value.Value) error {
	return s.write(ctx, func(tx *writer) error {
		_, err := tx.exec(ctx, `INSERT OR REPLACE INTO effect_cache (key, used_ns, checksum, body) VALUES (?, ?, ?, ?)`,
			key.String(), time.Now().UnixNano(), answer.Digest().String(), answer.ReadOnlyBytes())
		return err
	})
}
