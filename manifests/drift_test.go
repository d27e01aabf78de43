package manifests_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// probe marks, in testdata/keys.yaml, each object whose keys are to be compared.
const probe = "PROBE"

func TestSchemaAndLoaderKnowTheSameKeys(t *testing.T) {
	words := vocabulary(t)
	for name, template := range read(t, "testdata/keys.yaml").Root().Value.Members() {
		t.Run(name, func(t *testing.T) {
			pointer, probed := findProbe(t, template)
			fill := func(object value.Value) value.Value {
				return value.MustParse(strings.Replace(template.String(), probed.String(), object.With(probe, value.Value{}).String(), 1))
			}
			o, err := load(fill(probed))
			must(t, err)
			checkManifest(t, fill(probed), o)

			for _, key := range words {
				if !probed.Get(key).IsZero() || isSecondSpelling(name, key) {
					continue
				}
				manifest := fill(probed.With(key, value.Null()))
				_, err := load(manifest)
				loader := !saysUnknown(err, "key", key)
				schema := !refusedAt(manifestSchema().Validate(native(t, manifest)), "additionalProperties", pointer)
				if loader != schema {
					t.Errorf("%q: known to the loader: %t; to the schema: %t", key, loader, schema)
				}
			}
		})
	}
}

// isSecondSpelling covers an output that has both type and kind. Both refuse it,
// but only the loader does so by calling one of the two unknown.
func isSecondSpelling(object, key string) bool {
	return strings.HasSuffix(object, " output") && (key == "type" || key == "kind")
}

func TestSchemaAndLoaderKnowTheSameKinds(t *testing.T) {
	probes := read(t, "testdata/keys.yaml").Root().Value
	for _, kind := range vocabulary(t) {
		manifest := value.MustParse(fmt.Sprintf(`{"cells": [{"id": "a", "kind": %q}]}`, kind))
		_, err := load(manifest)
		loader := !saysUnknown(err, "value", kind)
		schema := !refusedAt(manifestSchema().Validate(native(t, manifest)), "enum", "/cells/0/kind")
		if loader != schema {
			t.Errorf("%q: known to the loader: %t; to the schema: %t", kind, loader, schema)
		}
		if loader && probes.Get(kind+" cell").IsZero() {
			t.Errorf("testdata/keys.yaml has no %s cell", kind)
		}
	}
}

// vocabulary returns every word that the loader's source or the schema has in
// quotes, and so every key and kind that either can know.
func vocabulary(t *testing.T) []string {
	t.Helper()
	texts := []string{schemaText("manifest.schema.json")}
	files, err := filepath.Glob("../organism/*.go")
	must(t, err)
	for _, file := range files {
		if !strings.HasSuffix(file, "_test.go") {
			source, err := os.ReadFile(file)
			must(t, err)
			texts = append(texts, string(source))
		}
	}
	words := map[string]bool{}
	for _, match := range regexp.MustCompile(`"(\$?[a-z]\w*)"`).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		words[match[1]] = true
	}
	return slices.Sorted(maps.Keys(words))
}

func findProbe(t *testing.T, template value.Value) (pointer string, probed value.Value) {
	t.Helper()
	walk(template, "", func(at string, v value.Value) {
		if !v.Get(probe).IsZero() {
			pointer, probed = at, v
		}
	})
	if probed.IsZero() {
		t.Fatalf("no object has the key %s", probe)
	}
	return pointer, probed
}

// walk visits v and all that is in it, each with its JSON pointer.
func walk(v value.Value, pointer string, visit func(string, value.Value)) {
	visit(pointer, v)
	for key, member := range v.Members() {
		walk(member, pointer+"/"+key, visit)
	}
	for i, item := range slices.Collect(v.Items()) {
		walk(item, pointer+"/"+strconv.Itoa(i), visit)
	}
}

// saysUnknown reports whether the loader refused a word as an unknown key or value.
func saysUnknown(err error, what, word string) bool {
	problems, _ := errors.AsType[document.Problems](err)
	message := fmt.Sprintf("unknown %s %q", what, word)
	return slices.ContainsFunc(problems, func(p document.Problem) bool { return p.Message == message })
}

// refusedAt reports whether err, or one of its causes, is that of the given
// keyword at the given place in the instance.
func refusedAt(err error, keyword, pointer string) bool {
	fault, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return false
	}
	for _, cause := range fault.Causes {
		if refusedAt(cause, keyword, pointer) {
			return true
		}
	}
	return fault.InstanceLocation == pointer && strings.HasSuffix(fault.KeywordLocation, "/"+keyword)
}
