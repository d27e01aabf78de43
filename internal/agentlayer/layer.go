// Package agentlayer puts agents under the instructions, rules, lookups and
// guards of a project's morphs: our own agent cells, and those of other hosts.
package agentlayer

import (
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/scheduler"
)

// Layer is the agent layer of one project. The nil Layer governs nothing.
type Layer struct{}

// Govern returns the organism to run in place of o, and gives host the layer's
// tools. It must come after host has its own. Where no morph has a say, it
// changes neither.
func (l *Layer) Govern(o *organism.Organism, _ *scheduler.Host, _ Session) (*organism.Organism, error) {
	return o, nil
}

// Resume is Govern for a run that has begun, whose organism came from its
// receipt with the layer that it had.
func (l *Layer) Resume(*organism.Organism, *scheduler.Host, Session) error { return nil }
