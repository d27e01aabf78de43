package receipt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Difference is one place where two receipts disagree.
type Difference struct {
	Path  string      `json:"path"`  // of the cell, or "" for the run as a whole
	Field string      `json:"field"` // such as "outputs.value" or "effect#turn1.request.prompt"
	A     value.Value `json:"a,omitzero"`
	B     value.Value `json:"b,omitzero"`
}

// Diff lists every difference between two receipts: first those in what the
// runs were given, then those of effects and cells, and last those in the
// totals. It is empty only if their bytes are the same, signatures aside.
func Diff(a, b *Receipt) []Difference {
	a, b = a.Unsigned(), b.Unsigned()
	if bytes.Equal(a.text, b.text) {
		return nil
	}
	x, y := a.document(), b.document()
	var d differ
	given := []string{"manifestDigest", "host", "args"}
	for _, key := range given {
		d.compare("", key, x.Get(key), y.Get(key), fieldDepth)
	}
	d.effects(x.Get("effects"), y.Get("effects"))
	d.cells(x.Get("cells"), y.Get("cells"))

	done := slices.Concat(given, []string{"effects", "cells", "digest"})
	if a.ManifestDigest != b.ManifestDigest {
		done = append(done, "manifests")
	}
	for _, key := range unionOfKeys(x, y) {
		if !slices.Contains(done, key) {
			d.compare("", key, x.Get(key), y.Get(key), 1)
		}
	}
	if len(d.found) == 0 { // the digests of runs that differ in anything else go without saying
		return []Difference{{"", "digest", x.Get("digest"), y.Get("digest")}}
	}
	return d.found
}

// fieldDepth is how far a field's name reaches into a request or an argument.
const fieldDepth = 4

func (r *Receipt) document() value.Value {
	doc, _ := value.ParseWrapped(r.text, wrapping) // Seal wrote it, or Parse has read it
	return doc
}

type differ struct{ found []Difference }

// compare descends at most depth levels into objects to say where they differ.
func (d *differ) compare(path, field string, a, b value.Value, depth int) {
	switch {
	case a.Equal(b):
	case depth == 0 || a.Kind() != value.KindObject || b.Kind() != value.KindObject:
		d.found = append(d.found, Difference{path, field, a, b})
	default:
		for _, key := range unionOfKeys(a, b) {
			d.compare(path, strings.TrimPrefix(field+"."+key, "."), a.Get(key), b.Get(key), depth-1)
		}
	}
}

func (d *differ) cells(a, b value.Value) {
	if a.Kind() != b.Kind() {
		d.compare("", "cells", a, b, 0)
		return
	}
	for _, path := range unionOfKeys(a, b) {
		x, y := a.Get(path), b.Get(path)
		if status := x.Get("status"); !status.Equal(y.Get("status")) {
			d.compare(path, "status", status, y.Get("status"), 0) // the rest follows from it
		} else if x.Kind() == value.KindObject && y.Kind() == value.KindObject {
			d.compare(path, "", x, y, 2)
		} else {
			d.compare(path, "record", x, y, 0)
		}
	}
}

func (d *differ) effects(a, b value.Value) {
	before := len(d.found)
	unmatched := map[EffectID]value.Value{}
	for effect := range b.Items() {
		unmatched[effectOf(effect).EffectID] = effect
	}
	compare := func(id EffectID, x value.Value) {
		d.compare(id.Path, "effect"+id.suffix(), x, unmatched[id], fieldDepth)
		delete(unmatched, id)
	}
	for effect := range a.Items() {
		compare(effectOf(effect).EffectID, effect)
	}
	for effect := range b.Items() {
		compare(effectOf(effect).EffectID, value.Value{})
	}
	if len(d.found) == before { // the same effects may stand in another order
		d.compare("", "effects", a, b, 0)
	}
}

func unionOfKeys(a, b value.Value) []string {
	var keys []string
	for _, object := range []value.Value{a, b} {
		for key := range object.Members() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
