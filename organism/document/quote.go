package document

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/morphogen-go/morphogen/organism/value"
)

// longestQuote is how many bytes of a name a message repeats.
const longestQuote = 80

// quote returns text from a file in a form that suits a message.
func quote(s string) string { return strconv.Quote(value.Clip(s, longestQuote)) }

// isWord reports whether a key can stand in a path without quotes.
func isWord(s string) bool {
	return s != "" && len(s) <= longestQuote && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$", r)
	})
}

// printable escapes whatever could steer a terminal or break a line, so that
// no message has to be trusted to have quoted what it took from a file.
func printable(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range s {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
