package store

import (
	"context"
	"database/sql"
	"errors"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism/value"
)

// each visits the rows of a query.
func (s *Store) each(ctx context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return explain(rows.Err())
}

// list returns what scan makes of each row. The result is never nil, so that
// it is a list in JSON.
func list[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	items := []T{}
	err := s.each(ctx, func(rows *sql.Rows) error {
		item, err := scan(rows)
		items = append(items, item)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return items, nil
}

func scanText(rows *sql.Rows) (text string, err error) {
	err = rows.Scan(&text)
	return text, err
}

// pastPrefix sorts after every text that starts with prefix. A range up to it
// uses an index and has no wildcards to escape.
func pastPrefix(prefix string) string { return prefix + string(utf8.MaxRune) }

// digestColumn scans a digest.
type digestColumn struct{ into *value.Digest }

func (c digestColumn) Scan(column any) error {
	text, _ := column.(string)
	digest, ok := value.ParseDigest(text)
	if !ok {
		return errDamaged
	}
	*c.into = digest
	return nil
}

// A record is a document as it was read, and not yet to be trusted.
type record struct {
	checksum string
	body     []byte
}

// record runs a query for a checksum and a body. It returns nil if there is no row.
func (s *Store) record(ctx context.Context, query string, args ...any) (*record, error) {
	var r record
	switch err := s.db.QueryRowContext(ctx, query, args...).Scan(&r.checksum, &r.body); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, explain(err)
	}
	return &r, nil
}

func (r *record) intact() bool { return value.Sum(r.body).String() == r.checksum }

// wrapping is how many levels a manifest may put around its deepest literal.
// It is generous: depth was checked on the way in.
const wrapping = value.MaxDepth

// parse names the record as what if it is damaged.
func (r *record) parse(what string) (value.Value, error) {
	v, err := value.ParseWrapped(r.body, wrapping)
	if err != nil || !r.intact() {
		return value.Value{}, damaged(what)
	}
	return v, nil
}
