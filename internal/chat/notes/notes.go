// Package notes keeps what the Cellwright remembers in a project, as one slot of
// the store with a key for each note.
//
// Any run can write a slot, and a clone can bring a store. So a note's key is a
// seal that only this user can make, and an entry without its seal is no note.
package notes

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// MaxLength is how many characters a note may have, which is few enough to be read whole.
const MaxLength = 300

const (
	slot     = "cellwright-memory"
	maxNotes = 100
)

// A Note is one thing that is remembered.
type Note struct {
	ID   string    `json:"id"`
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// A Book is the notes of one project.
type Book struct {
	Store *store.Store
	// Key returns the user's own, with which notes are sealed.
	Key func() ([]byte, error)
}

func seal(key []byte, text string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(slot + "\x00" + text))
	return hex.EncodeToString(mac.Sum(nil)[:5])
}

// List returns the notes, the newest first.
func (b Book) List(ctx context.Context) (notes []Note, _ error) {
	entries, err := b.Store.Slots(ctx, slot)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	key, err := b.Key()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if note, err := value.To[Note](entry.Value); err == nil && note.ID == entry.Key && note.ID == seal(key, note.Text) {
			notes = append(notes, note)
		}
	}
	slices.SortFunc(notes, func(a, b Note) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.ID, b.ID)) })
	return notes, nil
}

// Keep adds a note that the user has approved, in the place of the one with the
// id replaces, if there is one. To keep a text again adds nothing.
func (b Book) Keep(ctx context.Context, text, replaces string) (Note, error) {
	text = strings.Join(strings.Fields(text), " ")
	if length := utf8.RuneCountInString(text); length == 0 || length > MaxLength {
		return Note{}, fmt.Errorf("a note has 1 to %d characters, and this has %d", MaxLength, length)
	}
	if i := strings.IndexFunc(text, morph.IsUnseen); i >= 0 {
		return Note{}, fmt.Errorf("the note holds %U, which the user could not see; leave it out", []rune(text[i:])[0])
	}
	key, unread := b.Key()
	others, err := b.List(ctx)
	if err := errors.Join(unread, err); err != nil {
		return Note{}, err
	}
	note := Note{seal(key, text), text, time.Now().UTC()}
	makesRoom := slices.ContainsFunc(others, func(n Note) bool { return n.ID == note.ID || n.ID == replaces })
	if !makesRoom && replaces != "" {
		return Note{}, fmt.Errorf("no note has the id %q, so none can be replaced", replaces)
	} else if !makesRoom && len(others) >= maxNotes {
		return Note{}, fmt.Errorf("there are %d notes already; replace one", maxNotes)
	}
	v, err := value.From(note)
	if err == nil {
		err = b.Store.SetSlot(ctx, slot, note.ID, v)
	}
	if err == nil && replaces != "" && replaces != note.ID {
		_, err = b.Store.DeleteSlot(ctx, slot, replaces)
	}
	return note, err
}

// Forget removes a note.
func (b Book) Forget(ctx context.Context, id string) error {
	found, err := b.Store.DeleteSlot(ctx, slot, id)
	if err == nil && !found {
		return fmt.Errorf("no note has the id %q; /memory lists them", id)
	}
	return err
}

// ForgetAll empties the slot.
func (b Book) ForgetAll(ctx context.Context) error {
	entries, err := b.Store.Slots(ctx, slot)
	for _, entry := range entries {
		_, undeleted := b.Store.DeleteSlot(ctx, slot, entry.Key)
		err = cmp.Or(err, undeleted)
	}
	return err
}
