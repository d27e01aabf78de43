// Package contract turns what a cell accepts into what a provider can be asked
// for, and a reply's text back into an answer. It checks nothing: the scheduler
// holds every answer to the full contract.
package contract

import (
	"errors"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// wrapperKey holds an answer that is no object, since providers want one at the root.
const wrapperKey = "answer"

// A Contract asks for an answer by a schema, by an instruction or, for plain
// text, by neither.
type Contract struct {
	Schema      []byte // for the provider to enforce
	Instruction string // for the prompt

	output  *organism.Port
	wrapped bool
	// padded, if set, is the schema of an answer that has a null for each property left out.
	padded value.Value
}

// Stated returns the contract of a server that enforces no schema.
func Stated(output *organism.Port) Contract {
	c := Contract{output: output}
	switch {
	case output.Type == organism.Choice:
		c.Instruction = "Answer with exactly one of these labels and nothing else: " + value.Texts(output.Labels).String()
	case output.Type == organism.JSON && output.Schema.Kind() == value.KindObject:
		c.Instruction = "Answer with JSON and nothing else. It must pass this JSON Schema:\n" + string(organism.OrderedSchema(output.Schema))
	case output.Type == organism.JSON:
		c.Instruction = "Answer with a JSON object or list and nothing else."
	}
	return c
}

// Native returns a contract that the provider enforces, or a [Stated] one where
// that would rule out answers which the cell wants.
func Native(output *organism.Port, dialect Dialect) (Contract, error) {
	schema, ok := output.PointerSchema()
	if !ok {
		return Stated(output), nil
	}
	if output.Type == organism.Choice {
		schema = value.Object().With("enum", value.Texts(output.Labels))
	}
	reduced, wrapped, err := reduceRoot(schema, dialect)
	switch {
	case errors.Is(err, errOpen):
		return Stated(output), nil
	case err != nil:
		return Contract{}, err
	}
	c := Contract{Schema: organism.OrderedSchema(reduced), output: output, wrapped: wrapped}
	if dialect.AllRequired {
		c.padded = schema
	}
	return c, nil
}

// Read returns the answer in a reply's text.
func (c Contract) Read(text string) (value.Value, error) {
	text, err := withoutThinking(text)
	switch {
	case err != nil:
		return value.Value{}, err
	case strings.TrimSpace(text) == "":
		return value.Value{}, errors.New("the reply is empty")
	case c.output.Type == organism.Text:
		return value.Text(text), nil
	}
	text = withoutFence(strings.TrimSpace(text))
	answer, err := value.Parse([]byte(text))
	if inner := answer.Get(wrapperKey); c.wrapped && answer.Len() == 1 && !inner.IsZero() {
		answer = inner
	}
	switch {
	case c.output.Type == organism.Choice && answer.Kind() != value.KindText:
		return value.Text(text), nil // a bare label
	case err != nil:
		return value.Value{}, fmt.Errorf("the reply is not one JSON value: %w", err)
	case !c.padded.IsZero():
		return dropNulls(c.padded, answer, []value.Value{c.padded}), nil
	}
	return answer, nil
}
