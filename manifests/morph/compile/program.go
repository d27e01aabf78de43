// Package compile turns a morph file into sealed organisms.
package compile

import (
	"time"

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
	// Calls are by digest, as an effect names them, and Lookups by name.
	Calls   map[string]*organism.Organism
	Lookups map[string]*organism.Organism

	Triggers []Trigger
	// Views holds the code of each view, by the id of its block. The graph has only its digest.
	Views map[string]View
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

// DataArgs returns the arguments for a run of a call, given its Data, or of a
// lookup, given an object of its parameters.
func DataArgs(data value.Value) value.Value { return args("data", data) }

func args(port string, v value.Value) value.Value {
	return object{port: object{port: v}.value()}.value()
}

// Reach is everything that a morph can touch.
type Reach struct {
	// Requests lists each place that data comes from or goes to, in the order of the graph.
	Requests []Destination `json:"requests,omitempty"`
	// Pages are the hosts of images and frames, which the browser loads. "*" says that data chooses one.
	Pages []string `json:"pages,omitempty"`
	// Writes are the globs of the files whose frontmatter a move can change.
	Writes []string `json:"writes,omitempty"`
	// Views are the digests of its code, and Helper the line that starts its program.
	Views  []string `json:"views,omitempty"`
	Helper string   `json:"helper,omitempty"`

	Prompts int `json:"prompts,omitzero"` // places that can put a prompt in the composer
	Sends   int `json:"sends,omitzero"`   // those of them that send it
	Starts  int `json:"starts,omitzero"`  // places that can start a run
	Desks   int `json:"desks,omitzero"`

	Instructs   bool `json:"instructs,omitzero"` // it gives the agent instructions or rules
	Lookups     int  `json:"lookups,omitzero"`
	Guards      int  `json:"guards,omitzero"`
	WritesState bool `json:"writesState,omitzero"` // the agent can write its state
}

// Destination is where one cell's requests go.
type Destination struct {
	Cell   string `json:"cell"`
	Kind   string `json:"kind"` // pulse, call or lookup
	Scheme string `json:"scheme"`
	// Host has any port. For engine:// and files:// it is the feed's name or the glob.
	Host   string `json:"host"`
	Method string `json:"method,omitempty"`
	// Credentials are as written: secret:NAME or env:NAME.
	Credentials []string `json:"credentials,omitempty"`
	// Unconfirmed marks a call that no gate stands before.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}
