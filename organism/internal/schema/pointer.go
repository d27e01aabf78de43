package schema

import (
	"net/url"
	"strings"
)

var (
	tokenEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	tokenUnescaper = strings.NewReplacer("~0", "~", "~1", "/")
)

// joinPointer returns the JSON Pointer (RFC 6901) of the tokens.
func joinPointer(tokens []string) string {
	var pointer strings.Builder
	for _, token := range tokens {
		pointer.WriteByte('/')
		pointer.WriteString(tokenEscaper.Replace(token))
	}
	return pointer.String()
}

// splitLocation returns the tokens of a pointer as the library writes one,
// which is escaped as in a URL.
func splitLocation(location string) []string {
	tokens := strings.Split(location, "/")[1:]
	for i, token := range tokens {
		if plain, err := url.PathUnescape(token); err == nil {
			tokens[i] = tokenUnescaper.Replace(plain)
		}
	}
	return tokens
}
