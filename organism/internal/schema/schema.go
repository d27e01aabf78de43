// Package schema checks values against JSON Schema 2020-12, deterministically.
//
// The jsonschema library judges most keywords. This package adds what a
// receipt needs and the library does not promise: the same verdict in the same
// words on every machine, references that stay inside the schema, and a bound
// on the work.
package schema

import (
	"errors"
	"strconv"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/morphogen-go/morphogen/organism/value"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	outline *outline

	// Each call needs a validator to itself. A sync.Pool would drop them at
	// garbage collections, and a large schema is slow to compile again.
	mu   sync.Mutex
	idle []*validator
}

// CompileError says what is wrong with a schema, and where.
type CompileError struct {
	Pointer []string // keys and list indices, from the root of the schema
	Reason  string
}

func (e *CompileError) Error() string {
	if len(e.Pointer) == 0 {
		return e.Reason
	}
	return "at " + strconv.Quote(joinPointer(e.Pointer)) + ": " + e.Reason
}

// Compile compiles a schema. An error is of type [*CompileError], and is always
// the same one for the same schema.
func Compile(schema value.Value) (*Schema, error) {
	o, err := newOutline(schema)
	if err != nil {
		return nil, err
	}
	first, err := newValidator(o)
	if err != nil {
		// The outline is meant to catch all. The library's words would vary from run to run.
		return nil, &CompileError{Reason: "the schema breaks a rule of its draft of JSON Schema"}
	}
	return &Schema{outline: o, idle: []*validator{first}}, nil
}

var errTooMuchWork = errors.New("at the top: checking this value takes too much work, " +
	"because the schema's references apply to the same parts of it over and over")

// Validate returns nil if v fits the schema. Else the error lists the first few
// faults, in words that depend on nothing but the schema and v.
func (s *Schema) Validate(v value.Value) error {
	if v.IsZero() {
		return errors.New("at the top: there is no value")
	}
	check, err := s.borrow()
	if err != nil {
		return err
	}
	defer s.giveBack(check)

	if err = check.validate(v); err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return errors.New(explain(failure, s.outline, v))
	}
	return errTooMuchWork
}

func (s *Schema) borrow() (*validator, error) {
	s.mu.Lock()
	last := len(s.idle) - 1
	if last < 0 {
		s.mu.Unlock()
		return newValidator(s.outline)
	}
	v := s.idle[last]
	s.idle = s.idle[:last]
	s.mu.Unlock()
	return v, nil
}

func (s *Schema) giveBack(v *validator) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, v)
}
