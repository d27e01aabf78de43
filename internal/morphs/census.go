package morphs

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/organism/value"
)

// This file keeps off the morphs that an agent's command writes without naming them.

// A Census lists the files of morphs before an agent's command, less those that an
// edit could start. While the command runs it is a file in the config folder, so
// every process takes a morph that is not in it to be off.
type Census struct {
	Project string   `json:"project"`
	Paths   []string `json:"paths"`
	// Until is for a command whose end nobody reports, such as one that the user
	// rejects in another host. What is saved later is not put down to it.
	Until time.Time `json:"until"`

	path string
}

const (
	longestCommand = time.Hour + time.Minute
	// censusKept leaves time for a command that waited long for the user's consent.
	censusKept = 24 * time.Hour
)

func (f Folders) censusFolder() string { return filepath.Join(f.Config, "commands") }

func (f Folders) censusPath(command string) string {
	name := value.Sum([]byte(f.Project + "\x00" + command))
	return filepath.Join(f.censusFolder(), hex.EncodeToString(name[:16]))
}

// readCensus returns nil for one that has ended, or whose command has not begun.
func readCensus(path string) *Census {
	census := &Census{path: path}
	if text, _ := readIfThere(path); json.Unmarshal(text, census) != nil {
		return nil
	}
	return census
}

// censuses returns those of every project, since a command in any can write a global morph.
func (f Folders) censuses() (all []*Census) {
	files, _ := os.ReadDir(f.censusFolder()) // it is made with the first
	for _, file := range files {
		if census := readCensus(filepath.Join(f.censusFolder(), file.Name())); census != nil {
			all = append(all, census)
		}
	}
	return all
}

// lacks reports whether a file was saved during the census's command, and is not in it.
func (s *Census) lacks(file Copy, project string) bool {
	if file.Location != Global && s.Project != project || slices.Contains(s.Paths, file.Path) {
		return false
	}
	info, err := os.Lstat(file.Path)
	return err != nil || info.ModTime().Before(s.Until)
}

// BeginCommand takes the census for a command, under a name that no other has while it runs.
func (c *Catalog) BeginCommand(name string) (*Census, error) {
	for _, old := range c.folders.censuses() {
		if time.Since(old.Until) > censusKept {
			folders := c.folders
			folders.Project = old.Project
			_ = NewCatalog(folders, c.now).endCommand(old, true) // or else it stays in force
		}
	}
	census := &Census{Project: c.folders.Project, Until: time.Now().Add(longestCommand), path: c.folders.censusPath(name)}
	if listing, err := c.List(); err == nil {
		census.Paths = listing.pathsAtWork()
	} else if !c.IsEmpty() {
		return nil, err
	}
	text, err := json.Marshal(census, jsontext.AllowInvalidUTF8(true))
	// Where the config folder cannot be written, no switch could be either.
	if os.MkdirAll(c.folders.censusFolder(), 0o700) == nil {
		_ = os.WriteFile(census.path, text, 0o600)
	}
	return census, err
}

func (l *Listing) pathsAtWork() (paths []string) {
	for _, m := range l.Morphs {
		for _, file := range m.Copies() {
			if file != m.Copy || !m.couldStart() {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// CensusOf returns that of a command which another process began, or nil.
func (c *Catalog) CensusOf(name string) *Census { return readCensus(c.folders.censusPath(name)) }

// EndCommand switches off, for good, the morphs that would have come on since a census.
func (c *Catalog) EndCommand(since *Census) error { return c.endCommand(since, false) }

func (c *Catalog) endCommand(since *Census, abandoned bool) error {
	listing, err := c.List()
	if c.IsEmpty() {
		listing, err = new(Listing), nil
	} else if err != nil {
		return err
	}
	isNew := func(file Copy) bool { return !slices.Contains(since.Paths, file.Path) }
	keepUnstarted := unstart
	if abandoned { // since when the user may have switched it on everywhere
		isNew = func(file Copy) bool { return since.lacks(file, c.folders.Project) }
		keepUnstarted = func(everywhere *choices) { everywhere.Unstarted = true }
	}
	for _, m := range listing.Morphs {
		for _, file := range m.Copies() {
			if m.isReviewed(listing.Policy) || !isNew(file) || file == m.Copy && m.couldStart() && !m.unreviewed {
				continue
			}
			if file.Location == Global {
				err = errors.Join(err, c.choose(m.ID, Everywhere, keepUnstarted))
			}
			if file == m.Copy && m.OnScope == InFile {
				err = errors.Join(err, c.choose(m.ID, Here, switchOff))
			}
		}
	}
	if err == nil {
		_ = os.Remove(since.path) // one that stays keeps too much off, and never too little
	}
	return err
}

// isReviewed is true of a morph that the user has approved as it stands. It stays
// on through a command, or two checkouts would lift its guards.
func (m *Morph) isReviewed(policy Policy) bool {
	return m.Approval.Consent == Approved && !policy.AutoApprove
}
