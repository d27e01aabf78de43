// Package pipeline holds the coding pipeline, which is a tree of manifests, and
// the names and types by which a host reads its runs.
package pipeline

import "strings"

// Key is the root manifest's, by which a pipeline's run is known.
const Key = "organism:pipeline"

// A Phase is one of the five.
type Phase string

// The phases.
const (
	Spark  Phase = "spark"
	Design Phase = "plan"
	Work   Phase = "work"
	Audit  Phase = "review"
	Ship   Phase = "ship"
)

// Phases are in the order in which a run first enters them.
var Phases = []Phase{Spark, Design, Work, Audit, Ship}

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
