package morph

import (
	"reflect"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// The limits on a row, whether it is written in the file or made of a pulse's item.
const (
	maxFacts    = 24
	MaxFactSize = 2 << 10 // bytes
	maxRuns     = 4
)

func (*Row) takes(string) bool { return true }

func (row *Row) finish(*reader, document.Node) *fault {
	if row.Attach == ownImage && row.Image != "" {
		row.Attach = row.Image
	}
	return nil
}

// readFacts reads the keys that are no part of the card. In a map, one that is no template is a fault.
func (row *Row) readFacts(r *reader, n document.Node, isMap bool) *fault {
	own := fieldsOf(reflect.TypeFor[Row]())
	given := row.Fields
	row.Fields = nil
	for _, key := range n.Get("fields").WrittenKeys() {
		if text, ok := given[key]; ok {
			row.addFact(r, n.Get("fields").Get(key), key, text)
		}
	}
	for _, key := range n.WrittenKeys() {
		at := n.Get(key)
		// A map's tag is both: the chip, and a fact that a list can filter by.
		isOwn := slices.ContainsFunc(own, func(f field) bool { return f.key == key }) && (!isMap || key != "tag")
		if isOwn || isUnset(at) {
			continue
		}
		if isEffect(key, at.Value, isMap) {
			row.addAction(r, n, key)
			continue
		}
		var text string
		switch broken := readInto(r, at, &text, rules{}); {
		case broken == nil:
			row.addFact(r, at, key, text)
		case isMap:
			return broken
		default:
			r.drop(at, broken)
		}
	}
	runs := 0
	row.Actions = slices.DeleteFunc(row.Actions, func(a Action) bool {
		if a.Run != nil {
			runs++
		}
		return a.Run != nil && runs > maxRuns
	})
	if runs > maxRuns {
		r.note(Dropped, faultAt(n.Get("actions"), "over the limit of %d runs a row, so the last are dropped", maxRuns))
	}
	return nil
}

// isEffect tells "state": {"inc": …} from "state": "{{state}}", which is a fact.
func isEffect(key string, v value.Value, isMap bool) bool {
	switch key {
	case "run", "call", "state", "layout":
		return v.Kind() == value.KindObject
	case "open":
		return v.Kind() == value.KindText && !strings.Contains(v.TextOrEmpty(), "{{")
	case "copy":
		return !isMap
	}
	return false
}

func (row *Row) addAction(r *reader, n document.Node, key string) {
	var action Action
	for _, f := range fieldsOf(reflect.TypeFor[Action]()) {
		if f.key != key {
			continue
		}
		if broken := r.readField(n.Get(key), reflect.ValueOf(&action).Elem().FieldByIndex(f.index), f); broken != nil {
			r.drop(n.Get(key), broken)
		}
	}
	if action.Label = action.verb(); action.Label != "" {
		row.Actions = append(row.Actions, action)
	}
}

func (row *Row) addFact(r *reader, at document.Node, key, text string) {
	if _, ok := row.Fields[key]; !ok && len(row.Fields) == maxFacts {
		r.drop(at, faultAt(at, "over the limit of %d facts a row", maxFacts))
		return
	}
	if len(text) > MaxFactSize {
		r.note(Adjusted, faultAt(at, "over the limit of 2 KB a fact, so it is shortened"))
		text = shorten(text, MaxFactSize-len("…"))
	}
	if row.Fields == nil {
		row.Fields = make(map[string]string)
	}
	row.Fields[key] = text
}
