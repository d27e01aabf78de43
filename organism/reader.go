package organism

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf16"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/internal/schema"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A reader reads the small parts that manifests and signatures share. Like
// the Checker that it extends, it notes problems and carries on.
type reader struct {
	*document.Checker
	schemas  map[string]*schema.Schema // by normal form
	maxPorts int                       // if not the usual
}

// refuse notes a problem that has a code of its own.
func (r *reader) refuse(code Code, p document.Problem) {
	p.Code = string(code)
	r.Add(p)
}

// textLength counts UTF-16 units, as the contract does.
func textLength(s string) int {
	n := 0
	for _, char := range s {
		n += utf16.RuneLen(char)
	}
	return n
}

func (r *reader) text(n document.Node, most int) string {
	text := r.Text(n)
	if len(text) > most && textLength(text) > most {
		r.Add(n.Problem("the text is over the ceiling of %d characters", most))
	}
	return text
}

// name reads a short text that may not be empty.
func (r *reader) name(n document.Node) string { return r.nameUpTo(n, maxNameLength) }

func (r *reader) nameUpTo(n document.Node, most int) string {
	name := r.text(n, most)
	if name == "" && n.Value.Kind() == value.KindText {
		r.Add(n.Problem("the text is empty"))
	}
	return name
}

// IsID reports whether s may name a cell, a slot or a transport.
func IsID(s string) bool {
	return s != "" && len(s) <= maxNameLength && 'a' <= s[0] && s[0] <= 'z' &&
		!strings.ContainsFunc(s, func(c rune) bool { return c != '-' && (c < 'a' || c > 'z') && (c < '0' || c > '9') })
}

// IsPortName reports whether s may name a port.
func IsPortName(s string) bool {
	return s != "" && len(s) <= maxNameLength && s[0] > '9' &&
		!strings.ContainsFunc(s, func(c rune) bool {
			return c != '-' && c != '_' && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9')
		})
}

func (r *reader) id(n document.Node) string {
	id := r.Text(n)
	if n.Value.Kind() == value.KindText && !IsID(id) {
		r.Add(n.Problem("%s is not an id", n.Value.Excerpt()).
			WithHint("use up to 64 of a-z, 0-9 and -, starting with a letter"))
	}
	return id
}

// named reports whether n is an object of at most maxPorts members, and notes
// those of its keys that are no port names.
func (r *reader) named(n document.Node) bool {
	if !r.Object(n) || !r.atMost(n, cmp.Or(r.maxPorts, maxPorts), "entries") {
		return false
	}
	for name, entry := range n.Members() {
		if !IsPortName(name) {
			r.Add(entry.KeyProblem("%s is not a port name", value.Text(name).Excerpt()).
				WithHint("use up to 64 letters, digits, _ and -, starting with a letter or _"))
		}
	}
	return true
}

func (r *reader) atMost(n document.Node, most int, what string) bool {
	count := n.Value.Len()
	if count > most {
		r.Add(n.Problem("%d %s are over the ceiling of %d", count, what, most))
	}
	return count <= most
}

// names reads a list of distinct names, of which there must be least to most.
func (r *reader) names(n document.Node, least, most int) []string {
	return r.namesUpTo(n, least, most, maxNameLength)
}

func (r *reader) namesUpTo(n document.Node, least, most, length int) []string {
	if !r.List(n) || !r.atMost(n, most, "entries") {
		return nil
	}
	if n.Value.Len() < least {
		r.Add(n.Problem("the list is empty"))
	}
	names := []string{}
	for _, item := range n.Items() {
		name := r.nameUpTo(item, length)
		if name != "" && slices.Contains(names, name) {
			r.Add(item.Problem("%q is listed twice", name))
		}
		if name != "" { // or else it is refused, and no hint should offer it
			names = append(names, name)
		}
	}
	return names
}

// retry returns the attempts that it allows, or 0 if it is missing.
func (r *reader) retry(n document.Node) int {
	if n.Value.Kind() == value.KindNumber {
		r.Add(n.Problem("expected an object, got %s", n.Value).WithHint("write {attempts: " + n.Value.String() + "}"))
	} else if r.Object(n, "attempts") && r.Require(n, "attempts") {
		return int(r.Int(n.Get("attempts"), 2, maxAttempts))
	}
	return 0
}

