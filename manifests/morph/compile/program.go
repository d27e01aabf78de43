// Package compile turns a morph file into sealed organisms.
package compile

import (
	"maps"
	"slices"
	"time"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Program is a compiled morph. It is immutable.
type Program struct {
	ID string
	// Events takes one event. It never waits for a person, and is the only
	// organism here that touches a slot.
	Events *organism.Organism
	// Slot is the name under which all the morph's values are kept, each with a key of its own.
	Slot string
	// Calls and Agents are by digest, as an effect names them, and Lookups by name.
	Calls   map[string]*organism.Organism
	Agents  map[string]*organism.Organism
	Lookups map[string]*organism.Organism
	// Guards judges a tool call, and is nil if there are none.
	Guards *organism.Organism

	Triggers []Trigger
	// Views holds the code of each view, by the id of its block. The graph has only its digest.
	Views map[string]View

	trims, lookupTrims map[string]trim // by pulse, and by name
}

// Organisms lists all of them: Events first, and then the others in a fixed order.
func (p *Program) Organisms() []*organism.Organism {
	all := []*organism.Organism{p.Events}
	for _, named := range []map[string]*organism.Organism{p.Calls, p.Agents, p.Lookups} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			all = append(all, named[name])
		}
	}
	if p.Guards != nil {
		all = append(all, p.Guards)
	}
	return all
}

// Trigger is what a host needs to know of one.
type Trigger struct {
	ID       string // its cell, as in Event.Cooling and Outcome.Fired
	On       string
	Cooldown time.Duration
}

// View is the code of a view block.
type View struct {
	Module, CSS string
	Libs        []string
}

// EventArgs returns the arguments for a run of [Program.Events].
func EventArgs(event viewtree.Event) (value.Value, error) {
	v, err := value.From(event)
	return args("event", v), err
}

// DataArgs returns the arguments for a run of a call, given its Data.
func DataArgs(data value.Value) value.Value { return args("data", data) }

// LookupArgs returns those for a run of a lookup, given objects of its parameters and of the morph's state.
func LookupArgs(params, state value.Value) value.Value {
	return DataArgs(params.With(hole.State, state))
}

func args(port string, v value.Value) value.Value {
	return object{port: object{port: v}.value()}.value()
}
