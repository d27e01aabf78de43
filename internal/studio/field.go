package studio

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A field is the part of a form that stands for one value. The same field is
// built to draw a form and to read it, so what a person leaves alone comes back
// exactly as it was.
type field struct {
	name        string // in the form
	label, hint string
	widget      widget
	required    bool
	start       value.Value
	fallback    value.Value   // what a blank will be taken for
	options     []value.Value // of a choice
	parts       []field       // of an object, labelled by key, or of a list
}

type widget int

const (
	jsonWidget widget = iota
	textWidget
	dateWidget
	numberWidget
	choiceWidget
	fileWidget
	objectWidget
	listWidget
)

// A value that would take more than this is edited as JSON.
const (
	maxFields     = 200
	maxFieldDepth = 4
)

// portField is the field for a port. With asJSON, a json port is one text.
func portField(label string, port *organism.Port, start value.Value, asJSON bool) field {
	f := field{name: "/" + url.PathEscape(label), label: label, hint: port.Description, required: port.Required(), start: start, fallback: port.Default}
	switch {
	case port.Many:
	case port.Type == organism.File:
		f.widget = fileWidget
	case len(port.Labels) > 0:
		f.widget, f.options = choiceWidget, slices.Collect(value.Texts(port.Labels).Items())
	case port.Type != organism.JSON && (start.IsZero() || start.Kind() == value.KindText):
		f.widget = textWidget
	case !asJSON:
		room := maxFields
		if shaped := f.shaped(port.Schema, 0, &room); room >= 0 {
			return shaped
		}
	}
	return f
}

// shaped picks the widget that fits both the schema and the value to start from.
func (f field) shaped(schema value.Value, depth int, room *int) field {
	if *room--; *room < 0 {
		return f
	}
	if f.hint == "" {
		f.hint = schema.Get("description").TextOrEmpty()
	}
	kind := f.start.Kind()
	is := func(name string, k value.Kind) bool {
		declared := schema.Get("type")
		return declared.TextOrEmpty() == name && (kind == k || f.start.IsZero()) || declared.IsZero() && kind == k
	}
	options := slices.Collect(schema.Get("enum").Items())
	switch {
	case len(options) > 0 && (f.start.IsZero() || slices.ContainsFunc(options, f.start.Equal)):
		f.widget, f.options = choiceWidget, options
	case is("boolean", value.KindBool):
		f.widget, f.options = choiceWidget, []value.Value{value.Bool(true), value.Bool(false)}
	case is("string", value.KindText):
		f.widget = textWidget
		if day, err := time.Parse(time.DateOnly, f.start.TextOrEmpty()); schema.Get("format").TextOrEmpty() == "date" && (f.start.IsZero() || err == nil && day.Year() > 0) {
			f.widget = dateWidget
		}
	case is("number", value.KindNumber), is("integer", value.KindNumber):
		f.widget = numberWidget
	case depth == maxFieldDepth:
	case is("object", value.KindObject):
		if f.parts = f.members(schema, depth, room); len(f.parts) > 0 {
			f.widget = objectWidget
		}
	case is("array", value.KindList):
		if f.parts = f.items(schema.Get("items"), depth, room); len(f.parts) > 0 {
			f.widget = listWidget
		}
	}
	return f
}

// members lists the schema's properties as they were written, and then any others that the value has.
func (f field) members(schema value.Value, depth int, room *int) (parts []field) {
	required := slices.Collect(schema.Get("required").Items())
	add := func(key string, schema value.Value) {
		part := field{name: f.name + "/" + url.PathEscape(key), label: key, start: f.start.Get(key), required: slices.ContainsFunc(required, value.Text(key).Equal)}
		parts = append(parts, part.shaped(schema, depth+1, room))
	}
	for key, property := range organism.OrderedProperties(schema) {
		add(key, property)
	}
	for key := range f.start.Members() {
		if schema.Get("properties").Get(key).IsZero() {
			add(key, value.Value{})
		}
	}
	return parts
}

