package document

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/morphogen-go/morphogen/organism/value"
)

// The tags and patterns of the core schema: YAML 1.2.2, section 10.3.
const (
	tagNull  = "!!null"
	tagBool  = "!!bool"
	tagInt   = "!!int"
	tagFloat = "!!float"
	tagText  = "!!str"
)

var (
	scalarTags = []string{tagNull, tagBool, tagInt, tagFloat, tagText}

	integerPattern   = regexp.MustCompile(`^([-+]?[0-9]+|0o[0-7]+|0x[0-9a-fA-F]+)$`)
	floatPattern     = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
	notFinitePattern = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
)

// coreTag returns the type of a scalar that has neither quotes nor a tag.
func coreTag(s string) string {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return tagNull
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return tagBool
	}
	switch {
	case s[0] > '9': // most text, without the cost of a pattern
		return tagText
	case integerPattern.MatchString(s):
		return tagInt
	case floatPattern.MatchString(s), notFinitePattern.MatchString(s):
		return tagFloat
	}
	return tagText
}

func (t *translator) writeScalar(n *yaml.Node) {
	switch t.scalarTag(n) {
	case tagNull:
		t.json = append(t.json, "null"...)
	case tagBool:
		t.json = append(t.json, strings.ToLower(n.Value)...)
	case tagInt, tagFloat:
		t.writeNumber(n)
	default:
		if n.Style == 0 && n.LineComment != "" && cutText().MatchString(n.Value+"\n"+n.LineComment) {
			t.refuse(n, "YAML would drop "+quote(n.LineComment)+" as a comment", `put the text in quotes, or a space after the "#" of a comment`)
		}
		t.json = value.AppendText(t.json, n.Value)
	}
}

// cutText matches a text, and on the next line a comment that is likelier to be
// the rest of it, as in "order #12" and "post it to #general".
var cutText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n#\pN| .*\n#\pL`) })

func (t *translator) scalarTag(n *yaml.Node) string {
	switch {
	case n.Tag == "!" && n.Style == 0:
		// YAML would drop the mark, and turn the guard `! done` into `done`.
		t.refuse(n, `a leading "!" is a tag in YAML`, "put the text in quotes")
		return tagText
	case n.Style == 0:
		return coreTag(n.Value)
	case !isTagged(n) || n.Tag == tagText:
		return tagText
	}
	t.allowTags(n, scalarTags...)
	tag := coreTag(n.Value)
	if tag != n.Tag && (tag != tagInt || n.Tag != tagFloat) {
		t.refuse(n, fmt.Sprintf("%s does not suit the tag %s", quote(n.Value), n.Tag), "")
	}
	return tag
}

func (t *translator) writeNumber(n *yaml.Node) {
	digits := strings.TrimLeft(n.Value, "+-")
	switch {
	case notFinitePattern.MatchString(n.Value):
		t.refuse(n, n.Value+" is not a number that JSON can hold", "for text, put it in quotes")
	case len(digits) > 1 && digits[0] == '0' && '0' <= digits[1] && digits[1] <= '9':
		t.refuse(n, "a number with a leading zero is ambiguous", "put it in quotes ("+quote(n.Value)+"), or drop the zero")
	default:
		number, err := value.Parse([]byte(jsonNumber(n.Value)))
		if broken, ok := errors.AsType[*value.SyntaxError](err); ok {
			t.refuse(n, broken.Reason, "")
		}
		t.json = append(t.json, number.String()...)
	}
}

// jsonNumber respells a finite YAML number as JSON, digit for digit.
func jsonNumber(s string) string {
	if strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0o") {
		// Conversion is slow for a huge literal. Its start alone is enough
		// to be refused as too long.
		const enough = 2000
		n, _ := new(big.Int).SetString(s[:min(len(s), enough)], 0)
		return n.String()
	}
	digits := strings.TrimLeft(s, "+-")
	sign := strings.TrimPrefix(s[:len(s)-len(digits)], "+")
	whole, rest, hasPoint := strings.Cut(digits, ".")
	if !hasPoint {
		return sign + digits
	}
	if rest == "" || rest[0] > '9' { // as in 1. and 1.e3
		rest = "0" + rest
	}
	return sign + cmp.Or(whole, "0") + "." + rest
}
