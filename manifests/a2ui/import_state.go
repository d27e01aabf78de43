package a2ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/morphogen-go/morphogen/organism/value"
)

const maxStateKeys = 32

// stateKey returns the key of the state that stands for a path of the data model, or "" if the state is full.
func (im *importer) stateKey(path []string, initial value.Value) string {
	if key, ok := im.keys[pointerTo(path)]; ok || len(im.file.State) == maxStateKeys {
		return key
	}
	stem := cmp.Or(identifier(strings.Join(path, "_"), 56), "value")
	key := stem
	for n := 2; !im.file.State[key].IsZero(); n++ {
		key = fmt.Sprint(stem, "_", n)
	}
	if text, ok := initial.Text(); ok {
		initial = value.Text(im.literal(text))
	}
	im.keys[pointerTo(path)], im.file.State[key] = key, initial
	return key
}

// identifier keeps what may stand in a key.
func identifier(text string, most int) string {
	text = strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, text)
	return strings.Trim(text[:min(len(text), most)], "_")
}

// forgetPasswords takes what obscured fields hold out of the data model, so that no other binding can show it.
func (im *importer) forgetPasswords() {
	inItems := make(map[string]bool) // the last steps of pointers that start at a list's item
	for _, c := range im.components {
		pointer := c.Get("value").Get("path").TextOrEmpty()
		path := steps(pointer)
		if c.Get("variant").TextOrEmpty() != "obscured" || len(path) == 0 {
			continue
		}
		im.passwords[pointerTo(path)] = true
		*im.data.at(path) = model{}
		if !strings.HasPrefix(pointer, "/") {
			inItems[path[len(path)-1]] = true
		}
	}
	im.data.erase(inItems)
}

// inputKey returns the key that an input writes to. empty is its value where the model has none.
func (im *importer) inputKey(c component, empty value.Value) string {
	path, initial := []string{c.id}, c.Get("value")
	if pointer, ok := initial.Get("path").Text(); ok {
		path = c.scope.resolve(pointer)
		initial = im.data.at(path).value()
	}
	if initial.Kind() == value.KindList { // a choice
		initial = initial.Index(0)
	}
	if !initial.IsScalar() {
		initial = empty
	}
	key := im.stateKey(path, initial)
	if key == "" {
		im.lose("%s: a morph's state holds only %d values", c, maxStateKeys)
	}
	return key
}

// keepRestOfModel puts the values that nothing shows into the state, while there is room.
func (im *importer) keepRestOfModel(path []string, m *model) {
	switch pointer := pointerTo(path); {
	case im.used[pointer] || im.keys[pointer] != "":
	case m.isList && len(m.parts) > 0 || m.leaf.IsScalar() && im.stateKey(path, m.leaf) == "":
		im.lose("the data at %q: a morph's state holds no lists, and only %d values", pointer, maxStateKeys)
	default:
		for _, step := range slices.Sorted(maps.Keys(m.parts)) {
			im.keepRestOfModel(append(slices.Clip(path), step), m.parts[step])
		}
	}
}
