package schema

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

// spareSteps is the work allowed beyond applying every subschema once to every
// part of a value. It is divided by the value's depth, since a deep step costs
// the library more. A change to it changes which values are accepted.
const spareSteps = 500_000

// A validator is the library's compiled form of a schema, for one goroutine at
// a time. It counts steps, because a recursive schema that needs context can take time
// exponential in the depth of a value. The count does not depend on the order of the steps.
type validator struct {
	outline  *outline
	compiled map[*subschema]*jsonschema.Schema // the root and the targets

	// Of the value being checked:
	stepsLeft int
	scope     []*resource // those that led to the last reference followed
	verdicts  map[application]error
}

func newValidator(o *outline) (*validator, error) {
	v := &validator{outline: o, compiled: make(map[*subschema]*jsonschema.Schema)}
	c := jsonschema.NewCompiler()
	c.Draft = libraryDrafts[o.draft]
	c.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }
	c.AssertFormat, c.Formats = true, formats
	c.RegisterExtension(indexKeyword, nil, v)

	err := c.AddResource(rootURL.String(), strings.NewReader(o.delegated.String()))
	for _, s := range slices.Concat(o.subschemas[:1], o.targets) {
		if err == nil && v.compiled[s] == nil {
			v.compiled[s], err = c.Compile(rootURL.String() + "#" + s.location)
		}
	}
	return v, err
}

func (v *validator) validate(instance value.Value) error {
	var size census
	native, root := size.native(instance, 1), v.outline.subschemas[0]
	v.stepsLeft = len(v.outline.subschemas)*size.parts + spareSteps/size.depth
	v.scope = append(v.scope[:0], root.resource)
	if len(v.outline.targets) > 0 {
		v.verdicts = make(map[application]error)
		defer func() { v.verdicts = nil }()
	}
	return v.compiled[root].Validate(native)
}

func (v *validator) step() {
	if v.stepsLeft--; v.stepsLeft < 0 {
		// The one way to stop the library, which recovers and returns it.
		panic(jsonschema.InfiniteLoopError("out of steps"))
	}
}
