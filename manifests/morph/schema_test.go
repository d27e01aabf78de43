package morph

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/morphogen-go/morphogen/organism/value"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema, the guide's reference and the expected output")

// golden compares text with a file, or with -update rewrites the file.
func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s is out of date; run with -update, and read the change:\n%s", path, diff)
	}
}

func TestSchemaFollowsTheTypes(t *testing.T) {
	g := schemaWriter{comments: comments(t), seen: map[string]bool{}}
	root := g.object(reflect.TypeFor[File](), "")
	text := `{
  "$schema": "https://json-schema.org/draft/2020-12/schema",
  "title": "Morph",
  "$comment": "Generated from the types of package morph. \"morphogen morph check\" checks more than a schema can say.",
  ` + root + `,
  "$defs": {
    ` + strings.Join(g.defs, ",\n    ") + `
  }
}
`
	golden(t, "../schemas/morph.schema.json", text)
}

// comments maps "Type" and "Type.Field" to their comments, as sentences about a file's keys.
func comments(t *testing.T) map[string]string {
	found := map[string]string{}
	add := func(key, name string, doc *ast.CommentGroup) {
		text := strings.Join(strings.Fields(doc.Text()), " ")
		for _, verb := range []string{" is ", " are ", " "} {
			if rest, ok := strings.CutPrefix(text, name+verb); ok {
				text = strings.ToUpper(rest[:1]) + rest[1:]
				break
			}
		}
		found[key] = strings.NewReplacer("Https:", "https:", "Bun,", "bun,", "Surface,", "surface,").Replace(text)
	}
	for _, name := range []string{"file.go", "action.go", "block.go"} {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.GenDecl)
			if !ok || decl.Tok != token.TYPE {
				continue
			}
			spec, _ := decl.Specs[0].(*ast.TypeSpec)
			add(spec.Name.Name, spec.Name.Name, decl.Doc)
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, f := range fields.Fields.List {
					if len(f.Names) > 0 {
						add(spec.Name.Name+"."+f.Names[0].Name, f.Names[0].Name, f.Doc)
					}
				}
			}
		}
	}
	found["Block"] = "Something to show."
	return found
}

// schemaWriter writes JSON by hand, so that each key has one line and the keys keep their order.
type schemaWriter struct {
	comments map[string]string
	seen     map[string]bool
	defs     []string
}

const (
	texts      = `"type": ["array", "string"], "items": {"type": "string"}`
	stateValue = `"type": ["string", "number", "boolean", "array"], "items": {"type": "string"}`
)

// byHand describes what the tags cannot: the forms that a selfReader or keyTaker reads.
var byHand = map[string]string{
	"Days":         `"type": ["array", "string"], "items": {"type": ["string", "integer"]}`,
	"GridColumns":  `"enum": [1, 2, 3, 4, 5, 6, "auto"]`,
	"Instructions": `"type": ["string", "object"], "maxLength": 4000, "propertyNames": {"enum": ` + list(append(Choices(RuleWhen{}, "mode"), "*")) + `}, "additionalProperties": {"type": "string", "maxLength": 4000}`,
	"Vars":         `"type": ["array", "object"], "maxItems": 24, "items": {"$ref": "#/$defs/Var"}, "maxProperties": 24, "additionalProperties": {"type": ["string", "number", "boolean", "object"]}`,
	"When.time":    `"type": ["string", "array", "object"]`,
	"Call.confirm": `"type": ["boolean", "string"]`,
	"Row.fields":   `"type": "object", "maxProperties": 24, "additionalProperties": {"type": ["string", "number", "boolean"]}`,
}

var takenKeys = map[string][]string{
	"File":   {`"$schema": {"type": "string"}`, `"id": {"type": "string", "description": "Ignored: a morph's id is its file's name."}`},
	"Timer":  {`"minutes": {"type": "number", "exclusiveMinimum": 0, "maximum": 1440}`},
	"Kanban": {`"runOn": {` + texts + `}`},
	"Run":    {`"runOn": {` + texts + `}`},
	"Row":    {`"run": {"$ref": "#/$defs/Run"}`, `"call": {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/Call"}]}`, `"state": {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/StateOp"}]}`, `"layout": {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/Layout"}]}`},
}

var patterns = map[string]string{
	"key": `^[A-Za-z0-9_-]{1,64}$`, "name": `^[A-Za-z0-9_]{1,64}$`, "slug": `^[a-z0-9][a-z0-9-]{0,23}$`,
	"command": `^/?[A-Za-z0-9-]{2,24}$`, "color": `^#([0-9a-fA-F]{3}){1,2}$`, "clock": `^[0-2]?[0-9]:[0-5][0-9]$`,
	"number": `^-?[0-9.]+$`, "flag": `^(true|false)$`, "link": `^https?://`, "image": `^https?://`, "attachment": `^https?://`,
	"frame": `^(https://|ui://|\{\{var:)`, "request": `^(https?://|\{\{var:)`, "feed": `^((https?|wss?|engine|files)://|\{\{var:)`,
	"keys": `^((mod|shift|alt)\+){1,2}[a-z0-9]$`, "helper": `^(bun|node|python3|python|deno) `,
}

