package morphs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism/document"
)

// This file decides how each morph stands, from its file, the settings and the policy.

// loaded is what is kept of one file from one listing to the next.
type loaded struct {
	path  string
	text  []byte
	file  *morph.File // as it was written
	err   error
	build *build // the last
}

// A build is a file as it runs. It is compiled when that is first needed.
type build struct {
	key     string // all that it depends on beside the text
	file    *morph.File
	program func() (*compile.Program, error)
}

func newBuild(key string, f *morph.File) *build {
	return &build{key, f, sync.OnceValues(func() (*compile.Program, error) { return compile.Compile(f.ID, f) })}
}

// Program returns the compiled morph.
func (m *Morph) Program() (*compile.Program, error) {
	if m.build == nil {
		return nil, m.Unusable()
	}
	return m.build.program()
}

// A judge makes one listing.
type judge struct {
	here, everywhere settings
	policy           Policy
	around           surroundings
	taken            map[string]bool // commands and shortcuts
}

func (c *Catalog) judge(in inputs, around surroundings) (*Listing, error) {
	j := judge{around: around, taken: map[string]bool{}}
	var errs [3]error
	j.policy, errs[0] = parsePolicy(c.folders.policyPath(), in.policy)
	j.here, errs[1] = parseSettings(c.folders.settingsPath(Here), in.here)
	j.everywhere, errs[2] = parseSettings(c.folders.settingsPath(Everywhere), in.everywhere)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	listing := &Listing{Morphs: []*Morph{}, Trusted: j.here.Trusted, Policy: j.policy}
	kept := map[string]*loaded{}
	for _, id := range slices.Sorted(maps.Keys(in.morphs)) {
		from := in.morphs[id]
		kept[id] = c.loaded[id].or(from)
		m := j.admit(id, from.copies, kept[id], in.censuses)
		if m.Hidden && c.forAgent {
			continue
		}
		listing.Morphs = append(listing.Morphs, m)
		for slot, chosen := range j.here.Replacements {
			if m.IsLive() && m.replaces(slot) && chosen == m.asReplacement() {
				listing.Replacements = with(listing.Replacements, slot, id)
			}
		}
	}
	c.loaded = kept
	return listing, nil
}

// or returns l if the file is as it was, and otherwise parses that.
func (l *loaded) or(from source) *loaded {
	path := from.copies[0].Path
	switch {
	case from.unread != nil:
		return &loaded{path: path, err: from.unread}
	case l != nil && l.path == path && l.text != nil && bytes.Equal(l.text, from.text):
		return l
	}
	l = &loaded{path: path, text: from.text}
	l.file, l.err = morph.Parse(path, from.text)
	return l
}

// Examine judges a file that need not be in the catalog, as if it were there with
// no settings. A file that is no morph is an error.
func (c *Catalog) Examine(path string) (*Morph, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	from := source{copies: []Copy{{Path: path}}}
	from.text, from.unread = document.ReadFile(path, morph.MaxSize)
	l := (*loaded)(nil).or(from)
	if l.err != nil {
		return nil, l.err
	}
	j := judge{policy: listing.Policy, around: c.surroundings(c.now()), taken: map[string]bool{}}
	return j.morph(IDOf(path), from.copies, l), nil
}

// admit is morph, but keeps off one that only its file has on, if an agent's
// command may have written that.
func (j *judge) admit(id string, copies []Copy, l *loaded, censuses []*Census) *Morph {
	if !slices.ContainsFunc(censuses, func(s *Census) bool { return s.lacks(copies[0], j.around.folders.Project) }) {
		return j.morph(id, copies, l)
	}
	taken := maps.Clone(j.taken)
	m := j.morph(id, copies, l)
	if m.On && m.OnScope == InFile && m.Status != Broken && !m.isReviewed(j.policy) {
		m.On, m.unreviewed, j.taken = false, true, taken
		m.Status, m.Reason = Off, "it was saved while an agent's command was under way, so it waits for you to switch it on"
	}
	return m
}

