// Package morphs hosts morphs. Its [Catalog] finds their files and keeps what the
// user has chosen and approved. Its [Runtime] delivers events to their compiled
// organisms and stores each as a run. Neither holds any of a morph's own logic.
package morphs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
)

// Catalog is the morphs of one project. It keeps nothing that is not in a file,
// so any number of goroutines and processes may use the same folders.
type Catalog struct {
	folders  Folders
	now      func() time.Time
	forAgent bool
	wake     chan struct{} // has a token after a change through this catalog

	mu      sync.Mutex
	read    inputs
	listing *Listing
	judged  time.Time // when the listing's conditions were last looked at
	loaded  map[string]*loaded
}

// OpenCatalog returns the catalog of a project's folder, for the current user.
// It reads and creates nothing yet.
func OpenCatalog(project string) (*Catalog, error) {
	project, err := filepath.Abs(project)
	if err == nil {
		project, err = filepath.EvalSymlinks(project)
	}
	if err != nil {
		return nil, err
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("morphs need a config folder for their settings: %w", err)
	}
	home, _ := os.UserHomeDir() // without one, Empryo has no global folder
	return NewCatalog(Folders{Project: project, Config: filepath.Join(config, "morphogen"), Home: home}, time.Now), nil
}

// NewCatalog is [OpenCatalog] with the folders and the clock given.
func NewCatalog(folders Folders, now func() time.Time) *Catalog {
	return &Catalog{folders: folders, now: now, wake: make(chan struct{}, 1)}
}

// ForAgent returns the catalog as an agent may have it. Hidden morphs are not in
// it, and it refuses every change that is the user's to make.
func (c *Catalog) ForAgent() *Catalog {
	return &Catalog{folders: c.folders, now: c.now, wake: c.wake, forAgent: true}
}

// Folders returns where the catalog looks.
func (c *Catalog) Folders() Folders { return c.folders }

func (c *Catalog) touched() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Listing is the catalog at one moment. It is not to be changed.
type Listing struct {
	Morphs  []*Morph `json:"morphs"` // in the order of their ids
	Trusted bool     `json:"trusted"`
	Policy  Policy   `json:"policy"`
	// Replacements names, for a slot such as "composer", the morph that the user has
	// chosen to take its place. That morph is live, and has not changed since.
	Replacements map[string]string `json:"replacements,omitempty"`
}

// ErrNoMorph is the error for an id that no morph has.
var ErrNoMorph = errors.New("there is no such morph")

// Get returns one morph. Its error suggests no hidden one.
func (l *Listing) Get(id string) (*Morph, error) {
	var known []string
	for _, m := range l.Morphs {
		if m.ID == id {
			return m, nil
		}
		if !m.Hidden {
			known = append(known, m.ID)
		}
	}
	return nil, fmt.Errorf("%s: %w; %s", id, ErrNoMorph, cmp.Or(document.Suggest(id, known), `make one with "morphogen morph new"`))
}

// Get returns one morph as it now stands.
func (c *Catalog) Get(id string) (*Morph, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	return listing.Get(id)
}

// IsEmpty reports whether there is no morph. Unlike List, it needs no settings.
func (c *Catalog) IsEmpty() bool {
	copies, err := c.folders.find()
	return err == nil && len(copies) == 0
}

// conditionsLast is how long a morph's conditions are taken to hold, or not to,
// and how long its files are taken at their stamps.
const conditionsLast = time.Second

// List returns the catalog as it now stands: the same Listing for as long as
// nothing changes. A broken morph is no error; it is listed with the reason.
func (c *Catalog) List() (*Listing, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	justJudged := c.listing != nil && now.Sub(c.judged).Abs() < conditionsLast
	if justJudged && c.read.stamps.hold() {
		return c.listing, nil
	}
	read, err := c.folders.read()
	if err != nil {
		return nil, err
	}
	if c.listing != nil && read.equal(c.read) {
		if c.read = read; justJudged {
			return c.listing, nil
		}
		if c.judged = now; !slices.ContainsFunc(c.listing.Morphs, c.surroundings(now).stirs) {
			return c.listing, nil
		}
	}
	listing, err := c.judge(read, c.surroundings(now))
	if err == nil {
		c.read, c.listing, c.judged = read, listing, now
	}
	return listing, err
}

// inputs are the files that a listing is made from. Their bytes are compared,
// since two saves can share a size and a time.
type inputs struct {
	policy, here, everywhere []byte
	morphs                   map[string]source
	stamps                   stamps
	// censuses are not compared: one matters only once a morph's file has changed,
	// and its end changes the settings.
	censuses []*Census
}

type source struct {
	copies []Copy
	text   []byte // of the first
	unread error
}

func (f Folders) read() (in inputs, err error) {
	for _, folder := range f.Searched() {
		in.stamps.take(folder.Path)
	}
	copies, err := f.find()
	if err != nil {
		return in, err
	}
	in.morphs = map[string]source{}
	for id, copies := range copies {
		in.stamps.take(copies[0].Path)
		text, unread := ReadFile(copies[0].Path)
		in.morphs[id] = source{copies, text, unread}
	}
	// In this order, since a census is written before a command's files, and removed after their switches are.
	in.censuses = f.censuses()
	read := func(path string) []byte {
		in.stamps.take(path)
		text, unread := readIfThere(path)
		err = errors.Join(err, unread)
		return text
	}
	in.policy, in.here, in.everywhere = read(f.policyPath()), read(f.settingsPath(Here)), read(f.settingsPath(Everywhere))
	return in, err
}

func (in inputs) equal(other inputs) bool {
	return bytes.Equal(in.policy, other.policy) && bytes.Equal(in.here, other.here) && bytes.Equal(in.everywhere, other.everywhere) &&
		maps.EqualFunc(in.morphs, other.morphs, func(a, b source) bool {
			return slices.Equal(a.copies, b.copies) && bytes.Equal(a.text, b.text) && (a.unread == nil) == (b.unread == nil)
		})
}

// ReadFile returns the text of a morph's file.
func ReadFile(path string) ([]byte, error) {
	// A clone can bring a link to a pipe, which would never be read to its end.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: this is not a file", path)
	}
	return document.ReadFile(path, morph.MaxSize)
}
