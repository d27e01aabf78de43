package agentlayer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file asks before an agent changes a morph that is at work, since what is saved takes effect at once.

const (
	changesMorph  = "This changes a morph that is on, so it takes effect at once, and can reach the network."
	widensMorph   = "This changes a morph that is on, so that it at once reaches "
	changesHelper = "This changes the code of a morph's helper, which then runs as you."
)

// morphAt returns the id and the location of the morph that a file would hold.
func (p *privacy) morphAt(c Call, f file) (id string, l morphs.Location, ok bool) {
	folder, name := filepath.Split(string(f))
	if !morphs.IsMorphName(name) {
		return "", "", false
	}
	for _, searched := range p.folders.Searched() {
		if p.isAmong(c, file(filepath.Clean(folder)), []string{searched.Path, resolve(searched.Path)}, filepath.Clean) {
			return morphs.IDOf(name), searched.Location, true
		}
	}
	return "", "", false
}

// checkChange asks before an edit that would be at work as soon as it is saved.
func (s *standing) checkChange(c Call, r *reading) Verdict {
	verdict := allowed()
	if !r.is(toolname.Edit) {
		return verdict
	}
	// The user watches the Cellwright revise a morph, and is asked only about what no approval would cover.
	isWatched := r.is(writeMorph, editMorph) && !s.listing.Policy.AutoApprove
	for _, f := range r.files {
		id, _, _ := s.privacy.morphAt(c, f)
		isAlso := f.sameAs()
		for _, m := range s.listing.Morphs {
			switch isIts := strings.EqualFold(id, m.ID); {
			case isIts && m.Hidden: // a copy that took its place would have its state
				return denied(notAvailable)
			case !m.Trusted || !m.On || m.Status == morphs.Broken && m.OnScope == morphs.InFile: // which keepOff sees to
			case isWatched && isIts:
				if places := m.WouldReach(revised(m.Text, c.Inputs)); len(places) > 0 {
					verdict = Verdict{Decision: organism.CallAsks, Reason: widensMorph + strings.Join(places, "; ")}
				}
			case isIts || isAlso(m.Path):
				verdict = Verdict{Decision: organism.CallAsks, Reason: changesMorph}
			case slices.ContainsFunc(s.scriptsOf(m), f.is), m.Code != nil && m.Code.Includes(string(f)):
				verdict = Verdict{Decision: organism.CallAsks, Reason: changesHelper}
			}
		}
	}
	return verdict
}

const writeMorph, editMorph = "write_morph", "edit_morph"

// morphTools are the Cellwright's, which name a morph by its id.
var morphTools = []string{writeMorph, editMorph, "undo_edit"}

// revised returns what writeMorph or editMorph would make of a morph's text.
func revised(text []byte, inputs value.Value) []byte {
	if whole, isWhole := inputs.Get("text").Text(); isWhole {
		return []byte(whole)
	}
	withLF := strings.NewReplacer("\r\n", "\n").Replace
	return []byte(strings.Replace(withLF(string(text)), withLF(inputs.Get("old").TextOrEmpty()), inputs.Get("new").TextOrEmpty(), 1))
}

// scriptsOf returns where a morph's helper may have its script.
func (s *standing) scriptsOf(m *morphs.Morph) (paths []string) {
	if m.File == nil || m.File.Helper == nil {
		return nil
	}
	script := expand(m.File.Helper.Argv()[1], s.folders.Home)
	for _, folder := range []string{s.folders.Project, filepath.Dir(m.Path)} {
		paths = append(paths, resolve(absolute(script, folder)))
	}
	return paths
}
