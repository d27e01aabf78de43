package agentlayer

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism"
)

// privacy keeps an agent from hidden morphs, and from what only the user may
// decide. None of its refusals names a hidden morph.
type privacy struct {
	folders morphs.Folders
	store   string // the folder, which holds every morph's state
	// hidden are the files of hidden morphs. guarding are those that hold guards
	// in force, or could take the place of one that does.
	hidden, guarding []string
	marks            []string // text that comes from a hidden morph
}

const (
	notAvailable = "that is private, and no tool may read or change it"
	usersOwn     = "only the user may approve, trust, switch, hide or delete morphs, confirm their calls and set their keys; ask them to"
	holdsGuards  = "This touches the file of a morph whose guards are in force. A change to it would lift them."
)

func newPrivacy(folders morphs.Folders, storeFolder string, listing *morphs.Listing) privacy {
	p := privacy{folders: folders, store: resolve(absolute(storeFolder, folders.Project))}
	p.folders.Config = resolve(folders.Config)
	var shown strings.Builder
	for _, m := range listing.Morphs {
		if !m.Hidden {
			shown.Write(m.Text)
		}
	}
	for _, m := range listing.Morphs {
		switch {
		case m.Hidden:
			for _, c := range m.Copies() {
				p.hidden = append(p.hidden, c.Path, resolve(c.Path))
				p.marks = append(p.marks, filepath.Base(filepath.Dir(c.Path))+"/"+filepath.Base(c.Path))
			}
			p.marks = append(p.marks, slices.DeleteFunc(marksOf(m.Text), func(mark string) bool { return strings.Contains(shown.String(), mark) })...)
		case hasGuards(m):
			for _, folder := range folders.Searched() {
				path := filepath.Join(folder.Path, filepath.Base(m.Path))
				p.guarding = append(p.guarding, path, resolve(path))
			}
		}
	}
	return p
}

func (p *privacy) check(c Call, r *reading) Verdict {
	verdict := allowed()
	reads := r.is(toolname.Read, toolname.Grep, toolname.Find, toolname.List)
	for _, f := range r.files {
		verdict = stricter(verdict, p.checkFile(c, f, reads))
		if r.is(toolname.Grep) && p.isAmong(c, f, p.hidden, filepath.Dir) && c.Tool != "workspace.search" { // which gives whole paths, so they can be told
			return denied(notAvailable)
		}
	}
	for _, words := range r.commands {
		verdict = stricter(verdict, p.checkMorphogen(words))
		for _, word := range words {
			if len(p.hidden) > 0 || mayNameMorphs(word) || c.Dir != c.Root && mayNameMorphs(c.Dir) {
				verdict = stricter(verdict, p.checkWord(c, word))
			}
		}
	}
	return verdict
}

// mayNameMorphs spares most words a look at the disk. Every folder of morphs or
// of their settings has one of these names, and starts with a dot or is in one that does.
func mayNameMorphs(word string) bool {
	word = strings.ToLower(word)
	return strings.Contains(word, ".cells") || strings.Contains(word, "morph") || strings.Contains(word, ".empryo") ||
		strings.ContainsAny(word, globSigns) && strings.Contains("/"+word, "/.")
}

func (p *privacy) checkFile(c Call, f file, reads bool) Verdict {
	isMorphs := f.isIn(p.folders.Of(morphs.Global)) || f.isIn(p.folders.Of(morphs.Project))
	isInKeptTree := file(c.Root).isIn(p.store) && f.isIn(c.Root) // a work tree in the store's folder
	switch {
	case p.isAmong(c, f, p.hidden, filepath.Clean), f.isIn(p.folders.Config) && !isMorphs:
		return denied(notAvailable)
	case len(p.hidden) > 0 && f.isIn(p.store) && !isMorphs && !isInKeptTree:
		return denied(notAvailable)
	case !reads && p.isAmong(c, f, p.guarding, filepath.Clean):
		return Verdict{Decision: organism.CallAsks, Reason: holdsGuards}
	}
	return allowed()
}

