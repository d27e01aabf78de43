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

// drafts says, for each "$schema" that we accept, whether it is older than 2020-12.
var drafts = map[string]bool{
	"json-schema.org/schema":               false,
	"json-schema.org/draft/2020-12/schema": false,
	"json-schema.org/draft/2019-09/schema": true,
	"json-schema.org/draft-07/schema":      true,
	"json-schema.org/draft-06/schema":      true,
}

func lookUpDraft(uri string) (older, known bool) {
	scheme, name, _ := strings.Cut(strings.TrimSuffix(uri, "#"), "://")
	older, known = drafts[name]
	return older, known && (scheme == "http" || scheme == "https")
}

// An outline is a schema that has been checked and split into subschemas. It is
// made in canonical order, so the first fault found is always the same.
type outline struct {
	subschemas []*subschema
	byPointer  map[string]*subschema
	byURL      map[string]*subschema // those with an "$id" or anchor
	olderDraft bool
	delegated  value.Value // what the library is given: see [subschema.delegate]
}

type subschema struct {
	value   value.Value
	index   int // in the outline
	pointer []string
	base    *url.URL     // of its references
	inPlace []*subschema // those that it applies to the same value
}

func (s *subschema) refuse(reason string, steps ...string) error {
	return &CompileError{slices.Concat(s.pointer, steps), reason}
}

func newOutline(schema value.Value) (*outline, error) {
	o := &outline{byPointer: make(map[string]*subschema), byURL: make(map[string]*subschema)}
	o.olderDraft, _ = lookUpDraft(schema.Get("$schema").TextOrEmpty())
	root := &subschema{value: schema, base: rootURL}
	o.byURL[rootURL.String()] = root

	var err error
	if o.delegated, err = o.add(root, document.FromValue("", schema).Root()); err != nil {
		return nil, err
	}
	if err := o.linkReferences(); err != nil {
		return nil, err
	}
	return o, o.checkFanOut()
}

// add records s and all within it, and returns its delegated form.
func (o *outline) add(s *subschema, n document.Node) (value.Value, error) {
	if s.index = len(o.subschemas); s.index == maxSubschemas {
		return value.Value{}, &CompileError{Reason: fmt.Sprintf("the schema is over the ceiling of %d subschemas", maxSubschemas)}
	}
	o.subschemas = append(o.subschemas, s)
	o.byPointer[joinPointer(s.pointer)] = s
	if err := o.check(s); err != nil {
		return value.Value{}, err
	}
	err := o.addNames(s)
	mapped := mapSubschemas(n, func(part document.Node, steps ...string) (delegated value.Value) {
		if err == nil {
			sub := &subschema{value: part.Value, pointer: slices.Concat(s.pointer, steps), base: s.base}
			if keywords[steps[0]].inPlace {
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
	case "type":
		for _, typ := range reshape.Texts(argument) {
			if !isTypeName(typ) {
				return "unknown type " + quote(typ) + "; " + document.Suggest(typ, typeNames)
			}
		}
	case "items":
		if argument.Kind() == value.KindList && !o.olderDraft {
			return `expected one schema, got a list; for a schema for each position, use "prefixItems"`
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
