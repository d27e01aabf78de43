package morph

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/hole"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

const varOpening = "{{var:"

// varValues returns the defaults of the vars at n, overridden by the user's values.
func varValues(n document.Node, given map[string]string) map[string]string {
	var vars Vars
	vars.readFrom(new(reader), n, rules{max: maxVars}) // its problems are noted when the whole file is read
	values := make(map[string]string)
	for _, v := range vars {
		if v.Default != nil {
			values[v.Name] = *v.Default
		}
	}
	maps.Copy(values, given)
	return values
}

const maxVars = 24

func (vars *Vars) readFrom(r *reader, n document.Node, how rules) *fault {
	if n.Value.Kind() != value.KindObject {
		return r.readList(n, reflect.ValueOf(vars).Elem(), how)
	}
	names := n.WrittenKeys()
	for i, name := range names {
		at := n.Get(name)
		if len(*vars) == how.max {
			r.dropExtra(at, how.max, len(names)-i)
			break
		}
		// The entry keeps its place in the document, for its problems.
		entry := at
		if at.Value.Kind() != value.KindObject {
			entry.Value = value.Object(value.Member{Name: "default", Value: at.Value})
		}
		entry.Value = entry.Value.With("name", value.Text(name))
		var v Var
		if broken := readInto(r, entry, &v, rules{}); broken != nil {
			r.drop(at, broken)
			continue
		}
		*vars = append(*vars, v)
	}
	return nil
}

func (v *Var) identity() string { return v.Name }

// fillVars puts each var's value in its holes. A value is not searched for further vars.
func (r *reader) fillVars(text string) string {
	if !strings.Contains(text, "var:") {
		return text
	}
	return replaceHoles(text, func(source string) (string, bool) {
		name, isVar := strings.CutPrefix(source, "var:")
		name, filters, isFiltered := strings.Cut(name, "|")
		name = strings.TrimSpace(name)
		if !isVar || !isName(name) {
			return "", false
		}
		if len(r.usedVars) < maxVars && !slices.Contains(r.usedVars, name) {
			r.usedVars = append(r.usedVars, name)
		}
		filled, ok := r.vars[name]
		switch {
		case !ok:
			return varOpening + strings.TrimPrefix(source, "var:") + "}}", true
		case isFiltered:
			scope := value.Object(value.Member{Name: "value", Value: value.Text(filled)})
			return hole.Parse("{{value |" + filters + "}}").Fill(hole.Scope{scope}), true
		}
		return filled, true
	})
}

func (r *reader) fillValue(v value.Value) value.Value {
	if !strings.Contains(v.String(), "var:") {
		return v
	}
	switch v.Kind() {
	case value.KindText:
		return value.Text(r.fillVars(v.TextOrEmpty()))
	case value.KindList:
		var items []value.Value
		for item := range v.Items() {
			items = append(items, r.fillValue(item))
		}
		return value.List(items...)
	default:
		var members []value.Member
		for name, member := range v.Members() {
			members = append(members, value.Member{Name: name, Value: r.fillValue(member)})
		}
		return value.Object(members...)
	}
}

// replaceHoles replaces each {{hole}} for whose trimmed content fill has a value.
func replaceHoles(text string, fill func(source string) (string, bool)) string {
	var out strings.Builder
	for {
		before, rest, closed := strings.Cut(text, "}}")
		if !closed {
			return out.String() + text
		}
		piece := text[:len(before)+len("}}")]
		if open := strings.LastIndex(before, "{{"); open >= 0 {
			if filled, ok := fill(strings.TrimSpace(before[open+len("{{"):])); ok {
				piece = before[:open] + filled
			}
		}
		out.WriteString(piece)
		text = rest
	}
}
