package agentlayer

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism"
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
	if id, named := c.Inputs.Get("morph").Text(); named && r.is(morphTools...) {
		if m, err := s.listing.Get(strings.TrimSuffix(id, ".json")); err == nil && !m.Hidden {
			r.files = append(r.files, file(m.Path))
		}
	}
	verdict := stricter(s.privacy.check(c, r), s.checkChange(c, r))
	if verdict.Decision == organism.CallDenied {
		return verdict
	}
	var subject *compile.Subject
	for _, g := range s.guarding {
		set := g.forTool(r.tools)
		if len(set.indices) == 0 {
			continue
		}
		if subject == nil {
			subject = s.subjectOf(c, r)
		}
		if set.tracksTaint && subject.Hosts == nil {
			var err error
			if subject.Hosts, err = s.taints.carriedBy(c.Inputs); err != nil {
				return denied("the guards cannot tell where the call's data is from: " + err.Error())
			}
		}
		subject.Paths = append(subject.Paths, c.throughLinks(set.places, r.files)...)
		verdict = stricter(verdict, set.judge(*subject))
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

func (s *standing) subjectOf(c Call, r *reading) *compile.Subject {
	subject := &compile.Subject{Tools: r.tools, Texts: r.texts}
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
	return subject
}
