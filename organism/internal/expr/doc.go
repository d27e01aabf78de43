// Package expr evaluates CEL over JSON values. The language as authors see it
// is in docs/expressions.md.
//
// Results and errors enter receipts, so they must be the same on every machine
// and after every upgrade. cel-go promises neither, nor does it have JSON's one
// kind of number. The work is therefore divided:
//
//   - cel-go parses, expands macros, checks types, and supplies the functions
//     on text, numbers and times (library.go).
//   - This package turns the syntax tree into closures (plan.go) over its own
//     lists and objects, which read a [value.Value] in place. It owns the
//     arithmetic, the order of keys, the price of every operation (meter.go)
//     and the wording of every failure.
package expr
