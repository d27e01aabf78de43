package a2ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/morphogen-go/morphogen/organism/value"
)

const maxStateKeys = 32

// scope is the path of the list's item that a repeated component stands for.
type scope []string

func (s scope) resolve(pointer string) []string {
	if strings.HasPrefix(pointer, "/") {
		return steps(pointer)
	}
	return slices.Concat(s, steps(pointer))
}

func pointerTo(path []string) string { return "/" + strings.Join(path, "/") }

// stateKey returns the key of the state that stands for a path of the data model, or "" if the state is full.
func (im *importer) stateKey(path []string, initial value.Value) string {
	if key, ok := im.keys[pointerTo(path)]; ok || len(im.file.State) == maxStateKeys {
		return key
	}
	stem := cmp.Or(identifier(strings.Join(path, "_"), 56), "value")
	key := stem
	for n := 2; !im.file.State[key].IsZero(); n++ {
		key = fmt.Sprint(stem, "_", n)
	}
	if text, ok := initial.Text(); ok {
		initial = value.Text(im.literal(text))
	}
	im.keys[pointerTo(path)], im.file.State[key] = key, initial
	return key
}

// identifier keeps what may stand in a key.
func identifier(text string, most int) string {
	text = strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, text)
	return strings.Trim(text[:min(len(text), most)], "_")
}

// inputKey returns the key that an input writes to. empty is its value where the model has none.
func (im *importer) inputKey(c component, empty value.Value) string {
	path, initial := []string{c.id}, c.Get("value")
	if pointer, ok := initial.Get("path").Text(); ok {
		path = c.scope.resolve(pointer)
		initial = im.data.at(path).value()
	}
	if initial.Kind() == value.KindList { // a choice
		initial = initial.Index(0)
	}
	if !initial.IsScalar() {
		initial = empty
	}
	key := im.stateKey(path, initial)
	if key == "" {
		im.lose("%s: a morph's state holds only %d values", c, maxStateKeys)
	}
	return key
}

// keepRestOfModel puts the values that nothing shows into the state, while there is room.
func (im *importer) keepRestOfModel(path []string, m *model) {
	switch pointer := pointerTo(path); {
	case im.used[pointer] || im.keys[pointer] != "" || im.passwords[pointer]:
	case m.isList && len(m.parts) > 0 || m.leaf.IsScalar() && im.stateKey(path, m.leaf) == "":
		im.lose("the data at %q: a morph's state holds no lists, and only %d values", pointer, maxStateKeys)
	default:
		for _, step := range slices.Sorted(maps.Keys(m.parts)) {
			im.keepRestOfModel(append(slices.Clip(path), step), m.parts[step])
		}
	}
}