func list(words []string) string {
	return strings.ReplaceAll(value.Texts(words).String(), `","`, `", "`)
}

func (g *schemaWriter) described(key, schema string) string {
	if text := g.comments[key]; text != "" {
		return strings.TrimPrefix(schema+`, "description": `+value.Text(text).String(), ", ")
	}
	return schema
}

func (g *schemaWriter) ref(name string, define func() string) string {
	if !g.seen[name] {
		g.seen[name] = true
		i := len(g.defs)
		g.defs = append(g.defs, "")
		definition := define()
		g.defs[i] = fmt.Sprintf("%q: {\n      %s\n    }", name, definition)
	}
	return `"$ref": "#/$defs/` + name + `"`
}

func (g *schemaWriter) of(t reflect.Type, how rules) string {
	limit := func(keyword string) string {
		if n := max(how.max, how.bytes); n > 0 {
			return fmt.Sprintf(", %q: %d", keyword, n)
		}
		return ""
	}
	switch {
	case byHand[t.Name()] != "":
		if t.Name() == "Vars" {
			g.of(t.Elem(), rules{})
		}
		return g.ref(t.Name(), func() string { return g.described(t.Name(), byHand[t.Name()]) })
	case t == reflect.TypeFor[value.Value]() && how.format == "state":
		return stateValue
	case t == reflect.TypeFor[value.Value]():
		return ""
	case t == reflect.TypeFor[Block]():
		return g.ref("Block", g.block)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return g.of(t.Elem(), how)
	case reflect.Struct:
		return g.ref(t.Name(), func() string { return g.object(t, "    ") })
	case reflect.Slice:
		kind := `"array"`
		if t.Elem().Kind() == reflect.String {
			kind = `["array", "string"]`
		}
		return `"type": ` + kind + limit("maxItems") + `, "items": {` + g.of(t.Elem(), how.forItems()) + `}`
	case reflect.Map:
		return `"type": "object"` + limit("maxProperties") + `, "additionalProperties": {` + g.of(t.Elem(), how.forItems()) + `}`
	case reflect.Bool:
		return `"type": "boolean"`
	case reflect.Float64:
		return `"type": "number"`
	case reflect.Int:
		if how.most != 0 {
			return fmt.Sprintf(`"type": "integer", "minimum": %d, "maximum": %d`, how.least, how.most)
		}
		return `"type": "integer"`
	}
	words := `"enum": ` + list(how.words)
	const template = `{"type": "string", "pattern": "\\{\\{"}`
	switch {
	case how.format == "tone":
		return g.ref("Tone", func() string { return `"anyOf": [{"enum": ` + list(tones()) + `}, ` + template + `]` })
	case how.words != nil && how.holes:
		return `"anyOf": [{` + words + `}, ` + template + `]`
	case how.words != nil:
		return words
	}
	kind := `["string", "number"]`
	if how.format == "flag" || how.format == "sound" || how.format == "attachment" {
		kind = `["string", "boolean"]`
	} else if how.format != "" && how.format != "number" {
		kind = `"string"`
	}
	schema := `"type": ` + kind + limit("maxLength")
	if pattern := patterns[how.format]; pattern != "" {
		if how.holes {
			pattern += `|\{\{`
		}
		schema += `, "pattern": ` + value.Text(pattern).String()
	}
	return schema
}

func (g *schemaWriter) block() string {
	var kinds, cases []string
	for _, b := range Kinds() {
		kinds = append(kinds, b.Kind())
		cases = append(cases, fmt.Sprintf(`{"if": {"properties": {"kind": {"const": %q}}}, "then": {%s}}`, b.Kind(), g.of(reflect.TypeOf(b), rules{})))
	}
	return g.described("Block", `"type": "object", "required": ["kind"]`) + ",\n      " +
		`"properties": {"kind": {"enum": ` + list(kinds) + "}},\n      \"allOf\": [\n        " + strings.Join(cases, ",\n        ") + "\n      ]"
}

// ownFields returns a part's fields, less those of the Effects that it embeds, and where each is declared.
func ownFields(t reflect.Type) (fields []field, declared []string, hasEffects bool) {
	effects, hasEffects := t.FieldByName("Effects")
	for _, f := range fieldsOf(t) {
		if hasEffects && len(f.index) > len(effects.Index) && slices.Equal(f.index[:len(effects.Index)], effects.Index) {
			continue
		}
		owner := t
		if len(f.index) > 1 {
			owner = t.FieldByIndex(f.index[:len(f.index)-1]).Type
		}
		fields, declared = append(fields, f), append(declared, owner.Name()+"."+t.FieldByIndex(f.index).Name)
	}
	return fields, declared, hasEffects
}

