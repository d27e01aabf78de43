package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

const exportContract = "morphogen.slots.v1"

// ErrDiffers is wrapped by the error for an import that would change a slot's value.
var ErrDiffers = errors.New("already has another value")

// Export carries slots, with all that they refer to, from one store to another.
// As JSON it is the file of morphogen slot export.
type Export struct {
	Contract string                 `json:"contract"`
	Slots    []Slot                 `json:"slots"`
	Values   map[string]value.Value `json:"values,omitempty"` // by digest
	Files    map[string][]byte      `json:"files,omitempty"`  // by digest
}

// NewExport returns an export of no slots.
func NewExport() *Export {
	return &Export{Contract: exportContract, Values: map[string]value.Value{}, Files: map[string][]byte{}}
}

// Export returns the named slots under all of their keys, or with no names all slots.
func (s *Store) Export(ctx context.Context, names []string) (*Export, error) {
	slots, err := s.Slots(ctx, "") // in one query, and so as of one moment
	if err != nil {
		return nil, err
	}
	e := NewExport()
	e.Slots = slices.DeleteFunc(slots, func(slot Slot) bool { return len(names) > 0 && !slices.Contains(names, slot.Name) })
	var refs []string
	for _, slot := range e.Slots {
		refs = slices.AppendSeq(refs, value.Mentions(slot.Value.String()))
	}
	for seen := map[string]bool{}; len(refs) > 0; {
		ref := refs[0]
		if refs = refs[1:]; seen[ref] {
			continue
		}
		seen[ref] = true
		v, err := s.addReferent(ctx, e, ref)
		if err != nil {
			return nil, err
		}
		refs = slices.AppendSeq(refs, value.Mentions(v.String()))
	}
	return e, nil
}

// addReferent adds whatever is stored under ref, and returns it if it is a value.
func (s *Store) addReferent(ctx context.Context, e *Export, ref string) (value.Value, error) {
	v, err := s.Value(ctx, ref)
	if err != nil {
		return v, err
	}
	if !v.IsZero() {
		e.Values[v.Digest().String()] = v
	}
	file, err := s.blob(ctx, ref)
	if file != nil {
		e.Files[ref] = file.body
	}
	return v, err
}

// ParseExport reads an export, and checks all that is in it.
func ParseExport(text []byte) (*Export, error) {
	var e Export
	if err := json.Unmarshal(text, &e, json.RejectUnknownMembers(true)); err != nil {
		return nil, fmt.Errorf("this is not what slot export writes: %w", err)
	}
	if e.Contract != exportContract {
		return nil, fmt.Errorf("its contract is %q, and this program reads %s", e.Contract, exportContract)
	}
	seen := map[[2]string]bool{}
	for _, slot := range e.Slots {
		id := [2]string{slot.Name, slot.Key}
		if !organism.IsID(slot.Name) || slot.Value.IsZero() || seen[id] {
			return nil, fmt.Errorf("%s must have a valid name and exactly one value", organism.DescribeSlot(slot.Name, slot.Key))
		}
		seen[id] = true
	}
	for digest, v := range e.Values {
		if !v.Matches(digest) {
			return nil, fmt.Errorf("the value %q does not have that digest", digest)
		}
	}
	for digest, data := range e.Files {
		if value.Sum(data).String() != digest {
			return nil, fmt.Errorf("the file %q does not have that digest", digest)
		}
	}
	return &e, nil
}

// Import keeps all of an export, or none. Unless it may overwrite, a slot that
// has another value is [ErrDiffers].
func (s *Store) Import(ctx context.Context, e *Export, overwrite bool) error {
	return s.write(ctx, func(tx *writer) error {
		for _, slot := range e.Slots {
			if err := importSlot(ctx, tx, slot, overwrite); err != nil {
				return err
			}
		}
		for _, v := range e.Values {
			if err := putValue(ctx, tx, v); err != nil {
				return err
			}
		}
		for _, data := range e.Files {
			if err := putBlob(ctx, tx, value.Sum(data), data); err != nil {
				return err
			}
		}
		return nil
	})
}

func importSlot(ctx context.Context, tx *writer, slot Slot, overwrite bool) error {
	var differs bool
	err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM slots WHERE name = ? AND key = ? AND checksum != ?)`,
		slot.Name, slot.Key, slot.Value.Digest().String()).Scan(&differs)
	switch {
	case err != nil:
		return err
	case differs && !overwrite:
		return fmt.Errorf("%s %w", organism.DescribeSlot(slot.Name, slot.Key), ErrDiffers)
	}
	return setSlot(ctx, tx, slot.Name, slot.Key, slot.Value)
}
