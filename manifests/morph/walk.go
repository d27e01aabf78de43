package morph

import (
	"iter"
	"reflect"
	"slices"
	"strings"
)

// AllBlocks yields every block of the morph, at any depth, in the order of the file's types.
func (f *File) AllBlocks() iter.Seq[Block] { return walk[Block](f) }

// walk yields every part under root whose pointer is a T. Since it follows the
// types, a new place for blocks or controls cannot be overlooked.
func walk[T, Root any](root *Root) iter.Seq[T] {
	return func(yield func(T) bool) { visit(reflect.ValueOf(root), yield) }
}

func visit[T any](v reflect.Value, yield func(T) bool) bool {
	var parts []reflect.Value
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil() || visit(v.Elem(), yield)
	case reflect.Slice:
		for _, item := range v.Seq2() {
			parts = append(parts, item)
		}
	case reflect.Map:
		for _, key := range sortedKeys(v) {
			item := reflect.New(v.Type().Elem())
			item.Elem().Set(v.MapIndex(key))
			parts = append(parts, item)
		}
	case reflect.Struct:
		if part, ok := reflect.TypeAssert[T](v.Addr()); ok && !yield(part) {
			return false
		}
		for f, member := range v.Fields() {
			if f.IsExported() && f.Tag.Get("json") != "-" && f.Type.Kind() != reflect.String {
				parts = append(parts, member)
			}
		}
	}
	return !slices.ContainsFunc(parts, func(part reflect.Value) bool { return !visit(part, yield) })
}

func sortedKeys(object reflect.Value) []reflect.Value {
	return slices.SortedFunc(object.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
}

// Parts returns the keys under which the morph has parts that work, such as surface and guards.
func (f *File) Parts() (keys []string) {
	v := reflect.ValueOf(f).Elem()
	fields := fieldsOf(v.Type())
	// The keys before the state say what the morph is, and add nothing.
	for _, field := range fields[slices.IndexFunc(fields, func(f field) bool { return f.key == "state" }):] {
		if part := v.FieldByIndex(field.index); !part.IsZero() && (part.Kind() == reflect.Pointer || part.Len() > 0) {
			keys = append(keys, field.key)
		}
	}
	return keys
}
