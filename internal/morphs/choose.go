package morphs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// ErrUsersOwn is the error for an agent that makes a choice which is the user's.
var ErrUsersOwn = errors.New("only the user may do this, and not an agent")

// usersOwn returns the morph for a change that no agent may make.
func (c *Catalog) usersOwn(id string) (*Morph, error) {
	if c.forAgent {
		return nil, ErrUsersOwn
	}
	return c.Get(id)
}

// working is usersOwn for a change that needs the morph's file to be whole.
func (c *Catalog) working(id string) (*Morph, error) {
	m, err := c.usersOwn(id)
	if err == nil && m.Status == Broken {
		return nil, m.Unusable()
	}
	return m, err
}

func (c *Catalog) chooseFor(id string, scope Scope, edit func(*choices)) error {
	if _, err := c.usersOwn(id); err != nil {
		return err
	}
	return c.choose(id, scope, edit)
}

// Trust says whether the project's morphs may use the network, and what the user
// approves of them.
func (c *Catalog) Trust(trusted bool) error {
	if c.forAgent {
		return ErrUsersOwn
	}
	return c.change(Here, func(s *settings) { s.Trusted = trusted })
}

// SetSwitch turns a morph on or off. Everywhere includes here.
func (c *Catalog) SetSwitch(id string, scope Scope, on bool) error {
	err := c.chooseFor(id, scope, func(chosen *choices) { chosen.On = &on })
	if err == nil && scope == Everywhere {
		err = c.ClearSwitch(id, Here)
	}
	return err
}

// ClearSwitch removes the switch of one scope, so that a wider one applies.
func (c *Catalog) ClearSwitch(id string, scope Scope) error {
	return c.chooseFor(id, scope, func(chosen *choices) { chosen.On, chosen.Unstarted = nil, false })
}

// SetVar gives a var a value. Everywhere includes here, and is for global morphs
// alone: any repository could ask for the values of an id.
func (c *Catalog) SetVar(id string, scope Scope, name, text string) error {
	m, err := c.working(id)
	if err != nil {
		return err
	}
	if err := m.CheckVar(name); err != nil {
		return err
	}
	if scope == Everywhere && m.Location != Global {
		return fmt.Errorf("%s belongs to this project, so its vars can be set only here", id)
	}
	if err := value.Text(text).Check(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	err = c.choose(id, scope, func(chosen *choices) { chosen.Vars = with(chosen.Vars, name, text) })
	if err == nil && scope == Everywhere {
		err = c.ClearVar(id, Here, name)
	}
	return err
}

// CheckVar refuses a name that is none of the morph's vars.
func (m *Morph) CheckVar(name string) error {
	var names []string
	for _, v := range m.Vars {
		names = append(names, v.Name)
	}
	if slices.Contains(names, name) {
		return nil
	}
	return fmt.Errorf("%s has no var %q; %s", m.ID, name, cmp.Or(document.Suggest(name, names), fmt.Sprintf(`"morphogen morph debug %s" lists any that it has`, m.ID)))
}

// ClearVar removes the value of one scope, so that a wider one applies.
func (c *Catalog) ClearVar(id string, scope Scope, name string) error {
	return c.chooseFor(id, scope, func(chosen *choices) { delete(chosen.Vars, name) })
}

// SetHidden hides a morph from agents in this project, or shows it again.
func (c *Catalog) SetHidden(id string, hidden bool) error {
	return c.chooseFor(id, Here, func(chosen *choices) { chosen.Hidden = hidden })
}

// SetExtension turns one of a morph's extensions on or off.
func (c *Catalog) SetExtension(id, extension string, on bool) error {
	m, err := c.working(id)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(m.File.Extensions, func(e morph.Extension) bool { return e.ID == extension }) {
		return fmt.Errorf("%s has no extension %q", id, extension)
	}
	return c.choose(id, Here, func(chosen *choices) { chosen.Extensions = marked(chosen.Extensions, extension, on) })
}

// SetReplacement lets a morph take the place of a slot of the app, until its file
// changes. The id "" restores the app's own.
func (c *Catalog) SetReplacement(slot, id string) error {
	if id == "" && !c.forAgent {
		return c.change(Here, func(s *settings) { delete(s.Replacements, slot) })
	}
	m, err := c.working(id)
	if err != nil {
		return err
	}
	if !m.replaces(slot) {
		return fmt.Errorf("%s does not replace the %s", id, slot)
	}
	return c.change(Here, func(s *settings) { s.Replacements = with(s.Replacements, slot, m.asReplacement()) })
}

// A replacement is a morph as it was when the user chose it for a slot.
type replacement struct {
	Morph string `json:"morph"`
	File  string `json:"file"` // its digest
}

func (m *Morph) asReplacement() replacement { return replacement{m.ID, value.Sum(m.Text).String()} }

func (m *Morph) replaces(slot string) bool {
	return m.File != nil && m.File.Surface != nil && m.File.Surface.Slot == slot
}

// PinRow keeps a row at the top of its list, or lets it go.
func (c *Catalog) PinRow(id, row string, pinned bool) error {
	return c.chooseFor(id, Here, func(chosen *choices) { chosen.PinnedRows = marked(chosen.PinnedRows, row, pinned) })
}

// hideRow takes a row off the screen, or brings it back.
func (c *Catalog) hideRow(id, row string, hidden bool) error {
	return c.chooseFor(id, Here, func(chosen *choices) { chosen.HiddenRows = marked(chosen.HiddenRows, row, hidden) })
}

// ShowRows brings back all of a morph's hidden rows.
func (c *Catalog) ShowRows(id string) error {
	return c.chooseFor(id, Here, func(chosen *choices) { chosen.HiddenRows = nil })
}

// maxMarks bounds the marks of rows that a feed has long since dropped.
const maxMarks = 1000

func marked(names []string, name string, mark bool) []string {
	if names = slices.DeleteFunc(names, func(other string) bool { return other == name }); mark {
		names = append(names, name)
	}
	return names[max(0, len(names)-maxMarks):]
}
