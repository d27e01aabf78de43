package ui

import (
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Text is anyone's text. Characters that would hide or reorder it are spelt out.
func Text(text string) g.Node { return g.Text(visible(text)) }

func visible(text string) string { return view.Inert(strings.ReplaceAll(text, "\r\n", "\n")) }

// Code is a block of text in which every space counts.
func Code(text string) g.Node { return h.Pre(h.Class("code"), h.Code(Text(text))) }

// Value shows a value in full: a text as it reads, and the rest as JSON.
func Value(v value.Value) g.Node {
	if text, isText := v.Text(); isText && strings.TrimSpace(text) != "" {
		if strings.Contains(text, "\t") || strings.Contains(text, "   ") { // it has columns, or is a program
			return Code(text)
		}
		return h.Div(h.Class("text"), Text(text))
	}
	return Code(Indented(v))
}

// Indented returns a value's JSON, on several lines unless it is short.
func Indented(v value.Value) string {
	text := jsontext.Value(v.String())
	if len(text) > 48 {
		_ = text.Indent(jsontext.WithIndent("  ")) // it is valid
	}
	return string(text)
}

// Command is a command line, with a button that copies it.
func Command(line string) g.Node {
	return h.Div(h.Class("command"), h.Code(Text(line)),
		h.Button(h.Type("button"), h.Class("icon-button"), h.Data("copy", line), h.Aria("label", "Copy the command"), Icon("copy"), Icon("check")))
}

// Time shows a moment in the local zone.
func Time(t time.Time) g.Node {
	t, layout := t.Local(), "Jan 2, 15:04:05"
	if t.Year() != time.Now().Year() {
		layout = "Jan 2 2006, 15:04"
	}
	return h.Time(h.DateTime(t.Format(time.RFC3339)), h.Title(t.Format(time.RFC1123)), g.Text(t.Format(layout)))
}

// Duration shows a length of time to two or three digits.
func Duration(d time.Duration) g.Node { return g.Text(view.Duration(d)) }

// Dollars shows an amount, or a dash for none.
func Dollars(amount organism.Money) g.Node {
	if amount == 0 {
		return None()
	}
	return g.Text(view.Dollars(amount))
}

// Number shows a count with its thousands apart.
func Number[N int | int64](n N) g.Node { return g.Text(humanize.Comma(int64(n))) }

// None stands where a figure would.
func None() g.Node { return h.Span(h.Class("muted"), g.Text("–")) }

// Sentence gives a message of the command line a capital and a full stop, if it
// begins with a plain word.
func Sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") != "" || strings.Contains(message, "\n") {
		return message
	}
	if strings.TrimRight(message, ".?…") == message {
		message += "."
	}
	return strings.ToUpper(message[:1]) + message[1:]
}