// items gives each item a field, and adds a blank one. An item that is blanked
// goes. An empty list, or one with no schema for its items, is left to JSON.
func (f field) items(schema value.Value, depth int, room *int) (parts []field) {
	if f.start.Len() == 0 || schema.Get("type").IsZero() {
		return nil
	}
	for i, item := range append(slices.Collect(f.start.Items()), value.Value{}) {
		part := field{name: f.name + "/" + strconv.Itoa(i), label: fmt.Sprintf("%s %d", f.label, i+1), start: item}
		parts = append(parts, part.shaped(schema, depth+1, room))
	}
	return parts
}

// shown is the text that a field without parts starts with.
func (f field) shown() string {
	switch f.widget {
	case textWidget, dateWidget:
		return f.start.TextOrEmpty()
	case jsonWidget:
		return ui.Indented(f.start)
	}
	return f.start.String()
}

// asSubmitted is a text after a browser has had it.
func asSubmitted(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(text)
}

func (f field) isBlank(form url.Values) bool {
	return strings.TrimSpace(form.Get(f.name)) == "" && !slices.ContainsFunc(f.parts, func(part field) bool { return !part.isBlank(form) })
}

func (f field) isUntouched(form url.Values) bool {
	if len(f.parts) > 0 {
		return !slices.ContainsFunc(f.parts, func(part field) bool { return !part.isUntouched(form) })
	}
	return asSubmitted(form.Get(f.name)) == asSubmitted(f.shown())
}

// read returns what a form says, which is no value for an optional field left blank.
func (f field) read(form url.Values) (v value.Value, err error) {
	text := asSubmitted(form.Get(f.name))
	switch {
	case !f.start.IsZero() && f.isUntouched(form):
		return f.start, nil
	case !f.required && f.isBlank(form):
		return v, nil
	case f.widget == objectWidget || f.widget == listWidget:
		return f.readParts(form)
	case f.widget == textWidget || f.widget == dateWidget:
		v = value.Text(text)
	case f.isBlank(form):
		err = errors.New("it needs a value")
	case f.widget == numberWidget:
		v, err = parseNumber(text)
	default:
		if v, err = value.Parse([]byte(text)); err != nil {
			err = fmt.Errorf(`this takes JSON: %w; text needs its quotes, as in "hello"`, err)
		}
	}
	if err == nil {
		err = v.Check()
	}
	return v, f.blame(err)
}

func (f field) blame(err error) error {
	if err == nil {
		return nil
	}
	return fieldError{f.name, fmt.Errorf("%s: %w", f.label, err)}
}

func (f field) readParts(form url.Values) (value.Value, error) {
	var members []value.Member
	var items []value.Value
	for _, part := range f.parts {
		v, err := part.read(form)
		if err != nil {
			return v, err
		}
		if !v.IsZero() {
			members, items = append(members, value.Member{Name: part.label, Value: v}), append(items, v)
		}
	}
	if f.widget == listWidget {
		return value.List(items...), nil
	}
	return value.Object(members...), nil
}

// parseNumber keeps every digit, and guesses at no comma.
func parseNumber(text string) (value.Value, error) {
	digits, sign := strings.TrimPrefix(strings.TrimSpace(text), "+"), ""
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		digits, sign = rest, "-"
	}
	if strings.HasPrefix(digits, ".") {
		digits = "0" + digits
	}
	v, err := value.Parse([]byte(sign + digits))
	if err != nil || v.Kind() != value.KindNumber {
		return v, fmt.Errorf("%s is not a number; write one such as 1234.5", value.Text(text).Excerpt())
	}
	return v, nil
}

// readWhole is read for a field that stands alone, where a blank is no answer.
func (f field) readWhole(form url.Values) (value.Value, error) {
	if f.required && f.start.IsZero() && len(f.parts) == 0 && f.isBlank(form) {
		return value.Value{}, f.blame(errors.New("it needs a value"))
	}
	return f.read(form)
}
