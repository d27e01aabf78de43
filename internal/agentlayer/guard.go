package agentlayer

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A Verdict is what the layer decides about a call.
type Verdict struct {
	Decision string `json:"decision"` // one of organism.CallAllowed, CallAsks and CallDenied
	Reason   string `json:"reason,omitzero"`
	By       string `json:"by,omitzero"` // the morph and the guard, as in sprint/guard-0
}

func allowed() Verdict { return Verdict{Decision: organism.CallAllowed} }

func denied(reason string) Verdict { return Verdict{Decision: organism.CallDenied, Reason: reason} }

func unreadable(err error) Verdict { return denied("the guards cannot be read: " + err.Error()) }

// stricter returns the verdict that lets less happen, or else the first.
func stricter(a, b Verdict) Verdict {
	order := []string{organism.CallAllowed, organism.CallAsks, organism.CallDenied}
	if slices.Index(order, b.Decision) > slices.Index(order, a.Decision) {
		return b
	}
	return a
}

// Check decides about a call by the morphs as they now stand. Whatever keeps it
// from deciding denies.
func (l *Layer) Check(c Call) Verdict {
	now, err := l.standing()
	if err != nil {
		return unreadable(err)
	}
	return now.check(c)
}

func (s *standing) check(c Call) Verdict {
	c = s.place(c)
	r := c.read(s.folders.Home)
	if id, named := c.Inputs.Get("morph").Text(); named && r.is("write_morph", "edit_morph", "undo_edit") {
		if m, err := s.listing.Get(strings.TrimSuffix(id, ".json")); err == nil && !m.Hidden {
			r.files = append(r.files, file(m.Path))
		}
	}
	verdict := s.privacy.check(c, r)
	if verdict.Decision == organism.CallDenied || len(s.guarding) == 0 {
		return verdict
	}
	subject := s.subjectOf(c, r)
	if s.tracksTaint {
		var err error
		if subject.Hosts, err = s.taints.carriedBy(c.Inputs); err != nil {
			return denied("the guards cannot tell where the call's data is from: " + err.Error())
		}
	}
	for _, m := range s.guarding {
		verdict = stricter(verdict, m.judge(subject))
	}
	return verdict
}

// place fills in where a call is made.
func (s *standing) place(c Call) Call {
	if c.Root = absolute(c.Root, s.folders.Project); c.Root != s.folders.Project {
		c.Root = resolve(c.Root)
	}
	c.Dir = absolute(c.Dir, c.Root)
	return c
}

// guards are those of one morph. They are compiled by themselves, so that a
// hook does not wait for the rest, and no fault in the rest can lift them.
type guards struct {
	*morphs.Morph
	compiled func() (*organism.Organism, error)
}

func guardsOf(m *morphs.Morph) guards {
	return guards{m, sync.OnceValues(func() (*organism.Organism, error) { return compile.Guards(m.File) })}
}

func (m guards) judge(subject compile.Subject) Verdict {
	o, err := m.compiled()
	if err != nil {
		return denied(fmt.Sprintf("%s: its guards cannot be evaluated: %v", m.Name, err))
	}
	machine, err := scheduler.New(o, subject.Args(), scheduler.Options{})
	if err != nil {
		return denied(fmt.Sprintf("%s: its guards cannot be evaluated: %v", m.Name, err))
	}
	verdict, outputs := allowed(), machine.Outputs()
	for i, guard := range m.File.Guards {
		cell := compile.GuardCell(i)
		switch matches, evaluated := outputs.Get(cell).Bool(); {
		case !evaluated:
			verdict = stricter(verdict, Verdict{organism.CallDenied, fmt.Sprintf("%s: guards[%d] cannot be evaluated for this call", m.Name, i), m.ID + "/" + cell})
		case matches:
			verdict = stricter(verdict, Verdict{guard.Decision, m.Name + ": " + cmp.Or(guard.Reason, "a guard matches this call"), m.ID + "/" + cell})
		}
	}
	return verdict
}

func (s *standing) subjectOf(c Call, r *reading) compile.Subject {
	subject := compile.Subject{Tools: r.tools, Texts: r.texts}
	for _, f := range r.files {
		rooted := filepath.ToSlash(string(f))
		subject.Rooted = append(subject.Rooted, rooted)
		if fromHome, ok := f.under(s.folders.Home); ok {
			subject.Rooted = append(subject.Rooted, "~/"+fromHome)
		}
		name, inside := f.under(c.Root)
		if !inside {
			name = rooted
		}
		subject.Paths = append(subject.Paths, name)
		if lower := strings.ToLower(name); lower != name {
			subject.Paths = append(subject.Paths, lower)
		}
		if inside { // a glob may start at the top of the project with a slash, as in .gitignore
			subject.Rooted = append(subject.Rooted, "/"+name, path.Join(filepath.ToSlash(s.folders.Project), name))
		}
		if inProject, ok := f.under(s.folders.Project); ok && inProject != name {
			subject.Paths = append(subject.Paths, inProject)
		}
		if _, inWorktree, ok := strings.Cut(name, ".claude/worktrees/"); ok { // Claude Code's copies of the project
			_, inWorktree, _ = strings.Cut(inWorktree, "/")
			subject.Paths = append(subject.Paths, inWorktree)
		}
	}
	if len(r.files) > 0 {
		subject.Paths = append(subject.Paths, s.throughGuardedLinks(c, r.files)...)
	}
	return subject
}

// throughGuardedLinks spells files by way of the places that guards name, where those are links.
func (s *standing) throughGuardedLinks(c Call, files []file) (paths []string) {
	for _, place := range s.guardedPlaces {
		named := filepath.Join(c.Root, place)
		if target := c.follow(named); target != named {
			for _, f := range files {
				if rest, inside := f.under(target); inside {
					paths = append(paths, path.Join(place, rest))
				}
			}
		}
	}
	return paths
}

// placeIn returns the file or folder of the project that a glob starts with, or "".
func placeIn(glob string) string {
	if strings.ContainsAny(glob, "*?[{") {
		glob, _ = doublestar.SplitPattern(glob)
	}
	if glob == "." || !filepath.IsLocal(glob) {
		return ""
	}
	return path.Clean(glob)
}