func (g *schemaWriter) object(t reflect.Type, indent string) string {
	var properties, required, either []string
	if b, ok := reflect.TypeAssert[Block](reflect.New(t)); ok {
		properties = append(properties, fmt.Sprintf(`"kind": {"const": %q}`, b.Kind()))
	}
	kind := `"object"`
	fields, declared, hasEffects := ownFields(t)
	for i, f := range fields {
		schema := byHand[t.Name()+"."+f.key]
		if schema == "" {
			schema = g.of(t.FieldByIndex(f.index).Type, f.rules)
		}
		if !f.initial.IsZero() {
			schema += `, "default": ` + f.initial.String()
		}
		properties = append(properties, fmt.Sprintf("%q: {%s}", f.key, g.described(declared[i], schema)))
		for _, other := range f.others {
			properties = append(properties, fmt.Sprintf(`%q: {%s, "description": "The same as %s."}`, other, schema, f.key))
		}
		switch {
		case f.required && f.others != nil:
			for _, key := range append([]string{f.key}, f.others...) {
				either = append(either, fmt.Sprintf(`{"required": [%q]}`, key))
			}
		case f.required:
			required = append(required, f.key)
		}
		if f.plain {
			kind = `["object", "string", "number"]`
		}
	}
	if t.Name() == "Effects" {
		kind = `["object", "string", "number"]` // as the part that embeds it may be
	}
	head := g.described(t.Name(), `"type": `+kind)
	if required != nil {
		head += `, "required": ` + list(required)
	}
	if either != nil {
		head += `, "anyOf": [` + strings.Join(either, ", ") + `]`
	}
	switch {
	case hasEffects:
		head += ", " + g.of(reflect.TypeFor[Effects](), rules{}) + `, "unevaluatedProperties": false`
	case t.Name() == "Row":
		head += `, "additionalProperties": {"type": ["string", "number", "boolean"]}`
	case t.Name() != "Effects":
		head += `, "additionalProperties": false`
	}
	line := "\n  " + indent
	return head + "," + line + `"properties": {` + line + "  " + strings.Join(append(properties, takenKeys[t.Name()]...), ","+line+"  ") + line + "}"
}

// TestGuideFollowsTheTypes keeps the list of keys at the guide's end in step.
func TestGuideFollowsTheTypes(t *testing.T) {
	const heading = "## Every key\n"
	docs := comments(t)
	var out strings.Builder
	out.WriteString("\nA `*` marks a required key, `=` a default, and a number the most items or characters. `+effects` adds the keys of Effects.\n\n")
	queue := []reflect.Type{reflect.TypeFor[File](), reflect.TypeFor[Effects]()}
	var describe func(t reflect.Type) string
	describe = func(t reflect.Type) string {
		switch t.Kind() {
		case reflect.Pointer:
			return describe(t.Elem())
		case reflect.Slice:
			return "[" + describe(t.Elem()) + "]"
		case reflect.Map:
			return "{" + describe(t.Elem()) + "}"
		case reflect.Interface:
			return "block"
		case reflect.Bool:
			return "bool"
		case reflect.Int, reflect.Float64:
			return "number"
		case reflect.String:
			return "text"
		}
		if t == reflect.TypeFor[value.Value]() {
			return "json"
		}
		if !slices.Contains(queue, t) {
			queue = append(queue, t)
		}
		return t.Name()
	}
	for i := 0; i < len(queue); i++ { //nolint:intrange // The queue grows.
		t := queue[i]
		name := t.Name()
		if b, ok := reflect.TypeAssert[Block](reflect.New(t)); ok {
			name = fmt.Sprintf("kind %q", b.Kind())
			if t.Name() == "Checkbox" {
				name += " (Checkbox)"
			}
		}
		var keys []string
		fields, _, hasEffects := ownFields(t)
		for _, f := range fields {
			if f.key == "source" || f.key == "signature" || f.key == "enabled" {
				continue // the app's to write
			}
			key := f.key
			if f.required {
				key += "*"
			}
			kind := describe(t.FieldByIndex(f.index).Type)
			switch {
			case f.words != nil:
				key += " " + strings.Replace(kind, "text", strings.Join(f.words, "|"), 1)
			case kind != "text":
				key += " " + kind
			}
			if f.max > 0 && (kind != "text" || f.max >= 2000) {
				key += fmt.Sprint(" ", f.max)
			}
			if !f.initial.IsZero() {
				key += " =" + strings.Trim(f.initial.String(), `"`)
			}
			keys = append(keys, key)
		}
		if hasEffects {
			keys = append(keys, "+effects")
		}
		fmt.Fprintf(&out, "- **%s**: %s `%s`\n", name, docs[t.Name()], strings.Join(keys, ", "))
		if i == len(queue)-1 && !slices.Contains(queue, reflect.TypeFor[Heading]()) {
			for _, b := range Kinds() {
				describe(reflect.TypeOf(b))
			}
		}
	}
	prose, _, _ := strings.Cut(Guide, heading)
	golden(t, "guide.md", prose+heading+out.String())
}
