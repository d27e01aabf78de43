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
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// guards are those of one morph. They are compiled by themselves, and only for
// the tools that are called, so a hook waits for no more than it needs.
type guards struct {
	*morphs.Morph
	byTool sync.Map
}

// A guardSet is those of a morph's guards that may concern one tool.
type guardSet struct {
	morph    *morphs.Morph
	indices  []int // in the morph's file
	organism *organism.Organism
	unloaded error

	places      []string // the files and folders that their globs start with
	tracksTaint bool
}

const globSigns = "*?[{"

// forTool takes all of a tool's names, its own first.
func (g *guards) forTool(names []string) *guardSet {
	set, known := g.byTool.Load(names[0])
	if !known {
		set, _ = g.byTool.LoadOrStore(names[0], newGuardSet(g.Morph, names))
	}
	return set.(*guardSet) //nolint:forcetypeassert // the map holds nothing else
}

func newGuardSet(m *morphs.Morph, names []string) *guardSet {
	set, part := &guardSet{morph: m}, &morph.File{ID: m.ID, Name: m.Name}
	for i, guard := range m.File.Guards {
		if !strings.ContainsAny(guard.Tool, globSigns) && !slices.Contains(names, strings.ToLower(guard.Tool)) {
			continue
		}
		set.indices, part.Guards = append(set.indices, i), append(part.Guards, guard)
		set.tracksTaint = set.tracksTaint || guard.Taint != ""
		if place := placeIn(guard.Match); place != "" && !slices.Contains(set.places, place) {
			set.places = append(set.places, place)
		}
	}
	set.organism, set.unloaded = compile.Guards(part)
	return set
}

// judge runs the guards' cells. One that fails denies.
func (set *guardSet) judge(subject compile.Subject) Verdict {
	m := set.morph
	machine, err := (*scheduler.Machine)(nil), set.unloaded
	if err == nil {
		machine, err = scheduler.New(set.organism, subject.Args(), scheduler.Options{})
	}
	if err != nil {
		return denied(fmt.Sprintf("%s: its guards cannot be evaluated: %v", m.Name, err))
	}
	verdict, outputs := allowed(), machine.Outputs()
	for cell, i := range set.indices {
		guard := &m.File.Guards[i]
		matches, evaluated := outputs.Get(compile.GuardCell(cell)).Bool()
		if evaluated && !matches {
			continue
		}
		own := Verdict{guard.Decision, m.Name + ": " + cmp.Or(guard.Reason, "a guard matches this call"), m.ID + "/" + compile.GuardCell(i)}
		if !evaluated {
			own.Decision, own.Reason = organism.CallDenied, fmt.Sprintf("%s: guards[%d] cannot be evaluated for this call", m.Name, i)
		}
		verdict = stricter(verdict, own)
	}
	return verdict
}

// throughLinks spells files by way of some places of the work tree, where those are links.
func (c Call) throughLinks(places []string, files []file) (paths []string) {
	if len(files) == 0 {
		return nil
	}
	for _, place := range places {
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
	if strings.ContainsAny(glob, globSigns) {
		glob, _ = doublestar.SplitPattern(glob)
	}
	if glob == "." || strings.HasPrefix(glob, "~") || !filepath.IsLocal(glob) {
		return ""
	}
	return path.Clean(glob)
}
