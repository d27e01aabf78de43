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
