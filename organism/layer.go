package organism

import (
	"slices"
	"sync"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// The tools by which a host answers for its [Layer].
const (
	// LayerBrief takes an agent cell's prompt and inputs, and gives a system text and a note to add to its own.
	LayerBrief = "layer.brief"
	// LayerCheck takes the tool and inputs of a model's call, and gives a decision with its reason.
	LayerCheck = "layer.check"
)

// The decisions of [LayerCheck].
const (
	CallAllowed = "allow"
	CallAsks    = "ask"
	CallDenied  = "deny"
)

// A Layer is what a host puts over every agent of a run, spawned ones too,
// without changing a manifest. What it says and decides are effects, so the
// receipt holds them.
type Layer struct {
	Brief *Tool // called before an agent's first turn; may be nil
	Check *Tool // called before each of a model's calls of a host tool

	value   value.Value
	offered []Callee
	cells   sync.Map // from an agent cell to its copy with the offered tools
}

// NewLayer returns a layer that checks calls, briefs agents if asked to, and offers them some tools.
func NewLayer(briefs bool, offered ...Tool) (*Layer, error) {
	byName := map[string]*Tool{}
	for i := range offered {
		byName[offered[i].Name] = &offered[i]
	}
	return ReadLayer(value.Object(member("briefs", ifTrue(briefs)), member("tools", signatures(byName))))
}

// ReadLayer reads a receipt's host.layer. If that is absent, the layer is nil.
func ReadLayer(recorded value.Value) (*Layer, error) {
	if recorded.IsZero() {
		return nil, nil
	}
	l := &Layer{Check: layerTool(LayerCheck,
		Port{Name: "by", Type: Text, Optional: true},
		Port{Name: "decision", Type: Choice, Labels: []string{CallAllowed, CallAsks, CallDenied}},
		Port{Name: "reason", Type: Text, Optional: true})}
	if recorded.Get("briefs").Equal(value.Bool(true)) {
		l.Brief = layerTool(LayerBrief, Port{Name: "note", Type: Text, Optional: true}, Port{Name: "system", Type: Text, Optional: true})
	}
	var check document.Checker
	byName := map[string]*Tool{}
	for name, signature := range document.FromValue("host.layer.tools", recorded.Get("tools")).Root().Members() {
		tool := ReadTool(name, signature, &check)
		byName[name], l.offered = &tool, append(l.offered, Callee{Name: name, Tool: &tool})
	}
	l.value = value.Object(member("briefs", ifTrue(l.Brief != nil)), member("tools", signatures(byName)))
	return l, check.Problems.Err()
}

func layerTool(name string, outputs ...Port) *Tool {
	return &Tool{Name: name, Outputs: outputs, Effect: Read, Attempts: 1, MaxOutputBytes: 1 << 20}
}

// Under returns o as it runs under a layer, or under none if that is nil.
func (o *Organism) Under(l *Layer) *Organism {
	if l == o.Layer {
		return o
	}
	under := *o
	under.Layer = l
	return &under
}

// Equip returns an agent cell as its model sees it, with the layer's tools after its own.
func (l *Layer) Equip(cell *Cell) *Cell {
	if len(l.offered) == 0 {
		return cell
	}
	equipped, known := l.cells.Load(cell)
	if !known {
		equipped, _ = l.cells.LoadOrStore(cell, l.equip(*cell))
	}
	return equipped.(*Cell) //nolint:forcetypeassert // the map holds nothing else
}

func (l *Layer) equip(cell Cell) *Cell {
	model := *cell.Model
	if len(model.Callees) == 0 {
		model.Fixed.Tools, model.MaxTurns = value.List(), max(model.MaxTurns, defaultTurns)
	}
	for _, callee := range l.offered {
		if !slices.ContainsFunc(model.Callees, func(own Callee) bool { return own.Name == callee.Name }) {
			model.Callees, model.Fixed.Tools = append(slices.Clip(model.Callees), callee), model.Fixed.Tools.Append(callee.advertisement())
		}
	}
	cell.Model = &model
	return &cell
}
