package a2ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A few components can name each other often enough to make billions.
const (
	maxDepth     = 64
	maxSteps     = 20_000
	bytesPerStep = 256
)

// Import turns the first surface of a stream into a morph file that loads whole.
func Import(name string, data []byte) (file []byte, lost []string, err error) {
	wrapper, messages, err := readStream(name, data)
	if err != nil {
		return nil, nil, err
	}
	surfaces, err := play(messages)
	if err != nil {
		return nil, nil, err
	}
	first := slices.IndexFunc(surfaces, func(s *surface) bool { return !s.components["root"].IsZero() })
	if first < 0 {
		return nil, nil, document.Problems{{File: name, Message: `no surface has a component with the id "root"`}}
	}
	im := importer{
		surface: surfaces[first], keys: make(map[string]string), used: make(map[string]bool), passwords: make(map[string]bool),
		file: morph.File{SchemaVersion: 1, State: make(map[string]value.Value)},
	}
	for _, other := range slices.Delete(surfaces, first, first+1) {
		im.lose("the surface %q: a morph has one", other.id)
	}
	im.convert(wrapper)
	if im.steps > maxSteps {
		return nil, nil, document.Problems{{File: name, Message: "written out, the surface is far more than a morph can hold"}}
	}
	// Reading it applies the format's limits.
	fitted, err := morph.Parse("morph.json", []byte(morph.Format(im.file)))
	if err != nil {
		return nil, nil, err
	}
	for _, p := range fitted.Dropped {
		im.lose("%s: %s", p.Path, p.Message)
	}
	return []byte(morph.Format(fitted) + "\n"), im.list, nil
}

type importer struct {
	*surface
	losses
	file morph.File

	keys      map[string]string // of the state, by pointer
	used      map[string]bool   // pointers whose values are shown
	passwords map[string]bool   // pointers that obscured fields write to
	open      []component       // those being converted, outermost first
	steps     int
}

func (im *importer) spend(steps int) bool {
	im.steps += steps
	return im.steps <= maxSteps
}

// component is one use of a component.
type component struct {
	value.Value
	id, kind string
	scope    scope
}

func (c component) String() string { return fmt.Sprintf("%s %q", identifier(c.kind, 40), c.id) }

func (im *importer) convert(wrapper value.Value) {
	theme := im.created.Get("theme")
	im.file.Name = im.literal(cmp.Or(wrapper.Get("name").TextOrEmpty(), theme.Get("agentDisplayName").TextOrEmpty(), im.id))
	im.file.Description = im.literal(wrapper.Get("description").TextOrEmpty())
	im.file.Accent = im.literal(theme.Get("primaryColor").TextOrEmpty())
	if hasAny(theme, "iconUrl") {
		im.lose("the theme's icon")
	}
	im.forgetPasswords()
	// Inputs cannot work without a key of the state, so they get theirs first.
	for _, id := range slices.Sorted(maps.Keys(im.components)) {
		pointer := im.components[id].Get("value").Get("path").TextOrEmpty()
		if initial := im.data.at(steps(pointer)).leaf; strings.HasPrefix(pointer, "/") && initial.IsScalar() {
			im.stateKey(steps(pointer), initial)
		}
	}
	im.file.Surface = &morph.Surface{Title: im.file.Name, Header: true, Footer: true, Blocks: im.blocks(value.Text("root"), nil, room{true, true})}
	im.keepRestOfModel(nil, im.data)
}

// room says which containers may still stand where a component does.
type room struct{ grid, tabs bool }

func (im *importer) find(id value.Value, in scope) (component, bool) {
	c := component{Value: im.components[id.TextOrEmpty()], id: id.TextOrEmpty(), scope: in}
	c.kind = c.Get("component").TextOrEmpty()
	isOpen := slices.ContainsFunc(im.open, func(o component) bool { return o.id == c.id && slices.Equal(o.scope, in) })
	switch {
	case c.IsZero():
		im.lose("the component %s, which the stream never sends", cmp.Or(id.Excerpt(), "that is left unnamed"))
	case isOpen || len(im.open) == maxDepth:
		im.lose("%s: it holds itself, or is nested too deeply", c)
	default:
		return c, im.spend(1)
	}
	return c, false
}

func (im *importer) blocks(id value.Value, in scope, r room) morph.Blocks {
	c, ok := im.find(id, in)
	if !ok {
		return nil
	}
	im.open = append(im.open, c)
	defer func() { im.open = im.open[:len(im.open)-1] }()
	if hasAny(c.Value, "checks", "validationRegexp") {
		im.lose("%s: its checks", c)
	}
	if hasAny(c.Value, "accessibility") {
		im.lose("%s: its accessibility label", c)
	}
	if hasAny(c.Value, "justify", "align", "fit") {
		im.lose("alignment and fit, which the app decides")
	}
	switch c.kind {
	case "Card":
		im.lose("the frames of cards, whose content is kept")
		return im.blocks(c.Get("child"), in, r)
	case "Column", "List", "Row":
		if c.kind == "Row" || c.Get("direction").TextOrEmpty() == "horizontal" {
			return im.row(c, r)
		}
		return im.column(c, r)
	case "Tabs":
		return im.tabs(c, r)
	case "ChoicePicker":
		return im.choice(c)
	}
	if block := im.leaf(c); block != nil {
		return morph.Blocks{block}
	}
	return nil
}
