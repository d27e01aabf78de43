package organism

import (
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// legacyRef returns the digest that the original Morphogen gives a manifest,
// which it takes after a normalisation of its own. It returns "" for a
// manifest that lacks what the original requires.
func legacyRef(manifest value.Value) string {
	for _, key := range []string{"contract", "key", "name"} {
		if manifest.Get(key).IsZero() {
			return ""
		}
	}
	budgets := defaultBudgets.normal()
	for name, limit := range manifest.Get("budgets").Members() {
		budgets = budgets.With(name, limit)
	}
	manifest = manifest.With("budgets", budgets).With("cells", reshape.Parts(manifest.Get("cells"), legacyCell))
	manifest = withDefault(manifest, "edges", value.List())
	if sides := manifest.Get("interface"); !sides.IsZero() {
		sides = withDefault(withDefault(sides, "inputs", value.Object()), "outputs", value.Object())
		manifest = manifest.With("interface", sides)
	}
	return manifest.LegacyRef()
}

func legacyCell(cell value.Value) value.Value {
	for _, side := range []string{"inputs", "outputs"} {
		if ports := cell.Get(side); !ports.IsZero() {
			cell = cell.With(side, reshape.Parts(ports, legacyPort))
		}
	}
	kind, _ := cell.Get("kind").Text()
	if Kind(kind) != KindAgent && Kind(kind) != KindClassifier && Kind(kind) != KindGate {
		return cell
	}
	if Kind(kind) == KindAgent {
		cell = cell.With("shadow", value.Value{})
	}
	if cell.Get("inputs").Len() == 0 {
		cell = cell.With("inputs", value.Value{})
	}
	return cell.With("view", normalView(cell.Get("view")))
}

func legacyPort(port value.Value) value.Value {
	if port.Kind() == value.KindText {
		return value.Object(member("type", port))
	}
	return withoutFalse(withoutFalse(port, "optional"), "many")
}

func withDefault(object value.Value, key string, fallback value.Value) value.Value {
	if object.Get(key).IsZero() {
		return object.With(key, fallback)
	}
	return object
}

func withoutFalse(object value.Value, key string) value.Value {
	set, _ := object.Get(key).Bool()
	return object.With(key, ifTrue(set))
}
