package contract

import (
	"slices"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// dropNulls removes the nulls that stand for properties left out: those that
// none of the schemas which may apply, all parts of root, admits.
func dropNulls(root, v value.Value, schemas []value.Value) value.Value {
	within := func(part func(schema value.Value) value.Value) (parts []value.Value) {
		for _, schema := range alternatives(root, schemas...) {
			if part := part(schema); !part.IsZero() {
				parts = append(parts, part)
			}
		}
		return parts
	}
	switch v.Kind() {
	case value.KindList:
		schemas := within(func(schema value.Value) value.Value { return schema.Get("items") })
		return reshape.Parts(v, func(item value.Value) value.Value { return dropNulls(root, item, schemas) })
	case value.KindObject:
		var members []value.Member
		for name, member := range v.Members() {
			schemas := within(func(schema value.Value) value.Value { return schema.Get("properties").Get(name) })
			if member.Kind() != value.KindNull || len(schemas) == 0 || admitsNull(root, schemas...) {
				members = append(members, value.Member{Name: name, Value: dropNulls(root, member, schemas)})
			}
		}
		return value.Object(members...)
	}
	return v
}

func admitsNull(root value.Value, schemas ...value.Value) bool {
	return slices.ContainsFunc(alternatives(root, schemas...), func(schema value.Value) bool {
		constants := constantsOf(schema)
		return slices.Contains(typesOf(schema), "null") && (constants.IsZero() || has(constants, value.Null()))
	})
}

// alternatives follows references and unions to the schemas that say something
// themselves. It ends, since a schema that applies itself in place is never admitted.
func alternatives(root value.Value, schemas ...value.Value) (leaves []value.Value) {
	for _, schema := range schemas {
		if ref, ok := schema.Get("$ref").Text(); ok {
			leaves = append(leaves, alternatives(root, reshape.Follow(root, ref))...)
		} else if _, branches := branchesOf(schema); branches != nil {
			leaves = append(leaves, alternatives(root, branches...)...)
		} else {
			leaves = append(leaves, schema)
		}
	}
	return leaves
}
