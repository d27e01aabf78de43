package runpage

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	g "maragu.dev/gomponents"

	"github.com/morphogen-go/morphogen/internal/diagram"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/receipt"
)

// ErrNoPart is the error for a key that names nothing in a run.
var ErrNoPart = errors.New("the run has no such part")

// Part returns the text of one part of the run's page. The keys are "index",
// which gives JSON, and "sheet:KEY", "cell:PATH" and "call:ID", which give HTML.
func (r *Run) Part(key string) (string, error) { return r.part(served, r.diagram, key) }

func (r *Run) part(m medium, d func() *diagram.Diagram, key string) (string, error) {
	var node g.Node
	var err error
	switch kind, name, _ := strings.Cut(key, ":"); {
	case kind == "index":
		return r.index()
	case kind == "cell":
		node = r.cellPanel(m, name)
	case kind == "call":
		node, err = r.callPart(m, name)
	case kind == "sheet" && r.graph != nil:
		node, err = d().Sheet(name)
	default:
		err = ErrNoPart
	}
	if errors.Is(err, diagram.ErrNoSheet) {
		return "", ErrNoPart
	} else if err != nil {
		return "", err
	}
	var text strings.Builder
	err = node.Render(&text)
	return text.String(), err
}

func (r *Run) callPart(m medium, id string) (g.Node, error) {
	path, _, _ := strings.Cut(id, "#")
	cell := r.view.Cell(path)
	if cell == nil {
		return nil, ErrNoPart
	}
	i := slices.IndexFunc(cell.Effects, func(e view.Effect) bool { return e.ID.String() == id })
	if i < 0 {
		return nil, ErrNoPart
	}
	if m.isServed {
		cell = r.inFull(cell)
	}
	return r.exchange(m, &cell.Effects[i]), nil
}

// An index is what the script needs to find cells, and to tell the steps.
type index struct {
	Cells []indexedCell `json:"cells"`
	Steps []indexedStep `json:"steps"`
}

type indexedCell struct {
	Path   string         `json:"path"`
	Status receipt.Status `json:"status"`
}

type indexedStep struct {
	Cell  int     `json:"cell"`
	What  string  `json:"what"`
	Time  string  `json:"time,omitzero"`
	Place float64 `json:"place"` // along the timeline, in percent
}

func (r *Run) index() (string, error) {
	var all index
	places := make(map[*view.Cell]int, len(r.view.Cells))
	for i, cell := range r.view.Cells {
		places[cell], all.Cells = i, append(all.Cells, indexedCell{cell.Path, r.statusOf(cell)})
	}
	for _, step := range r.playback.Steps {
		told := indexedStep{Cell: places[step.Cell], What: r.whatHappens(step), Place: math.Round(10*r.scale.place(step.At)) / 10}
		if r.playback.Timed {
			told.Time = view.Duration(step.At)
		}
		all.Steps = append(all.Steps, told)
	}
	text, err := json.Marshal(all, jsontext.AllowInvalidUTF8(true))
	return string(text), err
}

func (r *Run) whatHappens(step view.Step) string {
	switch {
	case step.Settles:
		return string(step.Cell.Status)
	case step.Answer == nil:
		return "started"
	}
	return "· " + callTitle(step.Answer.Effect) + ": " + string(r.callStatus(step.Answer.Effect))
}
