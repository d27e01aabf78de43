package contract

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// errOpen is for a schema that leaves room which structured output would close:
// an object with no listed properties, say, could only come back empty.
var errOpen = errors.New("the schema is open")

var (
	// formats are those that both providers enforce.
	formats = []string{"date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"}
	// untold are the keywords that a description need not repeat, because the
	// reduced schema says the same or they say nothing of an answer.
	untold = []string{
		"$anchor", "$comment", "$defs", "$id", "$ref", "$schema", "additionalProperties", "const", "definitions",
		"description", "enum", "items", "properties", "propertyOrder", "required", "type",
	}
)

// A reducer cuts a schema down to its shape, which is all that every server
// takes. References are written out, unless they recur.
type reducer struct {
	Dialect
	root value.Value

	following []string    // the references that lead to the part at hand
	recurring []string    // a reference's place here is its name in defs
	defs      value.Value // the reduced schemas of those

	size         Size
	depth, parts int
}

func reduceRoot(schema value.Value, dialect Dialect) (reduced value.Value, wrapped bool, err error) {
	r := reducer{Dialect: dialect, root: schema}
	if reduced, err = r.reduce(schema); err != nil {
		return value.Value{}, false, err
	}
	if wrapped = reduced.Get("type").TextOrEmpty() != "object"; wrapped {
		reduced = closed(value.Object().With("type", value.Text("object")), []value.Member{{Name: wrapperKey, Value: reduced}}, []string{wrapperKey})
		r.size.Properties++
		r.size.Depth++
	}
	return reduced.With("$defs", r.defs), wrapped, r.size.within(dialect.Most)
}

func (r *reducer) reduce(schema value.Value) (reduced value.Value, err error) {
	if r.parts++; r.parts > mostParts {
		return value.Value{}, fmt.Errorf("it has over %d parts once its references are written out", mostParts)
	}
	rest := schema
	for _, keyword := range untold {
		rest = rest.With(keyword, value.Value{})
	}
	if ref, ok := schema.Get("$ref").Text(); ok && schema.Get("properties").IsZero() {
		reduced, err = r.reference(ref)
	} else if keyword, branches := branchesOf(schema); branches != nil {
		reduced, err = r.union(branches)
		rest = rest.With(keyword, value.Value{})
	} else {
		reduced, err = r.typed(schema)
		rest = rest.With("$ref", schema.Get("$ref"))
	}
	if err != nil {
		return value.Value{}, err
	}
	if format := rest.Get("format"); reduced.Get("type").TextOrEmpty() == "string" && slices.Contains(formats, format.TextOrEmpty()) {
		reduced, rest = reduced.With("format", format), rest.With("format", value.Value{})
	}
	if addsShape(rest) {
		return value.Value{}, errOpen
	}
	return described(reduced, schema.Get("description").TextOrEmpty(), rest), nil
}

// addsShape reports whether dropped keywords may ask for parts that the reduced
// schema would forbid. It errs on the side of yes, which costs only enforcement.
func addsShape(dropped value.Value) bool {
	signs := []string{`"properties":`, `"patternProperties":`, `"unevaluatedProperties":{`, `"prefixItems":`, `"$ref":`, `"$dynamicRef":`}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(dropped.String(), sign) })
}

