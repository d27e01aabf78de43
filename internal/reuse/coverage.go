package reuse

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Gaps are the parts of a manifest that no receipt reaches.
type Gaps struct {
	Manifest string   `json:"manifest"`
	Cells    []string `json:"cells"` // that never started
	Edges    []string `json:"edges"` // whose guard never let a value through
}

// Gaps lists those of each manifest that has been replayed, and has any.
func (s *Suite) Gaps() []Gaps {
	var all []Gaps
	for _, file := range slices.Sorted(maps.Keys(s.coverage)) {
		c, gaps := s.coverage[file], Gaps{Manifest: file}
		if c.collect(&gaps, "", c.root); len(gaps.Cells)+len(gaps.Edges) > 0 {
			all = append(all, gaps)
		}
	}
	return all
}

func (s *Suite) cover(file string, o *organism.Organism) *coverage {
	if s.coverage == nil {
		s.coverage = map[string]*coverage{}
	}
	if s.coverage[file] == nil {
		s.coverage[file] = &coverage{o, map[string]bool{}, map[edgeAt]bool{}}
	}
	return s.coverage[file]
}

// A coverage knows cells by their paths without items and rounds.
type coverage struct {
	root      *organism.Organism
	started   map[string]bool
	delivered map[edgeAt]bool
}

type edgeAt struct {
	path  string
	index int
}

var itemOrRound = regexp.MustCompile(`/[ir]\d+/`)

func (c *coverage) observe(e scheduler.Event) {
	path := itemOrRound.ReplaceAllString(e.Path, "/")
	c.started[path] = c.started[path] || e.Status != receipt.StatusSkipped
	for i, delivered := range e.Delivered {
		if delivered {
			c.delivered[edgeAt{path, i}] = true
		}
	}
}

func (c *coverage) collect(gaps *Gaps, prefix string, o *organism.Organism) {
	for i := range o.Cells {
		cell := &o.Cells[i]
		path := prefix + cell.ID
		for index, edge := range cell.Edges {
			if edge.Guard != nil && !c.delivered[edgeAt{path, index}] {
				gaps.Edges = append(gaps.Edges, fmt.Sprintf("%s%s -> %s.%s (%s)", prefix, o.EndName(edge.From), path, cell.Inputs[edge.Port].Name, edge.Guard))
			}
		}
		if !c.started[path] {
			gaps.Cells = append(gaps.Cells, path)
		} else if cell.Child != nil {
			c.collect(gaps, path+"/", cell.Child.Organism)
		}
	}
}