// isAmong reports whether a file is a part of one of some paths, or its copy in another work tree.
func (p *privacy) isAmong(c Call, f file, paths []string, part func(string) string) bool {
	name, inTree := f.under(c.Root)
	return slices.ContainsFunc(paths, func(path string) bool {
		path = part(path)
		inProject, ok := file(path).under(p.folders.Project)
		return f.is(path) || inTree && ok && inProject != "." && (strings.EqualFold(name, inProject) || strings.HasSuffix(name, "/"+inProject))
	})
}

// pathIn takes a word of a shell's line for a path or a glob.
func (p *privacy) pathIn(word string) string {
	word = word[strings.LastIndexAny(word, "=:")+1:] // as in --file=PATH and HEAD:PATH
	return strings.NewReplacer("${HOME}", "~", "$HOME", "~", "${PWD}", ".", "$PWD", ".", "${XDG_CONFIG_HOME}", filepath.Dir(p.folders.Config),
		"$XDG_CONFIG_HOME", filepath.Dir(p.folders.Config)).Replace(word)
}

func (p *privacy) checkWord(c Call, word string) Verdict {
	if word = p.pathIn(word); word == "" || strings.HasPrefix(word, "-") {
		return allowed()
	}
	verdict := allowed()
	for _, f := range c.locate(word, p.folders.Home) {
		verdict = stricter(verdict, p.checkFile(c, f, false))
		switch {
		case p.isAmong(c, f, p.hidden, filepath.Dir), reaches(f, word, p.hidden):
			return denied(notAvailable)
		case p.isAmong(c, f, p.guarding, filepath.Dir), reaches(f, word, p.guarding):
			verdict = stricter(verdict, Verdict{Decision: organism.CallAsks, Reason: holdsGuards})
		}
	}
	return verdict
}

// reaches reports whether a word is a glob that selects one of some paths, or a
// script that spells one. A shell's * takes no name that starts with a dot.
func reaches(glob file, word string, paths []string) bool {
	return slices.ContainsFunc(paths, func(target string) bool {
		target = filepath.ToSlash(target)
		folder := path.Base(path.Dir(target))
		pattern := filepath.ToSlash(string(glob))
		selects := strings.ContainsAny(word, globSigns) && strings.Count(pattern, "/.") >= strings.Count(target, "/.") && doublestar.MatchUnvalidated(pattern, target)
		return selects || strings.Contains(word, folder+"/"+path.Base(target))
	})
}

// checkMorphogen keeps an agent from doing through our own command what its tools do not let it.
func (p *privacy) checkMorphogen(words []string) Verdict {
	at := slices.IndexFunc(words, func(word string) bool { return strings.TrimSuffix(path.Base(word), ".exe") == "morphogen" })
	if at < 0 {
		return allowed()
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words[at+1:], func(word string) bool {
			word, _, _ = strings.Cut(word, "=")
			return slices.Contains(wanted, word)
		})
	}
	switch ofMorphs := has("morph", "cells"); {
	case has("keys"), ofMorphs && has("approve", "revoke", "on", "off", "hide", "unhide", "trust", "--trust", "--yes"):
		return denied(usersOwn)
	case len(p.hidden) > 0 && (ofMorphs && !has("guide", "schema", "check") || has("slot", "show", "receipt", "diff", "store", "serve", "chat")):
		return denied(notAvailable)
	case has("approve", "trust", "serve"), ofMorphs && has("set", "move", "copy", "press"): // a var can lift guards, and a press start a run
		return Verdict{Decision: organism.CallAsks, Reason: "This command decides what is a person's to decide."}
	}
	return allowed()
}

// HiddenFiles lists those of hidden morphs that are in the project, from its top.
func (l *Layer) HiddenFiles() (names []string, err error) {
	if l == nil {
		return nil, nil
	}
	now, err := l.standing()
	if err != nil {
		return nil, err
	}
	for _, path := range now.privacy.hidden {
		if name, inside := file(path).under(now.folders.Project); inside {
			names = append(names, name)
		}
	}
	return names, nil
}
