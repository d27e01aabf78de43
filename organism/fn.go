package organism

import "github.com/morphogen-go/morphogen/organism/value"

// Inputs are the values that a fn is called with, in the order of its ports'
// names. The slice is reused after the call; the values may be kept.
type Inputs []value.Member

// Get returns the named input, which is absent if it is optional and missing.
func (in Inputs) Get(name string) value.Value {
	for i := range in {
		if in[i].Name == name {
			return in[i].Value
		}
	}
	return value.Value{}
}

// Text returns a text, choice or ref input as a string, and "" if it is missing.
func (in Inputs) Text(name string) string { return in.Get(name).TextOrEmpty() }

// Check returns the first of their ports that cannot carry its input, and why.
func (in Inputs) Check(ports []Port) (*Port, *Failure) {
	for i := range in {
		if v := in[i].Value; !v.IsZero() {
			if failure := ports[i].Check("input", v); failure != nil {
				return &ports[i], failure
			}
		}
	}
	return nil, nil
}

// Fn is a pure function. Run must give the same result, or the same error
// text, for the same inputs on every machine and for ever, since replay calls
// it again. A change in behaviour needs a new name.
type Fn struct {
	Name        string
	Description string // shown to a model that may call it
	Inputs      []Port
	Output      Port  // always named "value"; json if it has no type
	Cost        int64 // in work units
	Run         func(Inputs) (value.Value, error)

	// Builtin marks a fn that every verifier has, so receipts do not list it.
	Builtin bool

	outputs []Port
}

// Signature returns what a receipt records of the fn.
func (f *Fn) Signature() value.Value {
	return value.Object(
		member("cost", value.Int(f.Cost)), member("description", ifText(f.Description)),
		member("inputs", declarations(f.Inputs)), member("outputs", declarations(f.outputs)))
}
