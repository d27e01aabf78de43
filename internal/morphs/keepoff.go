package morphs

import (
	"errors"
	"slices"
)

// KeepOff is for a morph whose file in a location an agent is about to write. If
// it is new, or only its file keeps it from running, it is off until the user says otherwise.
func (c *Catalog) KeepOff(id string, l Location) error {
	m, err := c.Get(id)
	isNew := errors.Is(err, ErrNoMorph)
	if err != nil && !isNew {
		return err
	}
	couldStart := isNew || m.couldStart()
	if l == Global && (couldStart || !slices.ContainsFunc(m.Copies(), func(file Copy) bool { return file.Location == Global })) {
		if err := c.choose(id, Everywhere, unstart); err != nil {
			return err
		}
	}
	if !couldStart {
		return nil
	}
	return c.choose(id, Here, switchOff)
}

// unstart keeps a global morph off in each project that has no switch for it.
func unstart(everywhere *choices) {
	if everywhere.Unstarted = true; everywhere.On != nil && *everywhere.On {
		everywhere.On = nil
	}
}

func switchOff(chosen *choices) { chosen.On = new(false) }

// couldStart reports whether only its file keeps the morph from running.
func (m *Morph) couldStart() bool { return m.OnScope == InFile && (!m.On || m.Status == Broken) }

// A Census lists the files of morphs at one moment, less those that an edit could start.
type Census []string

// Census is to be taken before an agent's command, which may write any file.
func (l *Listing) Census() (paths Census) {
	for _, m := range l.Morphs {
		for _, file := range m.Copies() {
			if file != m.Copy || !m.couldStart() {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// KeepNewOff switches off the morphs that have come on since a census. It spares
// one that the user has approved, or two checkouts would lift its guards.
func (c *Catalog) KeepNewOff(since Census) error {
	if c.IsEmpty() {
		return nil
	}
	listing, err := c.List()
	if err != nil {
		return err
	}
	for _, m := range listing.Morphs {
		if m.Approval.Consent == Approved && !listing.Policy.AutoApprove {
			continue
		}
		for _, file := range m.Copies() {
			if slices.Contains(since, file.Path) || file == m.Copy && m.couldStart() {
				continue
			}
			if file.Location == Global {
				err = errors.Join(err, c.choose(m.ID, Everywhere, unstart))
			}
			if file == m.Copy && m.OnScope == InFile {
				err = errors.Join(err, c.choose(m.ID, Here, switchOff))
			}
		}
	}
	return err
}
