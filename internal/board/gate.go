package board

import (
	"errors"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/internal/paper"
	"github.com/morphogen-go/morphogen/manifests/pipeline"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A Gate is a question that waits for a person.
type Gate struct {
	Kind   GateKind `json:"kind"`
	Path   string   `json:"path"`
	Labels []string `json:"choices"`

	prompt string
	inputs value.Value
}

// A GateKind says what a gate asks about.
type GateKind string

// The kinds of gate. Edited manifests may have others.
const (
	prdGate       GateKind = "prd"
	specGate      GateKind = "work-spec"
	repairGate    GateKind = "plan-repair"
	recoveryGate  GateKind = "recovery"
	exceptionGate GateKind = "review-exception"
	releaseGate   GateKind = "release"
	haltGate      GateKind = "release-halt"
	otherGate     GateKind = "other"
)

func kindOf(cell string) GateKind {
	switch string(pipeline.PhaseOf(cell)) + " " + path.Base(cell) {
	case "spark approval":
		return prdGate
	case "plan approval":
		return specGate
	case "plan repair":
		return repairGate
	case "work recovery":
		return recoveryGate
	case "review exception":
		return exceptionGate
	case "ship approval":
		return releaseGate
	case "ship halt":
		return haltGate
	}
	return otherGate
}

// Title is a name for the gate.
func (k GateKind) Title() string {
	switch k {
	case prdGate:
		return "PRD"
	case specGate:
		return "Work spec"
	case repairGate:
		return "Broken plan"
	case recoveryGate:
		return "Stuck work"
	case exceptionGate:
		return "Review exception"
	case releaseGate:
		return "Release"
	case haltGate:
		return "Blocked release"
	}
	return "Gate"
}

// Subject is the title as the start of a sentence.
func (k GateKind) Subject() string {
	if k == prdGate {
		return "The PRD"
	}
	return "The " + strings.ToLower(k.Title())
}

func gateAt(path string, question *organism.Model, inputs value.Value) *Gate {
	return &Gate{kindOf(path), path, question.Output.Labels, question.Prompt, inputs}
}

// GateOf reads a request for a decision. What is shown then comes from the very
// request that the decision will be bound to.
func GateOf(r *scheduler.Request) *Gate {
	gate := gateAt(r.Path, r.Question, r.Body.Get("context").Get("inputs"))
	if r.Cell.Kind != organism.KindGate {
		gate.Kind = otherGate // a tool's confirmation
	}
	return gate
}

// Reason says why the run stopped, at a gate that is no part of its usual course.
func (g *Gate) Reason() string { return g.inputs.Get("reason").TextOrEmpty() }

// A Choice is one answer to a gate.
type Choice struct {
	Label  string // as it is recorded
	Key    rune   // that picks it on a terminal
	Title  string
	Effect string
	Tone   paper.Tone
	// Consents says that it lets the pipeline go further, so the gate must have been read.
	Consents  bool
	NeedsNote bool
}

// Choices are in the gate's own order.
func (g *Gate) Choices() (choices []Choice) {
	for i, label := range g.Labels {
		if g.Kind == recoveryGate && label == "widen" && g.inputs.Get("wanted").Len() == 0 {
			continue // it would only retry
		}
		c := g.choice(label)
		if c.Title == "" {
			c = Choice{Title: label, Consents: true}
			if i < 9 {
				c.Key = '1' + rune(i)
			}
		}
		c.Label = label
		choices = append(choices, c)
	}
	return choices
}

// CheckNote refuses a choice that would send a team round again with nothing to go on.
func (g *Gate) CheckNote(label, note string) error {
	if g.choice(label).NeedsNote && strings.TrimSpace(note) == "" {
		return errors.New(label + " needs a note that says what to change: the team is told nothing else")
	}
	return nil
}

func (g *Gate) choice(label string) Choice {
	const releaseAgain = "The version and the notes are written again with your note. To change the code, use \"morphogen pipeline reset work\"."
	effects := map[GateKind][2]string{ // of approve and of revise
		prdGate:       {"Planning begins. No file changes yet.", "The PRD is written again with your note."},
		specGate:      {"Agents may change these files, and these commands run on this machine.", "The plan is made again with your note."},
		repairGate:    {"", "The plan is made again with your note."},
		exceptionGate: {"", "The findings go back to work with your note, and any files listed join the scope."},
		releaseGate:   {"The release, with its version and changelog, goes on the pipeline's branch. Nothing is pushed.", releaseAgain},
		haltGate:      {"", releaseAgain},
	}[g.Kind]
	switch label {
	case "approve":
		return Choice{Key: 'a', Title: "Approve", Effect: effects[0], Tone: paper.Good, Consents: true}
	case "revise":
		widens := g.Kind == exceptionGate
		return Choice{Key: 'r', Title: "Revise", Effect: effects[1], Consents: widens, NeedsNote: g.Kind == prdGate || g.Kind == specGate || g.Kind == releaseGate}
	case "retry":
		return Choice{Key: 'r', Title: "Retry", Effect: "The tasks are tried again, with the evidence and your note.", Consents: true}
	case "widen":
		return Choice{Key: 'w', Title: "Widen and retry", Effect: "The files listed join the approved scope, and the tasks are tried again.", Tone: paper.Wary, Consents: true}
	case "accept":
		return Choice{Key: 's', Title: "Ship anyway", Effect: "The release is prepared with these findings open.", Tone: paper.Wary, Consents: true}
	case "abort":
		return Choice{Key: 'd', Title: "Decline", Effect: "The pipeline ends unshipped. Its branch keeps any work.", Tone: paper.Bad}
	}
	return Choice{}
}

// Doc shows all that the gate was given.
func (g *Gate) Doc() paper.Doc {
	in := &inputs{all: g.inputs}
	var doc paper.Doc
	switch g.Kind {
	case prdGate:
		doc = prdDoc(take[string](in, "idea"), take[pipeline.PRD](in, "prd"))
	case specGate:
		take[[][]string](in, "waves") // which the tasks tell
		doc = specDoc(take[pipeline.Plan](in, "plan"), nil)
	case repairGate:
		doc = specDoc(take[pipeline.Plan](in, "plan"), take[[]string](in, "problems"))
	case recoveryGate:
		doc = stuckDoc(take[string](in, "reason"), take[[]pipeline.Progress](in, "stuck"), take[[]string](in, "wanted"))
	case exceptionGate:
		doc = exceptionDoc(take[string](in, "reason"), take[pipeline.Review](in, "review"), take[[]string](in, "wanted"))
	case releaseGate:
		review := take[pipeline.Review](in, "review")
		doc = releaseDoc(take[pipeline.Release](in, "release"), &review, take[bool](in, "overridden"))
	case haltGate:
		doc = releaseDoc(take[pipeline.Release](in, "release"), nil, false)
	}
	if g.Kind == otherGate || in.misread {
		doc, in = paper.Doc{Title: g.Path}, &inputs{all: g.inputs}
		doc.Add("The question", paper.Text(g.prompt))
	}
	for name, v := range in.all.Members() {
		if !in.taken[name] {
			doc.Add(name, paper.Code(readable(v)))
		}
	}
	return doc
}

// inputs keeps track of what has been shown of a gate's inputs.
type inputs struct {
	all     value.Value
	taken   map[string]bool
	misread bool // one has a shape that is not ours, so our layout would hide some of it
}

func take[T any](in *inputs, name string) (decoded T) {
	if in.taken == nil {
		in.taken = map[string]bool{}
	}
	in.taken[name] = true
	if v := in.all.Get(name); !v.IsZero() && json.Unmarshal([]byte(v.String()), &decoded, json.RejectUnknownMembers(true)) != nil {
		in.misread = true
	}
	return decoded
}

func readable(v value.Value) string {
	if text, isText := v.Text(); isText {
		return text
	}
	text := jsontext.Value(v.String())
	_ = text.Indent(jsontext.WithIndent("  ")) // it is valid
	return string(text)
}