func (j *judge) morph(id string, copies []Copy, l *loaded) *Morph {
	here, everywhere := j.here.Morphs[id], j.everywhere.Morphs[id]
	m := &Morph{
		ID: id, Name: id, Copy: copies[0], Shadowed: copies[1:], Text: l.text, Trusted: j.here.Trusted,
		Hidden: here.Hidden, Extensions: here.Extensions, PinnedRows: here.PinnedRows, HiddenRows: here.HiddenRows,
		On: true, OnScope: InFile, Signature: Signature{Verdict: Unsigned}, Approval: Approval{Consent: Unneeded},
	}
	switch {
	case here.On != nil:
		m.On, m.OnScope = *here.On, Here
	case everywhere.On != nil:
		m.On, m.OnScope = *everywhere.On, Everywhere
	case everywhere.Unstarted && m.Location == Global:
		m.On, m.OnScope = false, Everywhere
	case l.err == nil && l.file.Enabled != nil:
		m.On = *l.file.Enabled
	}
	if l.err != nil {
		m.Status, m.Reason = Broken, l.err.Error()
		m.Problems, _ = errors.AsType[document.Problems](l.err)
		return m
	}
	if m.Location != Global {
		everywhere.Vars = nil
	}
	m.Vars = varsOf(l.file, here, everywhere)
	m.Signature = j.policy.judge(l.file)
	m.ViewsBlocked = j.policy.blocksViews(l.file, m.Signature)

	f := m.withVars(l.file)
	if m.ViewsBlocked != "" {
		f = f.WithoutViews()
	}
	m.Status, m.Reason = j.status(m, f)
	m.build = j.build(m, l, *f)
	m.File, m.Name, m.Problems = m.build.file, m.build.file.Name, m.build.file.Dropped
	if m.File.Helper != nil {
		m.Code = j.around.folders.helperSpec(m).Code()
	}
	m.Approval = approvalOf(m.grants(), here.Approved, j.policy.AutoApprove)
	return m
}

func varsOf(f *morph.File, here, everywhere choices) (vars []Var) {
	for _, declared := range f.Vars {
		v := Var{Var: declared}
		if text, set := here.Vars[v.Name]; set {
			v.Value, v.Scope = text, Here
		} else if text, set := everywhere.Vars[v.Name]; set {
			v.Value, v.Scope = text, Everywhere
		} else if v.Default != nil {
			v.Value, v.Scope = *v.Default, InFile
		}
		vars = append(vars, v)
	}
	return vars
}

func (j *judge) status(m *Morph, f *morph.File) (Status, string) {
	if reason := cmp.Or(j.policy.refuses(m.Signature), f.Unmet(morph.App{Version: version(), OS: runtime.GOOS})); reason != "" {
		return Off, reason
	}
	if !m.On {
		return Off, ""
	}
	if reason := j.around.lulls(f.When); reason != "" {
		return Asleep, reason
	}
	return Live, ""
}

// values are those that the user has given its vars.
func (m *Morph) values() map[string]string {
	values := map[string]string{}
	for _, v := range m.Vars {
		if v.Scope == Here || v.Scope == Everywhere {
			values[v.Name] = v.Value
		}
	}
	return values
}

func (m *Morph) withVars(f *morph.File) *morph.File {
	if len(m.Vars) > 0 {
		f, _ = f.WithVars(m.values())
	}
	return f
}

// build takes from a file the commands and shortcuts that earlier morphs have.
func (j *judge) build(m *Morph, l *loaded, f morph.File) *build {
	var lost []string
	isTaken := func(name string) bool {
		if j.taken[name] {
			lost = append(lost, name)
			return true
		}
		j.taken[name] = m.IsLive()
		return false
	}
	f.Commands = slices.DeleteFunc(slices.Clone(f.Commands), func(c morph.Command) bool { return isTaken("the command /" + c.Name) })
	f.Reflexes = slices.DeleteFunc(slices.Clone(f.Reflexes), func(r morph.Reflex) bool { return isTaken("the shortcut " + r.Keys) })
	for _, name := range lost {
		f.Dropped = append(slices.Clip(f.Dropped), document.Problem{File: m.Path, Message: name + " is dropped: an earlier morph has it"})
	}
	if key := fmt.Sprintf("%q %q %q", m.values(), m.ViewsBlocked, lost); l.build == nil || l.build.key != key {
		l.build = newBuild(key, &f)
	}
	return l.build
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
}
