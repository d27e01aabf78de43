package morphs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/manifests/morph"
)

// Consent says whether the user has approved a morph's grants.
type Consent string

// The states of an approval.
const (
	Unneeded Consent = "none"     // the morph asks for nothing
	Held     Consent = "held"     // it was never approved
	Changed  Consent = "changed"  // held again, since it is not what was approved
	Approved Consent = "approved" // as it stands
)

// Approval is what an approval card shows.
type Approval struct {
	Consent     Consent       `json:"consent"`
	Fingerprint string        `json:"fingerprint,omitzero"`
	Grants      []morph.Grant `json:"grants,omitempty"`
	// Changes lead from the grants that were approved, or from none, to these.
	Changes []Change `json:"changes,omitempty"`
}

// Change is one grant that was added, removed or altered.
type Change struct {
	Before *morph.Grant `json:"before,omitzero"` // nil if it was added
	After  *morph.Grant `json:"after,omitzero"`  // nil if it was removed
}

// IsHeld reports whether the morph waits for the user's approval.
func (a Approval) IsHeld() bool { return a.Consent == Held || a.Consent == Changed }

// grants say whose script a helper runs, or a repository could bring a morph with the
// id and the words of an approved global one, and a script of its own.
func (m *Morph) grants() []morph.Grant {
	grants := m.File.Grants()
	for i := range grants {
		if grants[i].Kind == grantHelper && m.Location == Global {
			grants[i].Text += "\nIts script is looked for in your global folder first."
		}
	}
	if m.Code == nil {
		return grants
	}
	room := 256 << 10 // for texts, all of which the settings keep
	for _, file := range m.Code.Shared {
		grant := morph.ScriptGrant(file.Name, file.Text, file.IsScript && room > 0)
		grants, room = append(grants, grant), room-len(grant.Text)
	}
	return grants
}

func approvalOf(grants, approved []morph.Grant, autoApprove bool) Approval {
	if len(grants) == 0 {
		return Approval{Consent: Unneeded}
	}
	a := Approval{Consent: Approved, Fingerprint: morph.Fingerprint(grants), Grants: grants}
	switch {
	case autoApprove || a.Fingerprint == morph.Fingerprint(approved):
	case len(approved) == 0:
		a.Consent, a.Changes = Held, changes(nil, grants)
	default:
		a.Consent, a.Changes = Changed, changes(approved, grants)
	}
	return a
}

// changes pairs a grant that has gone with a new one of the same kind and name.
func changes(before, after []morph.Grant) (all []Change) {
	gone := slices.DeleteFunc(slices.Clone(before), func(g morph.Grant) bool { return slices.Contains(after, g) })
	for _, now := range after {
		if slices.Contains(before, now) {
			continue
		}
		change := Change{After: &now}
		if i := slices.IndexFunc(gone, func(g morph.Grant) bool { return g.Kind == now.Kind && g.Name == now.Name }); i >= 0 {
			change.Before = new(gone[i])
			gone = slices.Delete(gone, i, i+1)
		}
		all = append(all, change)
	}
	for _, then := range gone {
		all = append(all, Change{Before: &then})
	}
	if len(all) == 0 { // only their order has changed
		for i := range min(len(before), len(after)) {
			if before[i] != after[i] {
				all = append(all, Change{&before[i], &after[i]})
			}
		}
	}
	return all
}

// ErrChanged is the error for approving what the file no longer says.
var ErrChanged = errors.New("the morph has changed since it was shown; read it again")

// Approve records the user's consent to a morph's grants, in this project.
// shown is the fingerprint of those that they were shown.
func (c *Catalog) Approve(id, shown string) error {
	m, err := c.working(id)
	if err != nil {
		return err
	}
	if m.Approval.Fingerprint != shown {
		return fmt.Errorf("%s: %w", id, ErrChanged)
	}
	return c.choose(id, Here, func(chosen *choices) { chosen.Approved = m.Approval.Grants })
}

// Revoke withdraws it.
func (c *Catalog) Revoke(id string) error {
	return c.chooseFor(id, Here, func(chosen *choices) { chosen.Approved = nil })
}

// The kinds of grant that the runtime holds back.
const (
	grantCall       = "call"
	grantCredential = "credential"
	grantHelper     = "helper"
	grantIntent     = "intent"
	grantScript     = "script"
	grantTrigger    = "trigger"
	grantView       = "view"
)
