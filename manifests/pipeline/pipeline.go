// Package pipeline holds the coding pipeline, which is a tree of manifests, and
// the names and types by which a host reads its runs.
package pipeline

import (
	"embed"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
)

//go:embed organisms
var embedded embed.FS

// RootFile is the manifest that embeds the others.
const RootFile = "pipeline.morphogen.yaml"

// Files returns the manifests, in one flat folder.
func Files() fs.FS {
	files, _ := fs.Sub(embedded, "organisms") // only a malformed name fails
	return files
}

// Load compiles the pipeline. The registry must hold the tools that it calls.
func Load(registry *organism.Registry) (*organism.Organism, error) {
	read := func(path string) (*document.Document, error) {
		text, err := fs.ReadFile(Files(), filepath.ToSlash(path))
		if err != nil {
			return nil, err
		}
		return document.Parse(path, text)
	}
	root, err := read(RootFile)
	if err != nil {
		return nil, err
	}
	return organism.Loader{Registry: registry, Read: read}.Load(root)
}

// A Role is the preset to which agent cells are routed.
type Role struct {
	Name  string   `json:"role"`
	Phase Phase    `json:"phase"`
	Tools []string `json:"tools"`
}

// Roles lists those of a pipeline, in the order in which a run meets them.
func Roles(o *organism.Organism) (roles []Role) {
	seen := map[string]bool{"": true}
	var visit func(*organism.Organism, string)
	visit = func(o *organism.Organism, prefix string) {
		for i := range o.Cells {
			cell := &o.Cells[i]
			if cell.Model != nil && cell.Kind != organism.KindGate && !seen[cell.Model.Route.Preset] {
				role := Role{Name: cell.Model.Route.Preset, Phase: PhaseOf(prefix + cell.ID)}
				for _, callee := range cell.Model.Callees {
					role.Tools = append(role.Tools, callee.Name)
				}
				roles, seen[role.Name] = append(roles, role), true
			}
			for _, inner := range cell.Embedded() {
				visit(inner, prefix+cell.ID+"/r0/")
			}
		}
	}
	visit(o, "")
	return roles
}

// Key is the root manifest's, by which a pipeline's run is known.
const Key = "organism:pipeline"

// A Phase is one of the five.
type Phase string

// The phases.
const (
	SparkPhase  Phase = "spark"
	PlanPhase   Phase = "plan"
	WorkPhase   Phase = "work"
	ReviewPhase Phase = "review"
	ShipPhase   Phase = "ship"
)

// Phases are in the order in which a run first enters them.
var Phases = []Phase{SparkPhase, PlanPhase, WorkPhase, ReviewPhase, ShipPhase}

// StartOf returns the cell from which a run that has reached these paths would do
// a phase again, or "" if it has not begun it. Work starts over from the first
// task, but only the latest review is done again.
func StartOf(phase Phase, paths []string) (start string) {
	for _, path := range paths {
		if PhaseOf(path) != phase {
			continue
		}
		top, _, _ := strings.Cut(path, "/")
		if phase != ReviewPhase {
			return top
		}
		cycle, _, _ := strings.Cut(path, "/review/")
		if review := cycle + "/review"; len(review) > len(start) || len(review) == len(start) && review > start {
			start = review
		}
	}
	return start
}

// PhaseOf returns the phase of a cell's path, or "" if the cell stands between phases.
func PhaseOf(path string) Phase {
	steps := strings.SplitN(path, "/", 4)
	if steps[0] == "build" && len(steps) > 2 { // whose rounds hold both work and review
		steps = steps[2:]
	}
	for _, phase := range Phases {
		if steps[0] == string(phase) {
			return phase
		}
	}
	return ""
}
