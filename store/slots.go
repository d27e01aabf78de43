package store

import (
	"context"
	"database/sql"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Slot is the value of one slot under one key.
type Slot struct {
	Name  string      `json:"name"`
	Key   string      `json:"key"`
	Value value.Value `json:"value"`
}

// Slot returns a slot's value, which is absent if it is not set.
func (s *Store) Slot(ctx context.Context, name, key string) (value.Value, error) {
	found, err := s.record(ctx, `SELECT checksum, body FROM slots WHERE name = ? AND key = ?`, name, key)
	if found == nil {
		return value.Value{}, err
	}
	return found.parse(organism.DescribeSlot(name, key))
}

// SlotAgain is [Store.Slot] for a caller that has read the slot before. If it
// still holds known, that is returned, and nothing is read or parsed.
func (s *Store) SlotAgain(ctx context.Context, name, key string, known value.Value) (value.Value, error) {
	if known.IsZero() {
		return s.Slot(ctx, name, key)
	}
	checksum := known.Digest().String()
	found, err := s.record(ctx, `SELECT checksum, iif(checksum = ?, NULL, body) FROM slots WHERE name = ? AND key = ?`, checksum, name, key)
	switch {
	case found == nil:
		return value.Value{}, err
	case found.checksum == checksum:
		return known, nil
	}
	return found.parse(organism.DescribeSlot(name, key))
}

// SetSlot sets a slot's value.
func (s *Store) SetSlot(ctx context.Context, name, key string, v value.Value) error {
	return s.write(ctx, func(tx *writer) error { return setSlot(ctx, tx, name, key, v) })
}

func setSlot(ctx context.Context, tx *writer, name, key string, v value.Value) error {
	_, err := tx.exec(ctx, `
			INSERT INTO slots (name, key, checksum, body) VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET checksum = excluded.checksum, body = excluded.body`,
		name, key, v.Digest().String(), v.ReadOnlyBytes())
	return err
}

// Slots lists the named slot under each of its keys, or all slots if name is
// "", in the order of name and key.
func (s *Store) Slots(ctx context.Context, name string) ([]Slot, error) {
	if name == "" {
		return list(ctx, s, scanSlot, `SELECT name, key, checksum, body FROM slots ORDER BY name, key`)
	}
	return list(ctx, s, scanSlot, `SELECT name, key, checksum, body FROM slots WHERE name = ? ORDER BY key`, name)
}

// DeleteSlot removes a slot's value, and reports whether it had one.
func (s *Store) DeleteSlot(ctx context.Context, name, key string) (bool, error) {
	var deleted int64
	err := s.write(ctx, func(tx *writer) error {
		result, err := tx.exec(ctx, `DELETE FROM slots WHERE name = ? AND key = ?`, name, key)
		if err != nil {
			return err
		}
		deleted, err = result.RowsAffected()
		return err
	})
	return err == nil && deleted > 0, err
}

func scanSlot(rows *sql.Rows) (slot Slot, err error) {
	var found record
	if err := rows.Scan(&slot.Name, &slot.Key, &found.checksum, &found.body); err != nil {
		return slot, err
	}
	slot.Value, err = found.parse(organism.DescribeSlot(slot.Name, slot.Key))
	return slot, err
}
