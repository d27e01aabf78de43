package morphs

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/store"
)

// Location says whose a morph is, and where it applies.
type Location string

// The locations, from the one that wins to the one that yields.
const (
	Project Location = "project" // yours, in this repository
	Team    Location = "team"    // committed, for all who clone it
	Global  Location = "global"  // yours, in every repository
)

// Locations lists them in that order.
func Locations() []Location { return []Location{Project, Team, Global} }

func (l Location) check() error {
	if !slices.Contains(Locations(), l) {
		return fmt.Errorf("%q is no location; write project, team or global", l)
	}
	return nil
}

// Folders are the roots under which a catalog looks. All are absolute.
type Folders struct {
	Project string // the repository
	Config  string // ours, within the user's config folder
	Home    string // for Empryo's global folder; may be empty
}

// Of returns the folder to which the morphs of a location are written.
func (f Folders) Of(l Location) string {
	switch l {
	case Project:
		return filepath.Join(f.Project, store.DefaultFolder, store.MorphsFolder)
	case Team:
		return filepath.Join(f.Project, ".cells")
	}
	return filepath.Join(f.Config, "morphs")
}

// ForProject returns the path that stands for the project in one of the config folder's folders.
func (f Folders) ForProject(folder string) string {
	name := value.Sum([]byte(f.Project))
	return filepath.Join(f.Config, folder, hex.EncodeToString(name[:16]))
}

// A Copy is one file that holds a morph.
type Copy struct {
	Location Location `json:"location"`
	Path     string   `json:"path"`
}

// Searched lists the folders that are read, in the order of precedence.
func (f Folders) Searched() []Copy {
	folders := []Copy{
		{Project, f.Of(Project)},
		{Project, filepath.Join(f.Project, ".empryo", "morphs")},
		{Team, f.Of(Team)},
		{Global, f.Of(Global)},
	}
	if f.Home != "" && f.Home != f.Project {
		folders = append(folders, Copy{Global, filepath.Join(f.Home, ".empryo", "morphs")})
	}
	return folders
}

const extension = ".json"

// IDOf returns the id of the morph in a file, which is the file's name.
func IDOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// find returns the copies of each morph by its id, the one that wins first.
func (f Folders) find() (map[string][]Copy, error) {
	copies := map[string][]Copy{}
	for _, folder := range f.Searched() {
		files, err := os.ReadDir(folder.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return nil, fmt.Errorf("cannot list the morphs: %w", err)
		}
		for _, file := range files {
			if id := IDOf(file.Name()); IsMorphName(file.Name()) && !file.IsDir() {
				copies[id] = append(copies[id], Copy{folder.Location, filepath.Join(folder.Path, file.Name())})
			}
		}
	}
	return copies, nil
}

// IsMorphName is false of editors' drafts, and of what a helper keeps beside its script.
func IsMorphName(name string) bool {
	return !strings.HasPrefix(name, ".") && strings.EqualFold(filepath.Ext(name), extension) &&
		!slices.Contains([]string{"package.json", "package-lock.json", "tsconfig.json", "deno.json"}, name)
}
