package morphs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
)

// Scope says where a setting was made. A narrower one wins.
type Scope string

// The scopes, from the narrowest.
const (
	Here       Scope = "here"       // this project
	Everywhere Scope = "everywhere" // every project of this user
	InFile     Scope = "file"       // the morph's own default
)

// settings are what a user has chosen in one scope. They are all kept in the
// user's config folder, since whatever is in a project may have come with a clone.
type settings struct {
	Folder  string `json:"folder,omitzero"` // of the project, for whoever reads the file
	Trusted bool   `json:"trusted,omitzero"`
	// Replacements names, for each slot of the app, the morph that takes its place.
	Replacements map[string]replacement `json:"replacements,omitempty"`
	Morphs       map[string]choices     `json:"morphs,omitempty"`
}

// choices are the settings of one morph.
type choices struct {
	On         *bool             `json:"on,omitzero"`
	Unstarted  bool              `json:"unstarted,omitzero"` // the global file is off, but not a project's own of this id
	Vars       map[string]string `json:"vars,omitempty"`
	Hidden     bool              `json:"hidden,omitzero"`
	Approved   []morph.Grant     `json:"approved,omitempty"` // whole, so that a change can be shown
	Extensions []string          `json:"extensions,omitempty"`
	PinnedRows []string          `json:"pinnedRows,omitempty"`
	HiddenRows []string          `json:"hiddenRows,omitempty"`
}

func (f Folders) settingsPath(scope Scope) string {
	if scope == Everywhere {
		return filepath.Join(f.Config, "settings", "everywhere.json")
	}
	return f.ForProject("settings") + ".json"
}

const maxSettingsSize = 64 << 20

// readIfThere returns nil for a file that does not exist.
func readIfThere(path string) ([]byte, error) {
	text, err := document.ReadFile(path, maxSettingsSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// parseSettings fails on a damaged file: to go on without it would unhide morphs.
func parseSettings(path string, text []byte) (s settings, err error) {
	if text == nil {
		return s, nil
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return s, fmt.Errorf("%s: the morphs' settings are damaged: %w; mend the file, or delete it to start over", path, err)
	}
	return s, nil
}

// rewrite replaces a file of the user's by what change makes of its text, which
// is nil at first. Of several processes, none loses another's change.
func rewrite(path string, change func(text []byte) ([]byte, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(path), ".lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	text, err := readIfThere(path)
	if err == nil {
		text, err = change(text)
	}
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, append(text, '\n'), 0o600)
}

func (c *Catalog) change(scope Scope, edit func(*settings)) error {
	path := c.folders.settingsPath(scope)
	defer c.touched()
	return rewrite(path, func(text []byte) ([]byte, error) {
		s, err := parseSettings(path, text)
		if err != nil {
			return nil, err
		}
		if scope == Here {
			s.Folder = c.folders.Project
		}
		edit(&s)
		return json.Marshal(s, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	})
}

func (c *Catalog) choose(id string, scope Scope, edit func(*choices)) error {
	return c.change(scope, func(s *settings) {
		chosen := s.Morphs[id]
		edit(&chosen)
		s.Morphs = with(s.Morphs, id, chosen)
	})
}

// with sets a key in a map that may be nil.
func with[V any](m map[string]V, key string, v V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = v
	return m
}
