package schema

import (
	"errors"
	"io"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

// spareSteps is the work allowed beyond applying every subschema once to every
// part of a value. It is divided by the value's depth, since a deep step costs
// the library more. A change to it changes which values are accepted.
const spareSteps = 500_000

// A validator is the library's compiled form of a schema, for one goroutine at
// a time. It counts steps, because a recursive schema can take time exponential
// in the depth of a value. The count does not depend on the order of the steps.
type validator struct {
	outline   *outline
	compiled  *jsonschema.Schema
	stepsLeft int
}

func newValidator(o *outline) (*validator, error) {
	v := &validator{outline: o}
	c := jsonschema.NewCompiler()
	c.Draft = jsonschema.Draft2020
	c.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.ErrUnsupported }
	c.AssertFormat, c.Formats = true, formats
	c.RegisterExtension(indexKeyword, nil, v)

	if err := c.AddResource(rootURL.String(), strings.NewReader(o.delegated.String())); err != nil {
		return nil, err
	}
	var err error
	v.compiled, err = c.Compile(rootURL.String())
	return v, err
}

func (v *validator) validate(instance value.Value) error {
	var size census
	native := size.native(instance, 1)
	v.stepsLeft = len(v.outline.subschemas)*size.parts + spareSteps/size.depth
	return v.compiled.Validate(native)
}

func (v *validator) step() {
	if v.stepsLeft--; v.stepsLeft < 0 {
		// The one way to stop the library, which recovers and returns it.
		panic(jsonschema.InfiniteLoopError("out of steps"))
	}
}
