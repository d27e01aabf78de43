package feed

import (
	"regexp"
	"strings"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// An echo knows the credentials of one request, and blanks them in what comes back.
type echo struct {
	keeper *secret.Keeper
	// words are too short or plain to be blanked wherever they occur, and so are
	// only where they stand alone.
	words []*regexp.Regexp
}

func newEcho() *echo { return &echo{keeper: secret.NewKeeper(nil)} }

func (e *echo) learn(credential Credential, text string) {
	e.keeper.Learn(text)
	kind, name, _ := strings.Cut(string(credential), ":")
	isSetting := kind == "env" && len(secret.NewKeeper([]string{name + "=" + text}).Harmless()) > 0 // as REGION=eu is
	if text == "" || isSetting || e.keeper.Blank(text) != text {
		return
	}
	if word, err := regexp.Compile(edge(text[0]) + regexp.QuoteMeta(text) + edge(text[len(text)-1])); err == nil { // or else no JSON holds it
		e.words = append(e.words, word)
	}
}

func edge(c byte) string {
	if isKeyName(string(rune(c))) {
		return `\b`
	}
	return ""
}

func (e *echo) blank(text string) string {
	text = e.keeper.Blank(text)
	for _, word := range e.words {
		text = word.ReplaceAllLiteralString(text, secret.Marker)
	}
	return text
}

func (e *echo) blankValue(v value.Value) value.Value {
	if v = e.keeper.BlankValue(v); len(e.words) > 0 {
		v = e.blankWords(v)
	}
	return v
}

func (e *echo) blankWords(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindText:
		return value.Text(e.blank(v.TextOrEmpty()))
	case value.KindNumber:
		if e.blank(v.String()) == secret.Marker {
			return value.Text(secret.Marker)
		}
	}
	return reshape.Parts(v, e.blankWords)
}
