package schema

import (
	"regexp"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// formats has the formats that are asserted. Any other is only an annotation,
// because the library's check rests on a parser that changes between releases
// of Go. For that reason "email" and "uri" have patterns of our own.
var formats = map[string]func(any) bool{
	"date":         jsonschema.Formats["date"],
	"date-time":    jsonschema.Formats["date-time"],
	"time":         jsonschema.Formats["time"],
	"duration":     jsonschema.Formats["duration"],
	"hostname":     jsonschema.Formats["hostname"],
	"ipv4":         jsonschema.Formats["ipv4"],
	"ipv6":         jsonschema.Formats["ipv6"],
	"uuid":         jsonschema.Formats["uuid"],
	"json-pointer": jsonschema.Formats["json-pointer"],

	// An address as HTML's <input type=email> accepts it.
	"email": matching("^[\\w.!#$%&'*+/=?^`{|}~-]+@" + domainLabel + `(\.` + domainLabel + `)*$`),
	// A scheme, then only the characters that RFC 3986 allows.
	"uri": matching(`^[A-Za-z][A-Za-z0-9+.-]*:([\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*$`),
}

const domainLabel = `[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?`

func matching(pattern string) func(any) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(v any) bool {
		text, isText := v.(string)
		return !isText || compiled().MatchString(text)
	}
}