// The keys that a port may have, by its role.
var (
	inputKeys    = []string{"type", "labels", "schema", "optional", "default", "many", "description"}
	argumentKeys = []string{"type", "labels", "schema", "optional", "default", "description"}
	outputKeys   = []string{"type", "labels", "schema", "optional", "description"}
	constKeys    = []string{"type", "labels", "schema", "optional", "value"}
)

func (r *reader) ports(n document.Node, keys []string) []Port {
	if !r.named(n) {
		return nil
	}
	ports := make([]Port, 0, n.Value.Len())
	for name, declaration := range n.Members() {
		ports = append(ports, r.port(name, declaration, "type", keys))
	}
	return ports
}

// port reads a type's name, or an object whose key typeKey names the type.
func (r *reader) port(name string, n document.Node, typeKey string, keys []string) Port {
	port := Port{Name: name}
	if cell, _, isEnd := strings.Cut(n.Value.TextOrEmpty(), "."); isEnd && IsID(cell) {
		r.Add(n.Problem("expected a type, got %s", n.Value.Excerpt()).WithHint("a cell is wired under with"))
		return port
	}
	if n.Value.Kind() == value.KindText {
		port.Type = r.portType(n)
		return port
	}
	if !r.Object(n, keys...) || !r.Require(n, typeKey) {
		return port
	}
	port.Type = r.portType(n.Get(typeKey))
	port.Description = r.text(n.Get("description"), maxNoteLength)
	port.Optional = r.Bool(n.Get("optional"))
	port.Many = r.Bool(n.Get("many"))
	if labels := n.Get("labels"); r.onlyFor(Choice, port.Type, labels) {
		port.Labels = r.names(labels, 1, maxLabels)
	}
	if declared := n.Get("schema"); r.onlyFor(JSON, port.Type, declared) {
		port.Schema, port.compiled = r.schema(declared)
	}
	if port.compiled != nil || port.Many {
		port.passed = new(atomic.Pointer[value.Digest])
	}
	for _, key := range []string{"default", "value"} {
		if given := n.Get(key); !given.Missing() {
			port.Default = given.Value
			r.literal(given, &port)
		}
	}
	return port
}

func (r *reader) portType(n document.Node) Type {
	return Type(r.OneOf(n, string(Text), string(Choice), string(JSON), string(Ref), string(File)))
}

// onlyFor reports whether a key that only one type takes is there and may be.
func (r *reader) onlyFor(want, got Type, n document.Node) bool {
	if !n.Missing() && got != want && got != "" {
		r.Add(n.KeyProblem("only the type %s takes this key, not %s", want, got))
	}
	return !n.Missing() && got == want
}

// literal checks a value that is written in the file against its port.
func (r *reader) literal(n document.Node, port *Port) {
	if port.Type == "" {
		return
	}
	if kind := n.Value.Kind(); port.Type.isText() && !port.Many && (kind == value.KindNumber || kind == value.KindBool) {
		r.Text(n) // which says how to quote it
	} else if err := port.fault(n.Value); err != nil {
		r.refuse(TypeMismatch, n.Problem("%v", err))
	}
}

func (r *reader) schema(n document.Node) (value.Value, *schema.Schema) {
	before := len(r.Problems)
	normal := schema.Normalize(n, r.Checker)
	if known := r.schemas[normal.String()]; known != nil || len(r.Problems) > before {
		return normal, known
	}
	compiled, err := schema.Compile(normal)
	if fault, ok := errors.AsType[*schema.CompileError](err); ok {
		r.Add(descend(n, fault.Pointer).Problem("%s", fault.Reason))
	} else if err != nil {
		r.Add(n.Problem("%v", err))
	}
	if r.schemas == nil {
		r.schemas = map[string]*schema.Schema{}
	}
	r.schemas[normal.String()] = compiled
	return normal, compiled
}

// descend follows the steps of a JSON pointer as far as they lead.
func descend(n document.Node, pointer []string) document.Node {
	for _, step := range pointer {
		next := n.Get(step)
		for i, item := range n.Items() {
			if strconv.Itoa(i) == step {
				next = item
			}
		}
		if next.Missing() {
			break
		}
		n = next
	}
	return n
}
