package morphs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/feed/helper"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
)

// Status says whether a morph is at work.
type Status string

// The statuses of a morph.
const (
	Live   Status = "live"
	Off    Status = "off"    // by its switch, by the policy, or for what it requires
	Asleep Status = "asleep" // on, but its conditions do not hold
	Broken Status = "broken" // its file is no morph
)

// Morph is one morph with the user's settings, at one moment. It is not to be changed.
type Morph struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Copy     `json:",inline"`
	Shadowed []Copy `json:"shadowed,omitempty"` // other files of this id, which it hides
	Text     []byte `json:"-"`
	// File has its vars filled in, and lacks what the policy blocks or an earlier
	// morph has taken. It is nil if the morph is broken.
	File *morph.File `json:"-"`
	// Problems are what was dropped, or why the morph is broken.
	Problems document.Problems `json:"problems,omitempty"`

	Status Status `json:"status"`
	Reason string `json:"reason,omitzero"` // why it is not live, unless that is its switch
	// On is the switch, and OnScope is where it was set.
	On      bool  `json:"on"`
	OnScope Scope `json:"onScope"`
	Vars    []Var `json:"vars,omitempty"`

	Signature Signature `json:"signature"`
	// ViewsBlocked says why the policy has dropped the morph's views, if it has.
	ViewsBlocked string   `json:"viewsBlocked,omitzero"`
	Trusted      bool     `json:"trusted"` // the project is
	Approval     Approval `json:"approval"`
	Hidden       bool     `json:"hidden"` // from agents

	Extensions []string `json:"extensions,omitempty"` // the ids of those that are on
	PinnedRows []string `json:"pinnedRows,omitempty"`
	HiddenRows []string `json:"hiddenRows,omitempty"`

	// Code is that of its helper, if it has one.
	Code *helper.Code `json:"-"`

	build      *build
	unreviewed bool // off only because an agent's command is under way
}

// Var is a setting of a morph, with its value.
type Var struct {
	morph.Var `json:",inline"`
	Value     string `json:"value"`
	Scope     Scope  `json:"scope,omitzero"` // "" if it has no value, so that the pulses wait
}

// IsLive reports whether the morph is on screen and hears events.
func (m *Morph) IsLive() bool { return m.Status == Live }

// MayUseNetwork reports whether its pulses may be fetched.
func (m *Morph) MayUseNetwork() bool { return m.IsLive() && m.Trusted }

// mayUseLayer reports whether its agent layer is approved. A change to a helper's
// script leaves it so, since that would otherwise lift the guards.
func (m *Morph) mayUseLayer() bool {
	return m.MayUseNetwork() && !slices.ContainsFunc(m.Approval.Changes, func(c Change) bool { return cmp.Or(c.After, c.Before).Kind != grantScript })
}

// Governs reports whether its agent layer is in force.
func (m *Morph) Governs() bool { return m.mayUseLayer() && !m.Hidden }

// Switch describes the switch, as "off here" or "on everywhere".
func (m *Morph) Switch() string {
	if m.OnScope == InFile {
		return onOrOff(m.On)
	}
	return onOrOff(m.On) + " " + string(m.OnScope)
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// Copies lists all files of its id, the one that wins first.
func (m *Morph) Copies() []Copy { return append([]Copy{m.Copy}, m.Shadowed...) }

// Unusable says why a morph that is not live cannot be used.
func (m *Morph) Unusable() error {
	switch {
	case m.Status == Broken:
		return fmt.Errorf("the morph %s is broken: %s", m.ID, m.Reason)
	case m.Reason != "":
		return fmt.Errorf("the morph %s is %s: %s", m.ID, m.Status, m.Reason)
	}
	return fmt.Errorf(`the morph %s is off; "morphogen morph on %[1]s" turns it on`, m.ID)
}

// Notes returns a few words on each thing about the morph that a list should show.
func (m *Morph) Notes() (notes []string) {
	note := func(holds bool, text string) {
		if holds {
			notes = append(notes, text)
		}
	}
	reason, _, _ := strings.Cut(m.Reason, "\n")
	note(reason != "", reason)
	note(m.Hidden, "hidden from agents")
	note(m.Status != Broken && len(m.Problems) > 0, view.Count(len(m.Problems), "problem"))
	note(m.ViewsBlocked != "", m.ViewsBlocked)
	for _, v := range m.Vars {
		note(v.Scope == "", "needs "+v.Name)
	}
	note(m.Signature.Verdict != Unsigned, m.Signature.String())
	for _, file := range m.Shadowed {
		note(true, "hides the "+string(file.Location)+" copy")
	}
	if m.File != nil && m.File.Pigment != nil && m.File.Pigment.Decorate != nil {
		for part, style := range morph.Encode(*m.File.Pigment.Decorate).Members() {
			if name := style.TextOrEmpty(); strings.Contains(name, "{{") {
				note(true, "decorates "+part)
			} else {
				note(name != "", "decorates "+part+":"+name)
			}
		}
	}
	return notes
}

// Standing says in a line how the morph stands.
func (m *Morph) Standing() string {
	facts := []string{string(m.Status), string(m.Location)}
	if m.OnScope != InFile {
		facts = append(facts, m.Switch())
	}
	switch m.Approval.Consent {
	case Held:
		facts = append(facts, "held until approved")
	case Changed:
		facts = append(facts, "held again, since it has changed")
	case Approved:
		facts = append(facts, "approved")
	}
	return m.ID + ": " + view.Joined(append(facts, m.Notes()...)...)
}
