package schema

import (
	"regexp"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// formats has the formats that are asserted. Any other is only an annotation,
// because the library's check rests on a parser that changes between releases
// of Go. Patterns stand in for such a check, or narrow one that is too lax.
var formats = map[string]func(any) bool{
	"date":         jsonschema.Formats["date"],
	"ipv6":         jsonschema.Formats["ipv6"],
	"uuid":         jsonschema.Formats["uuid"],
	"json-pointer": jsonschema.Formats["json-pointer"],

	"time":      narrowed("time", clock),
	"date-time": narrowed("date-time", `.{11}`+clock),
	"hostname":  narrowed("hostname", domain+`\.?`),

	"ipv4":     matching(ipv4),
	"duration": matching(`P(` + days + `(` + hours + `)?|` + hours + `|\d+W)`),
	"email":    matching(`(` + atom + `(\.` + atom + `)*|` + quotedName + `)@(` + domain + `|\[(` + ipv4 + `|IPv6:` + ipv6 + `)\])`),
	"uri":      matching(`[A-Za-z][A-Za-z0-9+.-]*:(//` + authority + segments + `|/?(` + pathChar + `+` + segments + `)?)(\?` + tail + `)?(#` + tail + `)?`),
}

// Times and durations, by RFC 3339.
const (
	clock = `\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)`
	days  = `(\d+Y(\d+M(\d+D)?)?|\d+M(\d+D)?|\d+D)`
	hours = `T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)`
)

// Hosts and mailboxes, by RFC 5321.
const (
	label      = `[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?`
	domain     = label + `(\.` + label + `)*`
	octet      = `(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	ipv4       = octet + `(\.` + octet + `){3}`
	ipv6       = `[0-9A-Fa-f:.]{2,45}` // only its characters
	atom       = "[\\w!#$%&'*+/=?^`{|}~-]+"
	quotedName = `"([ !#-\[\]-~]|\\[ -~])*"`
)

// The parts of a URI, by RFC 3986.
const (
	nameChar  = `([\w.~!$&'()*+,;=-]|%[0-9A-Fa-f]{2})`
	pathChar  = `(` + nameChar + `|[:@])`
	authority = `((` + nameChar + `|:)*@)?(\[` + ipv6 + `\]|` + nameChar + `*)(:\d*)?`
	segments  = `(/` + pathChar + `*)*`
	tail      = `(` + pathChar + `|[/?])*`
)

// matching admits the texts that a pattern matches whole, and all that is no text.
func matching(pattern string) func(any) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) })
	return func(v any) bool {
		text, isText := v.(string)
		return !isText || compiled().MatchString(text)
	}
}

func narrowed(format, pattern string) func(any) bool {
	matches := matching(pattern)
	return func(v any) bool { return jsonschema.Formats[format](v) && matches(v) }
}
