package hole

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A Form is JSON in which every text is a template. An object with the key "$"
// stands for what that key holds, under these options:
//
//	as     how it is filled: a [Mode]
//	max    the most characters of text, or the highest number
//	min    the lowest number
//	bytes  the most bytes of text
//	of     a template of the total that a number is a percentage of
//	or     the form that stands in for an absent result
//	if     a template; if it comes out empty, the result is absent
//	unless a template; unless it comes out empty, the result is absent
//	with   the form of an object that holes read before the rest of the scope
//
// Text that comes out empty under "$" is absent, and what is absent is left out
// of its list or object.
type Form struct {
	// Mode is empty for a plain text, list or object.
	Mode Mode
	// Template is that of a text.
	Template Template

	kind    value.Kind
	literal value.Value
	names   []string
	parts   []*Form
	options *options
}

type options struct {
	max, min         value.Value
	chars, bytes     int // the limits of text, or 0
	of, when, unless *Template
	with, or         *Form
}

// A Mode says how a part of a [Form] is filled.
type Mode string

// The modes. The first ones take a template.
const (
	AsText   Mode = "text"
	AsNumber Mode = "number" // absent if the text is none
	AsFlag   Mode = "flag"   // true, or else absent
	AsScalar Mode = "scalar" // the number or boolean in a lone hole, or else the text, even if empty
	AsValue  Mode = "value"  // whatever the first hole's path leads to
	AsLink   Mode = "link"   // absent unless it is http or https
	AsImage  Mode = "image"  // absent unless it is https, or http on this machine
	AsURL    Mode = "url"    // of a request
	AsGlob   Mode = "glob"   // a files:// URL
	AsHeader Mode = "header"
	AsQuery  Mode = "query" // a form-encoded body
	AsJSON   Mode = "json"  // text that spells JSON

	AsLiteral Mode = "literal" // any value, as it is
	AsPart    Mode = "part"    // an index into the parts that are given to Fill
	AsPaths   Mode = "paths"   // a list of paths: an object in which they give what they give in the scope
	AsMembers Mode = "members" // an object, whose own "$" is a key like any other
)

// ParseForm reads a form.
func ParseForm(v value.Value) *Form {
	inner := v.Get("$")
	if inner.IsZero() {
		return parsePlain(v)
	}
	var f *Form
	mode := Mode(v.Get("as").TextOrEmpty())
	switch mode {
	case AsLiteral, AsPart, AsPaths:
		f = &Form{literal: inner}
	case AsMembers:
		f = parsePlain(inner)
	default:
		if f = ParseForm(inner); f.options != nil {
			f = &Form{parts: []*Form{f}}
		} else if f.kind == value.KindText && mode == "" {
			mode = AsText
		}
	}
	f.Mode, f.options = mode, &options{
		max: v.Get("max"), min: v.Get("min"), chars: limit(v.Get("max")), bytes: limit(v.Get("bytes")),
		with: optionalForm(v.Get("with")), or: optionalForm(v.Get("or")),
		of: optionalTemplate(v.Get("of")), when: optionalTemplate(v.Get("if")), unless: optionalTemplate(v.Get("unless")),
	}
	return f
}

func limit(v value.Value) int {
	n, _ := v.Int()
	return int(min(max(n, 0), maxText))
}

func optionalForm(v value.Value) *Form {
	if v.IsZero() {
		return nil
	}
	return ParseForm(v)
}

func optionalTemplate(v value.Value) *Template {
	if text, ok := v.Text(); ok {
		return new(Parse(text))
	}
	return nil
}

func parsePlain(v value.Value) *Form {
	f := &Form{kind: v.Kind(), literal: v}
	if f.kind == value.KindText {
		f.Template = Parse(v.TextOrEmpty())
		return f
	}
	if text := v.String(); !strings.Contains(text, "{{") && !strings.Contains(text, `"$":`) {
		return &Form{literal: v}
	}
	for name, member := range v.Members() {
		f.names, f.parts = append(f.names, name), append(f.parts, ParseForm(member))
	}
	for item := range v.Items() {
		f.parts = append(f.parts, ParseForm(item))
	}
	return f
}

// Texts yields each part of the form that is a template, at any depth.
func (f *Form) Texts() iter.Seq[*Form] {
	return func(yield func(*Form) bool) {
		for queue := []*Form{f}; len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if next.kind == value.KindText && !yield(next) {
				return
			}
			queue = append(queue, next.parts...)
			if o := next.options; o != nil {
				queue = append(queue, slices.DeleteFunc([]*Form{o.with, o.or}, func(f *Form) bool { return f == nil })...)
			}
			for _, t := range next.furtherTemplates() {
				queue = append(queue, &Form{kind: value.KindText, Template: t})
			}
		}
	}
}

// furtherTemplates returns those of the options, and one for each of a list of paths.
func (f *Form) furtherTemplates() (templates []Template) {
	if f.options == nil {
		return nil
	}
	for _, t := range []*Template{f.options.of, f.options.when, f.options.unless} {
		if t != nil {
			templates = append(templates, *t)
		}
	}
	if f.Mode == AsPaths {
		for path := range f.literal.Items() {
			templates = append(templates, Parse("{{"+path.TextOrEmpty()+"}}"))
		}
	}
	return templates
}