// literal keeps text from being read as a template, in which it could name a setting or a secret.
func (im *importer) literal(text string) string {
	if strings.Contains(text, "{{") {
		im.lose(`"{{" in text, which would open a hole, became "{ {"`)
	}
	for strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{{", "{ {")
	}
	return text
}

// template turns a literal, a binding or a function's call into a morph's template.
func (im *importer) template(v value.Value, in scope) string {
	return im.render(v, in, true)
}

// fixed is template for a key that cannot follow the state.
func (im *importer) fixed(v value.Value, in scope) string { return im.render(v, in, false) }

func (im *importer) render(v value.Value, in scope, live bool) string {
	if name, ok := v.Get("call").Text(); ok {
		return im.call(name, v.Get("args"), in, live)
	}
	if pointer, ok := v.Get("path").Text(); ok {
		path := in.resolve(pointer)
		pointer = pointerTo(path)
		if im.passwords[pointer] || !im.spend(1) {
			return ""
		}
		im.used[pointer] = true
		v = im.data.at(path).value()
		// A list's items are written out, and would soon fill the state.
		isItem := len(in) > 0 && strings.HasPrefix(pointer+"/", pointerTo(in)+"/")
		if key := im.keys[pointer]; live && key != "" {
			return "{{state." + key + "}}"
		}
		if live && !isItem && (v.IsScalar() || v.IsZero()) {
			if key := im.stateKey(path, orElse(v, value.Text(""))); key != "" {
				return "{{state." + key + "}}"
			}
			im.lose("the binding to %q, whose value is written out: a morph's state holds only %d values", pointer, maxStateKeys)
		}
	}
	if !im.spend(v.Size() / bytesPerStep) {
		return ""
	}
	if text, ok := v.Text(); ok || v.Kind() == value.KindNull {
		return im.literal(text)
	}
	return im.literal(v.String())
}

func (im *importer) call(name string, args value.Value, in scope, live bool) string {
	subject := args.Get("value")
	if format, ok := subject.Text(); ok && name == "formatString" {
		return im.interpolate(format, in, live)
	}
	text := im.render(subject, in, live)
	hole, isHole := strings.CutSuffix(text, "}}")
	isHole = isHole && strings.HasPrefix(hole, "{{state.")
	switch name {
	case "formatString":
		return text
	case "pluralize":
		one, other := im.fixed(args.Get("one"), in), im.fixed(args.Get("other"), in)
		if hasAny(args, "zero", "two", "few", "many") {
			im.lose("pluralize: its forms other than one and other")
		}
		if isHole && one != "" && !strings.ContainsAny(one+other, ":|={}") {
			return hole + " | map:1=" + one + ":*=" + other + "}}"
		}
		if im.fixed(subject, in) == "1" && one != "" {
			return one
		}
		return other
	case "formatDate":
		im.lose("formatDate: its pattern")
		if isHole {
			return hole + " | date}}"
		}
		return text
	case "formatCurrency":
		im.lose("formatCurrency: its symbol, rounding and grouping")
		return text + " " + im.fixed(args.Get("currency"), in)
	case "formatNumber":
		im.lose("formatNumber: its rounding and grouping")
		return text
	}
	im.lose("the function %q", name)
	return ""
}

// interpolate expands each ${expression} of formatString.
func (im *importer) interpolate(format string, in scope, live bool) string {
	var out strings.Builder
	write := func(text string) {
		if strings.HasSuffix(out.String(), "{") && strings.HasPrefix(text, "{") {
			out.WriteByte(' ') // two pieces must not spell a hole between them
		}
		out.WriteString(text)
	}
	for {
		before, after, found := strings.Cut(format, "${")
		if unescaped, ok := strings.CutSuffix(before, `\`); ok && found {
			write(im.literal(unescaped + "${"))
			format = after
			continue
		}
		write(im.literal(before))
		if !found {
			return out.String()
		}
		e := expression{rest: after}
		v := e.read(0)
		if !e.take("}") {
			im.lose("formatString: an expression that cannot be read is left as text")
			write(im.literal("${" + after))
			return out.String()
		}
		write(im.render(v, in, live))
		format = e.rest
	}
}

// expression reads what stands inside ${…} into the JSON that means the same.
type expression struct{ rest string }

func (e *expression) take(token string) (found bool) {
	e.rest, found = strings.CutPrefix(strings.TrimLeft(e.rest, " "), token)
	return found
}

func (e *expression) word() string {
	e.rest = strings.TrimLeft(e.rest, " ")
	end := strings.IndexAny(e.rest, " (){},:")
	if end < 0 {
		end = len(e.rest)
	}
	word := e.rest[:end]
	e.rest = e.rest[end:]
	return word
}

func (e *expression) read(depth int) value.Value {
	if depth > maxDepth {
		e.rest = ""
		return value.Value{}
	}
	if e.take("${") {
		defer e.take("}")
		return e.read(depth + 1)
	}
	for _, quote := range []string{"'", `"`} {
		if e.take(quote) {
			var text string
			text, e.rest, _ = strings.Cut(e.rest, quote)
			return value.Text(text)
		}
	}
	word := e.word()
	if !e.take("(") {
		if literal, err := value.Parse([]byte(word)); err == nil {
			return literal
		}
		return object("path", value.Text(word))
	}
	var args []value.Member
	for name := e.word(); name != "" && e.take(":"); name = e.word() {
		args = append(args, value.Member{Name: name, Value: e.read(depth + 1)})
		e.take(",")
	}
	e.take(")")
	return object("call", value.Text(word)).With("args", value.Object(args...))
}

func orElse(v, other value.Value) value.Value {
	if v.IsZero() {
		return other
	}
	return v
}

func object(key string, v value.Value) value.Value {
	return value.Object(value.Member{Name: key, Value: v})
}
