package morphs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/a2ui"
	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
)

// Imported is a morph that is ready for [Catalog.Add].
type Imported struct {
	ID   string // made of its name
	Text []byte
	// Lost is what A2UI said and a morph cannot.
	Lost []string
}

// Import reads a morph, or A2UI messages, which it converts.
func Import(name string, text []byte) (imported Imported, err error) {
	text = unfenced(text)
	if imported.Text = text; a2ui.Is(text) {
		if imported.Text, imported.Lost, err = a2ui.Import(name, text); err != nil {
			return imported, err
		}
	}
	f, err := morph.Parse(name, imported.Text)
	if err != nil {
		return imported, err
	}
	if !f.TooNew() && !slices.ContainsFunc(f.Parts(), func(part string) bool { return part != "state" }) {
		return imported, append(f.Dropped[:min(len(f.Dropped), 3)], document.Problem{File: name, Message: "this is neither A2UI nor a morph that adds anything"})
	}
	words := strings.FieldsFunc(strings.ToLower(f.Name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	imported.ID = cmp.Or(strings.Join(words, "-"), "imported")
	return imported, nil
}

// unfenced blanks the fence around JSON that was copied from a chat. Its lines keep their numbers.
func unfenced(text []byte) []byte {
	const fence = "```"
	inside, isFenced := bytes.CutSuffix(bytes.TrimSpace(text), []byte(fence))
	if start := bytes.IndexByte(inside, '\n'); isFenced && start >= 0 && bytes.HasPrefix(inside, []byte(fence)) {
		return inside[start:]
	}
	return text
}
