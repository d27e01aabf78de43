// Package evidence compares organisms on cases: the logic of bench and foundry.
//
// A report is a pure function of a [Plan] and the receipts of its trials. So
// one procedure, [Conduct], both makes a report and checks one: a [Runner] gives
// it receipts, from live runs or from the report itself. docs/compare.md
// describes the files.
package evidence

import (
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Kind says how a study proceeds.
type Kind string

// The kinds of study.
const (
	Bench   Kind = "bench"   // every system runs every case
	Foundry Kind = "foundry" // the best candidate alone runs the holdout
	Search  Kind = "search"  // a foundry that follows some generations of proposals
)

// Split says what a foundry's case is for.
type Split string

// The splits.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Holdout    Split = "holdout"
)

const (
	maxCases       = 100_000
	maxEntrants    = 32
	maxGenerations = 100
)

// A Plan is all that a config decides about a report's figures.
type Plan struct {
	Kind      Kind       `json:"kind"`
	Cases     []Case     `json:"cases"`
	Entrants  []*Entrant `json:"entrants"`
	Judges    []*Judge   `json:"judges,omitempty"`
	Generator *Generator `json:"generator,omitzero"`
	// Prices are by model or executor, in dollars for a million tokens.
	Prices value.Value `json:"prices,omitzero"`
}

// A Case is arguments, and what makes the outputs for them right. Both go by interface names.
type Case struct {
	ID     string      `json:"id"`
	Split  Split       `json:"split,omitzero"`
	Args   value.Value `json:"args"`
	Expect value.Value `json:"expect,omitzero"`
	// Judge counts from 1 among the plan's. Without one, the outputs must equal Expect.
	Judge int `json:"judge,omitzero"`
}

// An Entrant is an organism with those who answer for it: a system, a
// candidate, a generator or a judge.
type Entrant struct {
	ID       string       `json:"id"`
	Manifest value.Digest `json:"manifest"`
	Key      string       `json:"key,omitzero"` // the manifest's
	// Models are those of its executors, by name, so that each finds its price.
	Models map[string]string `json:"models,omitempty"`

	// A report does not keep these two, and a command line may hold a secret.
	Organism *organism.Organism `json:"-"`
	Team     *Team              `json:"-"`
}

func newEntrant(id string, o *organism.Organism, team *Team) *Entrant {
	return &Entrant{ID: id, Manifest: o.Manifest.Digest, Key: o.Manifest.Value.Get("key").TextOrEmpty(), Models: team.Models, Organism: o, Team: team}
}

// A Team is executors that entrants share, queues of scripted answers included.
type Team struct {
	Name string
	// Executors are as they were written, the default first. Without any, the flags say who answers.
	Executors []Executor
	// Models is for the host to fill in; see [Entrant].
	Models map[string]string
}

// An Executor is one entry of a config's executors. One of its last three fields is set.
type Executor struct {
	Name                      string
	Responses, Command, Model string
}

// A Generator proposes candidates.
type Generator struct {
	Entrant *Entrant    `json:"entrant"`
	Args    value.Value `json:"args"`
	Output  string      `json:"output"`
	Field   string      `json:"field,omitzero"`
	// Tools holds the signatures of those that a proposal may use, by name.
	Tools          value.Value `json:"tools,omitzero"`
	FeedbackInput  string      `json:"feedbackInput,omitzero"`
	MaxGenerations int         `json:"maxGenerations,omitzero"`
}

// takes says why an organism cannot be given some arguments, which go by name.
func takes(o *organism.Organism, named value.Value) error {
	args, err := o.ArgsByName(named)
	if err != nil {
		return err
	}
	for name, v := range named.Members() {
		end, _ := o.Argument(name) // found above
		port := *o.Port(end)
		if port.Name = name; v.Kind() == value.KindNull && port.Optional {
			continue
		}
		if failure := port.Check("argument", v); failure != nil {
			return document.Problem{Message: failure.Message}
		}
	}
	for _, end := range o.Arguments() {
		if port := o.Port(end); port.Required() && args.Get(o.Cells[end.Cell].ID).Get(port.Name).IsZero() {
			return fmt.Errorf("the argument %q is missing", o.ArgumentName(end))
		}
	}
	return nil
}

// fits says why an organism cannot be tried on a case.
func (c *Case) fits(o *organism.Organism) error {
	if err := takes(o, c.Args); err != nil || c.Judge != 0 {
		return err
	}
	for name := range c.Expect.Members() {
		if outputPort(o, name) == nil {
			return document.Problem{Message: fmt.Sprintf("the organism has no output %q", name), Hint: document.Suggest(name, names(o.Outputs))}
		}
	}
	for _, output := range o.Outputs {
		if c.Expect.Get(output.Name).IsZero() {
			return document.Problem{Message: fmt.Sprintf("expect lacks the output %q", output.Name), Hint: "name every output, or give a judge"}
		}
	}
	if len(o.Outputs) == 0 {
		return document.Problem{Message: "the organism has no outputs to compare", Hint: "name them in its interface"}
	}
	return nil
}

func names(bindings []organism.Binding) (names []string) {
	for _, b := range bindings {
		names = append(names, b.Name)
	}
	return names
}

func outputPort(o *organism.Organism, name string) *organism.Port {
	for _, b := range o.Outputs {
		if b.Name == name {
			return o.Port(b.End)
		}
	}
	return nil
}

// Everyone lists the entrants, with the generator and the judge.
func (p *Plan) Everyone() []*Entrant {
	everyone := slices.Clone(p.Entrants)
	if p.Generator != nil {
		everyone = append(everyone, p.Generator.Entrant)
	}
	for _, judge := range p.Judges {
		if judge.Entrant != nil {
			everyone = append(everyone, judge.Entrant)
		}
	}
	return everyone
}

func orEmpty(object value.Value) value.Value {
	if object.IsZero() {
		return value.Object()
	}
	return object
}
