package config

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// UserKey returns a random key that is this user's alone, and makes it on first
// use. What is signed with it cannot have come with a clone.
func UserKey() ([]byte, error) {
	home, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(home, "morphogen", "key")
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(path); err == nil {
			key, err = os.ReadFile(path)
		}
	}
	if err == nil && len(key) == 0 {
		err = errors.New(path + " is empty")
	}
	return key, err
}

// createKey links a whole file into place, so that of several processes one wins.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "key-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(rand.Text() + rand.Text())
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