// described tells in words what the reduced schema no longer enforces.
func described(reduced value.Value, description string, dropped value.Value) value.Value {
	lines := []string{description, reduced.Get("description").TextOrEmpty()}
	if dropped.Len() > 0 {
		lines = append(lines, "Must also meet: "+dropped.String())
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if len(lines) == 0 {
		return reduced
	}
	if !reduced.Get("$ref").IsZero() { // which may have nothing beside it
		reduced = anyOf(reduced)
	}
	return reduced.With("description", value.Text(strings.Join(lines, "\n")))
}

func (r *reducer) reference(ref string) (value.Value, error) {
	if slices.Contains(r.following, ref) {
		if !r.Recursive {
			return value.Value{}, fmt.Errorf("it refers to itself through %q, and the provider takes no recursion", ref)
		}
		if !slices.Contains(r.recurring, ref) {
			r.recurring = append(r.recurring, ref)
		}
		return value.Object().With("$ref", value.Text("#/$defs/"+r.defName(ref))), nil
	}
	r.following = append(r.following, ref)
	reduced, err := r.reduce(reshape.Follow(r.root, ref))
	r.following = r.following[:len(r.following)-1]
	if slices.Contains(r.recurring, ref) {
		r.defs = r.defs.With(r.defName(ref), reduced)
	}
	return reduced, err
}

func (r *reducer) defName(ref string) string {
	return "part" + strconv.Itoa(slices.Index(r.recurring, ref))
}

func (r *reducer) union(branches []value.Value) (_ value.Value, err error) {
	for i := range branches {
		if branches[i], err = r.reduce(branches[i]); err != nil {
			return value.Value{}, err
		}
	}
	if len(branches) == 1 {
		return branches[0], nil
	}
	r.size.Unions++
	return anyOf(branches...), nil
}

func (r *reducer) typed(schema value.Value) (reduced value.Value, err error) {
	types, constants := typesOf(schema), constantsOf(schema)
	isObject, isList := slices.Contains(types, "object"), slices.Contains(types, "array")
	switch {
	case len(types) == 0, !constants.IsZero() && (isObject || isList):
		return value.Value{}, errOpen
	case len(types) == 1:
		reduced = reduced.With("type", value.Text(types[0]))
	default:
		reduced = reduced.With("type", value.Texts(types))
		r.size.Unions++
	}
	r.size.Constants += constants.Len()
	reduced = reduced.With("enum", constants)
	if isList {
		items, err := r.reduce(schema.Get("items"))
		if err != nil {
			return value.Value{}, err
		}
		reduced = reduced.With("items", items)
	}
	if isObject {
		return r.object(schema, reduced)
	}
	return reduced, nil
}

func (r *reducer) object(schema, reduced value.Value) (value.Value, error) {
	if isOpenObject(schema) {
		return value.Value{}, errOpen
	}
	r.depth++
	defer func() { r.depth-- }()
	r.size.Depth = max(r.size.Depth, r.depth)

	var members []value.Member
	var required []string
	for name, property := range organism.OrderedProperties(schema) {
		part, err := r.reduce(property)
		if err != nil {
			return value.Value{}, err
		}
		optional := !has(schema.Get("required"), value.Text(name))
		if optional && r.AllRequired && !admitsNull(r.root, property) {
			part = anyOf(part, value.Object().With("type", value.Text("null")))
		}
		if !optional || r.AllRequired {
			required = append(required, name)
		}
		members = append(members, value.Member{Name: name, Value: part})
	}
	r.size.Properties += len(members)
	r.size.Optional += len(members) - len(required)
	return closed(reduced, members, required), nil
}

// isOpenObject reports whether a schema wants properties that it does not list.
// One that lists some and is silent on the rest is taken to want only those.
func isOpenObject(schema value.Value) bool {
	listed, others := schema.Get("properties"), schema.Get("additionalProperties")
	for name := range schema.Get("required").Items() {
		if listed.Get(name.TextOrEmpty()).IsZero() {
			return true
		}
	}
	if others.IsZero() {
		return listed.Len() == 0
	}
	return !others.Equal(value.Bool(false))
}

func closed(schema value.Value, members []value.Member, required []string) value.Value {
	order := make([]string, len(members))
	for i, member := range members {
		order[i] = member.Name
	}
	return schema.With("propertyOrder", value.Texts(order)).With("properties", value.Object(members...)).
		With("required", value.Texts(required)).With("additionalProperties", value.Bool(false))
}

func anyOf(branches ...value.Value) value.Value {
	return value.Object().With("anyOf", value.List(branches...))
}
