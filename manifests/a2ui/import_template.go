package a2ui

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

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
