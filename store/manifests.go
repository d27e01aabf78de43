package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// How the two forms of reference start.
const (
	digestScheme = "blake3:"
	legacyScheme = "sha256:"
)

// ManifestInfo describes a stored manifest.
type ManifestInfo struct {
	Digest value.Digest `json:"digest"`
	Title  string       `json:"title"`
	Cells  int          `json:"cells"` // not counting those of its children
}

// Manifest returns the manifest with a reference of either form, or an absent value.
func (s *Store) Manifest(ctx context.Context, ref string) (value.Value, error) {
	found, err := s.record(ctx, `SELECT checksum, body FROM manifests WHERE ref = ?`, ref)
	if found == nil {
		return value.Value{}, err
	}
	return found.parse("the manifest " + ref)
}

// PutManifest keeps a manifest and all below it. It mends damaged copies.
func (s *Store) PutManifest(ctx context.Context, m *organism.Manifest) error {
	return s.write(ctx, func(tx *writer) error { return putTree(ctx, tx, m) })
}

// PutBundle keeps all that a bundle carries, or none of it. m is its sealed root.
func (s *Store) PutBundle(ctx context.Context, m *organism.Manifest, b *organism.Bundle) error {
	return s.write(ctx, func(tx *writer) error {
		for _, v := range b.Values.Members() {
			if err := putValue(ctx, tx, v); err != nil {
				return err
			}
		}
		return putTree(ctx, tx, m)
	})
}

func putTree(ctx context.Context, tx *writer, root *organism.Manifest) error {
	for _, m := range root.Tree() {
		if err := putManifest(ctx, tx, m.Digest.String(), m.Value); err != nil {
			return err
		}
		if ref, source := m.Legacy(); ref != "" {
			if err := putManifest(ctx, tx, ref, source); err != nil {
				return err
			}
		}
	}
	return nil
}

func putManifest(ctx context.Context, tx *writer, ref string, manifest value.Value) error {
	_, err := tx.exec(ctx, `
		INSERT INTO manifests (ref, title, cells, checksum, body) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET checksum = excluded.checksum, body = excluded.body
		WHERE (checksum, body) != (excluded.checksum, excluded.body)`,
		ref, organism.Title(manifest), manifest.Get("cells").Len(), manifest.Digest().String(), manifest.ReadOnlyBytes())
	return err
}

// Manifests lists each stored manifest once, in the order of title and digest.
func (s *Store) Manifests(ctx context.Context) ([]ManifestInfo, error) {
	scan := func(rows *sql.Rows) (m ManifestInfo, err error) {
		err = rows.Scan(digestColumn{&m.Digest}, &m.Title, &m.Cells)
		return m, err
	}
	return list(ctx, s, scan, `SELECT ref, title, cells FROM manifests WHERE ref BETWEEN ? AND ? ORDER BY title, ref`,
		digestScheme, pastPrefix(digestScheme))
}

// FindManifest returns the one manifest whose reference, with or without its
// "blake3:" or "sha256:", starts with prefix. If there is none, the error is
// [ErrNoManifest].
func (s *Store) FindManifest(ctx context.Context, prefix string) (value.Value, error) {
	refs, err := s.manifestRefs(ctx, prefix)
	switch {
	case err != nil:
		return value.Value{}, err
	case len(refs) == 0:
		return value.Value{}, fmt.Errorf("%w: %q", ErrNoManifest, prefix)
	case len(refs) > 1:
		return value.Value{}, ambiguous(prefix, "manifest", refs)
	}
	return s.Manifest(ctx, refs[0])
}

func (s *Store) manifestRefs(ctx context.Context, prefix string) ([]string, error) {
	ours, legacy := withScheme(digestScheme, prefix), withScheme(legacyScheme, prefix)
	if ours == digestScheme || legacy == legacyScheme {
		return nil, nil // no digit was given
	}
	return list(ctx, s, scanText, `SELECT ref FROM manifests WHERE ref BETWEEN ? AND ? OR ref BETWEEN ? AND ? ORDER BY ref LIMIT ?`,
		ours, pastPrefix(ours), legacy, pastPrefix(legacy), maxCandidates+1)
}

func withScheme(scheme, prefix string) string { return scheme + strings.TrimPrefix(prefix, scheme) }
