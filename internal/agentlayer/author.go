package agentlayer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism"
)

// This file asks before an agent changes a morph that is at work, since what is saved takes effect at once.

const (
	changesMorph  = "This changes a morph that is on, so it takes effect at once, and can reach the network."
	changesHelper = "This changes the script of a morph's helper, which then runs as you."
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
	// The user watches the Cellwright revise a morph, and approves whatever that adds.
	isWatched := r.is(morphTools...) && !s.listing.Policy.AutoApprove
	for _, f := range r.files {
		id, _, _ := s.privacy.morphAt(c, f)
		isAlso := f.sameAs()
		for _, m := range s.listing.Morphs {
			switch isIts := strings.EqualFold(id, m.ID); {
			case isIts && m.Hidden: // a copy that took its place would have its state
				return denied(notAvailable)
			case !m.Trusted || !m.On || m.File == nil:
			case !isWatched && (isIts || isAlso(m.Path)):
				verdict = Verdict{Decision: organism.CallAsks, Reason: changesMorph}
			case slices.ContainsFunc(s.scriptsOf(m), f.is):
				verdict = Verdict{Decision: organism.CallAsks, Reason: changesHelper}
			}
		}
	}
	return verdict
}

// morphTools are the Cellwright's, which name a morph by its id.
var morphTools = []string{"write_morph", "edit_morph", "undo_edit"}

// scriptsOf returns where a morph's helper may have its script.
func (s *standing) scriptsOf(m *morphs.Morph) (paths []string) {
	if m.File.Helper == nil {
		return nil
	}
	script := expand(m.File.Helper.Argv()[1], s.folders.Home)
	for _, folder := range []string{s.folders.Project, filepath.Dir(m.Path)} {
		paths = append(paths, resolve(absolute(script, folder)))
	}
	return paths
}
