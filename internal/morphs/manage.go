package morphs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/store"
)

// ErrExists is the error for a file that would overwrite a morph.
var ErrExists = errors.New("there is a morph of this id already")

// PathFor returns the file that a morph has in a location.
func (c *Catalog) PathFor(id string, l Location) (string, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if err := l.check(); err != nil {
		return "", err
	}
	if id == "" || len(id) > 64 || strings.Trim(id, letters) != "" || strings.ContainsAny(id[:1], "-.") || !IsMorphName(id+extension) {
		return "", fmt.Errorf("%q cannot name a morph; use up to 64 letters, digits and dashes", id)
	}
	return filepath.Join(c.folders.Of(l), id+extension), nil
}

// Add saves a new morph, switched off, and returns it. A global one is off in
// every project. It inherits no approval from an earlier morph of its id.
func (c *Catalog) Add(id string, l Location, text []byte) (*Morph, error) {
	path, err := c.PathFor(id, l)
	if err != nil {
		return nil, err
	}
	if _, err := morph.Parse(path, text); err != nil {
		return nil, err
	}
	// In another location it would hide a morph and take its settings, or be hidden.
	switch copies, err := c.folders.find(); {
	case err != nil:
		return nil, err
	case copies[id] != nil:
		return nil, fmt.Errorf("%s: %w", id, ErrExists)
	}
	scope, off := Here, choices{On: new(false)}
	if l == Global {
		scope, off = Everywhere, choices{Unstarted: true}
	}
	err = errors.Join(c.forget(id, Here), c.choose(id, scope, func(chosen *choices) { *chosen = off }))
	if err == nil {
		err = c.create(l, path, text)
	}
	if err != nil {
		return nil, err
	}
	return c.Get(id)
}

func (c *Catalog) forget(id string, scope Scope) error {
	return c.change(scope, func(s *settings) { delete(s.Morphs, id) })
}

// create overwrites nothing.
func (c *Catalog) create(l Location, path string, text []byte) error {
	defer c.touched()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", path, ErrExists)
	}
	if l == Project {
		if err := store.CreateFolder(filepath.Dir(c.folders.Of(l))); err != nil {
			return err
		}
	}
	folderMode, fileMode := fs.FileMode(0o700), fs.FileMode(0o600)
	if l == Team {
		folderMode, fileMode = 0o755, 0o644
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	return maybe.WriteFile(path, text, fileMode)
}

// Copy makes the user's own copy of a shared morph, in this project. That hides
// the shared one until it is deleted.
func (c *Catalog) Copy(id string) error {
	_, err := c.copyTo(id, Project)
	return err
}

// Move takes a morph's file to another location. Its settings and state stay.
func (c *Catalog) Move(id string, to Location) error {
	m, err := c.copyTo(id, to)
	if err != nil {
		return err
	}
	defer c.touched()
	return os.Remove(m.Path)
}

func (c *Catalog) copyTo(id string, to Location) (*Morph, error) {
	m, err := c.usersOwn(id)
	if err != nil {
		return nil, err
	}
	if err := to.check(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(m.Copies(), func(file Copy) bool { return file.Location == to }); i >= 0 {
		return nil, fmt.Errorf("%s: %w", m.Copies()[i].Path, ErrExists)
	}
	text, err := os.ReadFile(m.Path) // byte for byte
	if err != nil {
		return nil, err
	}
	if err := c.carrySettings(m, to); err != nil {
		return nil, err
	}
	return m, c.create(to, filepath.Join(c.folders.Of(to), filepath.Base(m.Path)), text)
}

// carrySettings keeps a morph's vars and switch where it leaves the global folder, and keeps it
// from coming on in every other project where it enters that.
func (c *Catalog) carrySettings(m *Morph, to Location) error {
	if to == Global && !m.On && m.OnScope == Here {
		return c.choose(m.ID, Everywhere, unstart)
	}
	return c.choose(m.ID, Here, func(chosen *choices) {
		if m.Location == Global && !m.On && m.OnScope == Everywhere {
			chosen.On = new(false)
		}
		for _, v := range m.Vars {
			if v.Scope == Everywhere {
				chosen.Vars = with(chosen.Vars, v.Name, v.Value)
			}
		}
	})
}

// Delete removes a morph's file, so that any which it hid comes back. With the
// last one go its settings; [Runtime.Delete] also removes its state.
func (c *Catalog) Delete(id string) error {
	m, err := c.usersOwn(id)
	if err != nil {
		return err
	}
	defer c.touched()
	if err := os.Remove(m.Path); err != nil || len(m.Shadowed) > 0 {
		return err
	}
	if m.Location == Global {
		err = c.forget(id, Everywhere)
	}
	return errors.Join(err, c.forget(id, Here))
}