// Holes lists the holes of all the form's templates.
func (f *Form) Holes() (holes []Hole) {
	for text := range f.Texts() {
		holes = append(holes, text.Template.holes...)
	}
	return holes
}

// Fill returns the form filled in, which may be absent. parts is a list.
func (f *Form) Fill(scope Scope, parts value.Value) value.Value {
	o := f.options
	if o == nil {
		return f.fill(scope, parts)
	}
	if o.with != nil {
		scope = slices.Concat(Scope{o.with.Fill(scope, parts)}, scope)
	}
	if o.when != nil && o.when.Fill(scope) == "" || o.unless != nil && o.unless.Fill(scope) != "" {
		return value.Value{}
	}
	if v := f.fill(scope, parts); !v.IsZero() || o.or == nil {
		return v
	}
	return o.or.Fill(scope, parts)
}

func (f *Form) fill(scope Scope, parts value.Value) value.Value {
	switch {
	case f.kind == value.KindText:
		return f.fillText(scope)
	case f.kind == value.KindObject:
		members := make([]value.Member, 0, 20) // which stays on the stack
		for i, part := range f.parts {
			members = append(members, value.Member{Name: f.names[i], Value: part.Fill(scope, parts)})
		}
		return value.Object(members...)
	case f.kind == value.KindList:
		items := make([]value.Value, len(f.parts))
		for i, part := range f.parts {
			items[i] = part.Fill(scope, parts)
		}
		return value.List(items...)
	case f.parts != nil:
		return f.parts[0].Fill(scope, parts)
	case f.Mode == AsPart:
		index, _ := f.literal.Int()
		return parts.Index(int(index))
	case f.Mode == AsPaths:
		kept := value.Object()
		for text := range f.literal.Items() {
			path := ParsePath(text.TextOrEmpty())
			v := scope.Get(path)
			if own := path.inState(); own != nil { // apart from what {{state}} gives
				path = own
			}
			kept = withPath(kept, path, v)
		}
		return kept
	}
	return f.literal
}

// withPath sets a path in an object, unless it leads somewhere already.
func withPath(object value.Value, path Path, v value.Value) value.Value {
	switch {
	case v.IsZero() || len(path) > 0 && !path.In(object).IsZero():
		return object
	case len(path) == 0:
		return v
	case !object.IsZero() && object.Kind() != value.KindObject:
		// A shorter path has led to this in another layer, and [Render] still gives it.
		object = value.Object().With("text", value.Text(Render(object)))
	}
	return object.With(path[0], withPath(object.Get(path[0]), path[1:], v))
}

func (f *Form) fillText(scope Scope) value.Value {
	t := &f.Template
	switch f.Mode {
	case "":
		if len(t.holes) == 0 {
			return f.literal
		}
		return value.Text(t.Fill(scope))
	case AsText:
		// Most of a row is fields of its item as they stand, which need not be encoded again.
		if t.isLoneHole() && t.holes[0].filters == nil {
			if v := scope.Get(t.holes[0].Path); f.options.passes(v) {
				return v
			}
		}
	case AsURL:
		return value.Text(t.fillURL(scope))
	case AsGlob:
		return value.Text(t.fillGlob(scope))
	case AsHeader:
		return value.Text(t.fillHeader(scope))
	case AsJSON:
		return value.Text(t.fillJSON(scope))
	case AsQuery:
		return value.Text(t.fillWith(func(h Hole, _ string) string { return h.fillEscaped(scope) }))
	case AsValue:
		if len(t.holes) == 0 {
			return value.Value{}
		}
		return scope.Get(t.holes[0].Path)
	case AsScalar:
		if t.isLoneHole() && t.holes[0].filters == nil {
			if v := scope.Get(t.holes[0].Path); v.Kind() == value.KindNumber || v.Kind() == value.KindBool {
				return v
			}
		}
		return value.Text(t.Fill(scope))
	}
	return f.convert(t.Fill(scope), scope)
}

func (f *Form) convert(text string, scope Scope) value.Value {
	switch {
	case text == "", f.Mode == AsFlag && !IsOn(text), f.Mode == AsLink && !isLink(text), f.Mode == AsImage && !isImage(text):
		return value.Value{}
	case f.Mode == AsFlag:
		return value.Bool(true)
	case f.Mode == AsNumber:
		return f.options.number(text, scope)
	}
	if f.options.chars > 0 {
		text = Shorten(text, f.options.chars)
	}
	return value.Text(shortenBytes(text, cmp.Or(f.options.bytes, maxText)))
}

// passes reports whether a value is text that filling would leave as it is.
func (o *options) passes(v value.Value) bool {
	return v.Kind() == value.KindText && v.Size() > len(`""`) && v.Size() <= min(cmp.Or(o.chars, maxText), cmp.Or(o.bytes, maxText)) &&
		len(clean(v.String())) == v.Size()
}

func (o *options) number(text string, scope Scope) value.Value {
	n, ok := Number(text)
	if !ok {
		return value.Value{}
	}
	if o.of != nil {
		total, _ := Number(o.of.Fill(scope))
		n = share(n, total)
	}
	if lowest, ok := o.min.Float(); ok {
		n = max(n, lowest)
	}
	if highest, ok := o.max.Float(); ok {
		n = min(n, highest)
	}
	return value.Float(n)
}
