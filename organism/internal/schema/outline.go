package schema

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// maxSubschemas bounds the library's compiler, whose time grows with their square.
const maxSubschemas = 10_000

// rootURL is the base of a schema that has no "$id". Without one, the library
// would make it up from the working directory.
var rootURL = &url.URL{Scheme: "morphogen", Host: "schema", Path: "/"}

// An outline is a schema that has been checked and split into subschemas. It is
// made in canonical order, so the first fault found is always the same.
type outline struct {
	draft      draft
	subschemas []*subschema
	byPointer  map[string]*subschema
	byLocation map[string]*subschema
	byURL      map[string]*subschema // those with an "$id" or anchor
	targets    []*subschema          // those that a reference may lead to
	delegated  value.Value           // what the library is given: see [subschema.delegate]
	// needsContext says that there is more to applying a subschema than its verdict:
	// the way by which it was reached, or what it has evaluated.
	needsContext bool
	unchecked    bool // see [survey]
}

type subschema struct {
	value      value.Value
	index      int // in the outline
	pointer    []string
	location   string // in the delegated schema, as the library writes it
	resource   *resource
	references []reference
	onlyRefers bool         // before 2019-09, all beside a "$ref" is ignored
	inPlace    []*subschema // those that it applies to the same value
}

func (s *subschema) has(keyword string) bool { return !s.value.Get(keyword).IsZero() }

func (s *subschema) refuse(reason string, steps ...string) error {
	return &CompileError{slices.Concat(s.pointer, steps), reason}
}

func newOutline(schema value.Value) (*outline, error) {
	o := new(outline)
	if err := o.split(schema); err != nil {
		return nil, err
	}
	if err := o.linkReferences(); err != nil {
		return nil, err
	}
	return o, o.checkFanOut()
}

// survey returns an outline to rewrite by, even of a schema that cannot be enforced.
func survey(schema value.Value) (*outline, error) {
	o := &outline{unchecked: true}
	return o, o.split(schema)
}

func (o *outline) split(schema value.Value) (err error) {
	root := &subschema{value: schema, resource: &resource{url: rootURL}}
	o.byPointer, o.byLocation, o.byURL = map[string]*subschema{}, map[string]*subschema{}, map[string]*subschema{rootURL.String(): root}
	o.draft, _ = lookUpDraft(schema.Get("$schema").TextOrEmpty())
	o.delegated, err = o.add(root, document.FromValue("", schema).Root())
	return err
}

// add records s and all within it, and returns its delegated form.
func (o *outline) add(s *subschema, n document.Node) (value.Value, error) {
	if s.index = len(o.subschemas); s.index == maxSubschemas {
		return value.Value{}, &CompileError{Reason: fmt.Sprintf("the schema is over the ceiling of %d subschemas", maxSubschemas)}
	}
	o.subschemas = append(o.subschemas, s)
	o.byPointer[joinPointer(s.pointer)], o.byLocation[s.location] = s, s
	if err := o.check(s); err != nil && !o.unchecked {
		return value.Value{}, err
	}
	s.onlyRefers = o.draft < draft2019 && s.has("$ref")
	o.needsContext = o.needsContext || s.has("unevaluatedProperties") || s.has("unevaluatedItems")
	err := o.addNames(s)
	mapped := mapSubschemas(n, func(part document.Node, steps ...string) (delegated value.Value) {
		if err == nil {
			sub := &subschema{value: part.Value, pointer: slices.Concat(s.pointer, steps), location: s.locationOf(steps), resource: s.resource}
			if keywords[steps[0]].inPlace && !s.onlyRefers {
				s.inPlace = append(s.inPlace, sub)
			}
			delegated, err = o.add(sub, part)
		}
		return delegated
	})
	return s.delegate(mapped), err
}

// check looks at the keywords of s itself, not at its subschemas.
func (o *outline) check(s *subschema) error {
	if kind := s.value.Kind(); kind != value.KindObject && kind != value.KindBool {
		return s.refuse("expected a schema (an object, true or false), got " + describe(s.value))
	}
	for name, argument := range s.value.Members() {
		if k, known := keywords[name]; known && !k.fits(argument) {
			return s.refuse(fmt.Sprintf("expected %s, got %s", k.wanted, argument.Excerpt()), name)
		}
		if reason := o.objection(name, argument); reason != "" {
			return s.refuse(reason, name)
		}
	}
	for pattern := range s.value.Get("patternProperties").Members() {
		if reason := patternObjection(pattern); reason != "" {
			return s.refuse(reason, "patternProperties", pattern)
		}
	}
	return nil
}

// objection says what is wrong with an argument of the right shape, if anything.
func (o *outline) objection(name string, argument value.Value) string {
	switch name {
	case "$schema":
		if _, known := lookUpDraft(argument.TextOrEmpty()); !known {
			return "unknown draft " + argument.Excerpt() + "; leave it out, or name 2020-12, 2019-09, draft-07 or draft-06"
		}
	case "$id":
		if _, fragment, _ := strings.Cut(argument.TextOrEmpty(), "#"); fragment != "" && o.draft >= draft2019 {
			return argument.Excerpt() + ` has a fragment; name a subschema with "$anchor"`
		}
	case "type":
		for _, typ := range reshape.Texts(argument) {
			if !isTypeName(typ) {
				return "unknown type " + quote(typ) + "; " + document.Suggest(typ, typeNames)
			}
		}
	case "items":
		if argument.Kind() == value.KindList && o.draft >= draft2020 {
			return `expected one schema, got a list; for a schema for each position, use "prefixItems"`
		} else if argument.Equal(value.List()) {
			return "expected a schema or " + someItems.wanted + ", got []"
		}
	case "pattern":
		return patternObjection(argument.TextOrEmpty())
	}
	return ""
}

func patternObjection(pattern string) string {
	_, err := regexp.Compile(pattern)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		return "the pattern is not valid at " + quote(invalid.Expr) + "; patterns are RE2, which has no lookaround or backreferences"
	}
	return ""
}
