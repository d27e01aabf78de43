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

// joinLocation returns a pointer as the library writes one, which is escaped as in a URL.
func joinLocation(tokens []string) string {
	var location strings.Builder
	for _, token := range tokens {
		location.WriteByte('/')
		location.WriteString(url.PathEscape(tokenEscaper.Replace(token)))
	}
	return location.String()
}

// splitLocation undoes joinLocation.
func splitLocation(location string) []string {
	tokens := strings.Split(location, "/")[1:]
	for i, token := range tokens {
		if plain, err := url.PathUnescape(token); err == nil {
			tokens[i] = tokenUnescaper.Replace(plain)
		}
	}
	return tokens
}
