package a2ui

import (
	"strings"

	"github.com/morphogen-go/morphogen/organism/value"
)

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
