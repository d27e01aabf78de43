package organism

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Other engines fill in prompts, and share one state among all steps. A manifest
// that expects either is valid, yet its model answers without the data.

// placeholder matches {name}, {{name}} and ${name}, with any fields after the name.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{\{? *([A-Za-z_][\w-]*)(?:\.[\w-]+)* *\}\}?`) })

// doubtPrompts warns of data that a model was meant to see. It needs linked edges.
func (d *draft) doubtPrompts() {
	var arguments []End
	for i := range d.Cells {
		if d.Cells[i].Kind == KindInput {
			for port := range d.Cells[i].Outputs {
				arguments = append(arguments, End{int32(i), int32(port)})
			}
		}
	}
	areUnused := sync.OnceValue(func() bool { return len(arguments) > 0 && !d.usesAny(arguments) })
	for i := range d.Cells {
		cell, written := &d.Cells[i], &d.written[i]
		if cell.Model == nil || written.opaque {
			continue
		}
		before := len(d.doubts)
		d.doubtPlaceholders(int32(i), "system", arguments)
		d.doubtPlaceholders(int32(i), "prompt", arguments)
		isBlind := len(cell.Inputs) == 0 && cell.Kind != KindGate && written.node.Get("view").Get("cells").Missing()
		if isBlind && len(d.doubts) == before && areUnused() {
			d.doubt(written.node.Problem("%s has no inputs, so its model sees the prompt alone", cell.ID).
				WithHint(wiringHint(d.Port(arguments[0]).Name, d.EndName(arguments[0]))))
		}
	}
}

func (d *draft) doubtPlaceholders(i int32, key string, arguments []End) {
	n := d.written[i].node.Get(key)
	text := n.Value.TextOrEmpty()
	if !strings.Contains(text, "{") {
		return
	}
	for _, match := range placeholder().FindAllStringSubmatch(text, -1) {
		name, hint := match[1], ""
		argument := slices.IndexFunc(arguments, func(end End) bool { return d.Port(end).Name == name })
		switch other, isCell := d.index[name]; {
		case PortIndex(d.Cells[i].Inputs, name) >= 0:
			hint = "the model sees its inputs beside the prompt"
		case argument >= 0:
			hint = wiringHint(name, d.EndName(arguments[argument]))
		case isCell && other != i && len(d.Cells[other].Outputs) > 0:
			hint = wiringHint(name, d.EndName(End{other, 0}))
		default:
			continue
		}
		d.doubt(n.Problem("a prompt is sent as written, so %s is not filled in", match[0]).WithHint(hint))
		return
	}
}

func wiringHint(name, source string) string {
	return "a model sees only what is wired to it, as by with: {" + name + ": " + source + "}"
}

// usesAny reports whether an edge leaves one of the ports.
func (d *draft) usesAny(ports []End) bool {
	return slices.ContainsFunc(d.Cells, func(cell Cell) bool {
		return slices.ContainsFunc(cell.Edges, func(edge Edge) bool { return edge.Literal.IsZero() && slices.Contains(ports, edge.From) })
	})
}
