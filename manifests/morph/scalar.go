package morph

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

func (r *reader) readScalar(n document.Node, into reflect.Value, how rules) *fault {
	text, isText := n.Value.Text()
	if !isText && !isUnset(n) {
		text = n.Value.String()
	}
	if how.bytes == 0 {
		text = r.fillVars(text)
	}
	if into.Kind() == reflect.String {
		if !n.Value.IsScalar() && !isUnset(n) {
			return mistyped(n, "text")
		}
		text, broken := r.checkText(n, text, how)
		if into.SetString(text); !how.literal && how.bytes == 0 {
			r.checkHoles(n, text)
		}
		return broken
	}
	if isText && strings.Contains(text, varOpening) && !how.strict {
		return errUnfilledVar
	}
	if into.Kind() == reflect.Bool {
		if text != "true" && text != "false" {
			return mistyped(n, "true or false")
		}
		into.SetBool(text == "true")
		return nil
	}
	number, ok := parseNumber(text)
	switch {
	case !ok:
		return mistyped(n, "a number")
	case into.CanFloat():
		into.SetFloat(number)
	default:
		whole := int(math.Round(min(max(number, math.MinInt32), math.MaxInt32)))
		if how.most != 0 {
			whole = r.fit(n, whole, how.least, how.most)
		}
		into.SetInt(int64(whole))
	}
	return nil
}

func parseNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
}

// fit moves a number into a range.
func (r *reader) fit(n document.Node, number, least, most int) int {
	fitted := min(max(number, least), most)
	if fitted != number {
		r.note(Adjusted, faultAt(n, "%d is not from %d to %d, so %d is used", number, least, most, fitted))
	}
	return fitted
}

func (r *reader) checkText(n document.Node, text string, how rules) (string, *fault) {
	switch isTemplate := how.holes && strings.Contains(text, "{{"); {
	case text == "":
	case how.bytes > 0 && len(text) > how.bytes:
		return "", faultAt(n, "over the limit of %d KB", how.bytes>>10)
	case how.max > 0 && utf8.RuneCountInString(text) > how.max:
		r.note(Adjusted, faultAt(n, "over the limit of %d characters, so it is shortened", how.max))
		return shorten(text, len(string([]rune(text)[:how.max-1]))), nil
	case how.format == "pulse" || how.format == "open":
		return text, r.refer(n, reference{how.format, text})
	case how.words != nil && !isTemplate:
		i := slices.IndexFunc(how.words, func(word string) bool { return strings.EqualFold(word, strings.TrimSpace(text)) })
		if i < 0 {
			return "", faultAt(n, "unknown value %s", quote(text)).withHint(document.Suggest(text, how.words))
		}
		return how.words[i], nil
	case !isTemplate || startsWithScheme(how.format, text):
		normal, err := checkFormat(how.format, text)
		if err != nil {
			return "", faultAt(n, "%v", err)
		}
		return normal, nil
	}
	return text, nil
}

func (r *reader) refer(n document.Node, ref reference) *fault {
	known, isAbsent := r.absent[ref]
	if !isAbsent {
		r.used[ref] = true
		return nil
	}
	what := "pulse"
	if ref.kind == "open" {
		what = "surface, popup or extension"
	}
	return faultAt(n, "the morph has no %s called %s", what, quote(ref.name)).withHint(document.Suggest(ref.name, known))
}

// shorten cuts text to at most size bytes and an ellipsis, between characters and outside any hole.
func shorten(text string, size int) string {
	text = strings.ToValidUTF8(text[:size], "")
	if open := strings.LastIndex(text, "{{"); open > strings.LastIndex(text, "}}") {
		text = text[:open]
	}
	return text + "…"
}

// quote makes a file's text safe and short enough for a message.
func quote(text string) string { return strconv.Quote(value.Clip(text, 60)) }
