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
	// OnEverywhere are the ids with that switch, which was not meant for a new file.
	OnEverywhere []string `json:"onEverywhere"`
	Agent        string   `json:"agent"`
	// Until is for a command whose end nobody reports. What is saved later is not put down to it.
	Until time.Time `json:"until"`

	path string
}

// A Command is one that an agent is about to run.
type Command struct {
	Name  string // which no other has while it runs
	Agent string // whose turn it is a part of, if that turn's end is reported
	Limit time.Duration
}

// censusKept leaves time for a command that waited long for the user's consent.
const censusKept = 24 * time.Hour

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

// BeginCommand takes the census for a command.
func (c *Catalog) BeginCommand(command Command) (*Census, error) {
	_ = c.abandon(func(s *Census) bool { return time.Since(s.Until) > censusKept }) // or else it stays in force
	census := &Census{Project: c.folders.Project, Agent: command.Agent, Until: time.Now().Add(command.Limit + time.Minute), path: c.folders.censusPath(command.Name)}
	everywhere, _ := readIfThere(c.folders.settingsPath(Everywhere)) // List tells of a fault
	chosen, _ := parseSettings("", everywhere)
	for id, choices := range chosen.Morphs {
		if choices.On != nil && *choices.On {
			census.OnEverywhere = append(census.OnEverywhere, id)
		}
	}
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
func (c *Catalog) EndCommand(since *Census) error {
	return c.end(since, func(file Copy) bool { return !slices.Contains(since.Paths, file.Path) })
}

// EndTurn ends those of an agent's commands whose end was not reported, such as one that the user declined.
func (c *Catalog) EndTurn(agent string) error {
	return c.abandon(func(s *Census) bool { return agent != "" && s.Agent == agent })
}

func (c *Catalog) abandon(isOver func(*Census) bool) (err error) {
	for _, census := range c.folders.censuses() {
		if isOver(census) {
			folders := c.folders
			folders.Project = census.Project
			err = errors.Join(err, NewCatalog(folders, c.now).end(census, func(file Copy) bool { return census.lacks(file, census.Project) }))
		}
	}
	return err
}

func (c *Catalog) end(since *Census, isNew func(Copy) bool) error {
	listing, err := c.List()
	if c.IsEmpty() {
		listing, err = new(Listing), nil
	} else if err != nil {
		return err
	}
	for _, m := range listing.Morphs {
		for _, file := range m.Copies() {
			if m.isReviewed(listing.Policy) || !isNew(file) || file == m.Copy && m.couldStart() && !m.unreviewed {
				continue
			}
			if file.Location == Global && slices.Contains(since.OnEverywhere, m.ID) {
				err = errors.Join(err, c.choose(m.ID, Everywhere, unstart))
			} else if file.Location == Global { // which the user may have switched on meanwhile
				err = errors.Join(err, c.choose(m.ID, Everywhere, func(everywhere *choices) { everywhere.Unstarted = true }))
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
