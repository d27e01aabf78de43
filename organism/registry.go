package organism

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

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
		member("inputs", Declarations(f.Inputs)), member("outputs", Declarations(f.outputs)))
}

// Tool is the signature of an effect that the host performs.
type Tool struct {
	Name            string
	Description     string // shown to a model that may call it
	Inputs, Outputs []Port
	InputOrder      []string // in which a model is shown the inputs, if not as they stand in Inputs
	Effect          Effect   // Write if empty
	Confirm         bool     // a person must approve each call
	Attempts        int      // at a call that fails, if the effect allows more than one
	Cost            int64    // in work units
	MaxOutputBytes  int64    // 256 KiB if zero
}

const defaultToolOutput = 256 << 10

// Effect says what a call of a tool may do to the world.
type Effect string

// The effects of a tool. Only a read is abandoned in flight, and a write is
// never tried twice.
const (
	Read       Effect = "read"
	Idempotent Effect = "idempotent" // a write that does no more when repeated with the same key
	Write      Effect = "write"
)

// Signature returns what a receipt records of the tool. [ReadTool] reads it.
func (t *Tool) Signature() value.Value {
	var order, retry value.Value
	names := t.InputOrder
	if names == nil {
		names = portNames(t.Inputs)
	}
	if !slices.IsSortedFunc(names, value.CompareNames) {
		order = value.Texts(names)
	}
	if t.Attempts > 1 {
		retry = value.Object(member("attempts", value.Int(t.Attempts)))
	}
	return value.Object(
		member("confirm", ifTrue(t.Confirm)), member("cost", value.Int(t.Cost)), member("description", ifText(t.Description)),
		member("effect", value.Text(cmp.Or(t.Effect, Write))), member("inputOrder", order), member("inputs", Declarations(t.Inputs)),
		member("maxOutputBytes", value.Int(cmp.Or(t.MaxOutputBytes, defaultToolOutput))),
		member("outputs", Declarations(t.Outputs)), member("retry", retry))
}

// ReadTool reads a tool's signature from a file, and adds its problems to check.
func ReadTool(name string, signature document.Node, check *document.Checker) Tool {
	r := reader{Checker: check, maxPorts: maxToolPorts}
	tool := Tool{Name: name}
	if !r.Object(signature, SignatureKeys()...) {
		return tool
	}
	tool.Description = r.Text(signature.Get("description"))
	tool.Inputs = r.ports(signature.Get("inputs"), inputKeys)
	tool.InputOrder = r.inputOrder(signature, tool.Inputs)
	tool.Outputs = r.ports(signature.Get("outputs"), outputKeys)
	tool.Effect = cmp.Or(Effect(r.OneOf(signature.Get("effect"), string(Read), string(Idempotent), string(Write))), Write)
	tool.Confirm = r.Bool(signature.Get("confirm"))
	tool.Attempts = r.toolRetry(signature.Get("retry"), &tool)
	tool.Cost = r.Int(signature.Get("cost"), 0, maxCost)
	tool.MaxOutputBytes = cmp.Or(r.Int(signature.Get("maxOutputBytes"), 1, value.MaxSize), defaultToolOutput)
	return tool
}

// SignatureKeys lists the keys that [ReadTool] takes.
func SignatureKeys() []string {
	return []string{"description", "inputs", "outputs", "effect", "confirm", "retry", "cost", "maxOutputBytes", "inputOrder"}
}

// inputOrder is the written order of the inputs, unless a normal form states it.
func (r *reader) inputOrder(signature document.Node, inputs []Port) []string {
	stated := signature.Get("inputOrder")
	if stated.Missing() {
		return signature.Get("inputs").WrittenKeys()
	}
	order := r.names(stated, 0, maxToolPorts)
	if !slices.Equal(slices.SortedFunc(slices.Values(order), value.CompareNames), portNames(inputs)) {
		r.Add(stated.Problem("the list must name each input once"))
	}
	return order
}

// toolRetry reads the retry of a tool, or of a cell that calls it.
func (r *reader) toolRetry(n document.Node, tool *Tool) int {
	if !n.Missing() && tool != nil && tool.Effect == Write {
		r.refuse(ManifestInvalid, n.KeyProblem("%s is a write, and a second attempt could do it twice", tool.Name).
			WithHint("if it cannot, declare its effect as read or idempotent"))
	}
	return r.retry(n)
}

// Callable is a [Fn] or a [Tool].
type Callable interface{ addTo(*Registry) error }

// Registry holds the fns and tools that manifests may name. It is immutable;
// the nil Registry is empty.
type Registry struct {
	fns   map[string]*Fn
	tools map[string]*Tool
}

// With returns a registry that holds the given fns and tools as well.
func (r *Registry) With(more ...Callable) (*Registry, error) {
	if len(more) == 0 {
		return r, nil
	}
	next := &Registry{fns: map[string]*Fn{}, tools: map[string]*Tool{}}
	if r != nil {
		maps.Copy(next.fns, r.fns)
		maps.Copy(next.tools, r.tools)
	}
	for _, c := range more {
		if err := c.addTo(next); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// Builtins returns a registry of only the built-in fns of r.
func (r *Registry) Builtins() *Registry {
	builtins := &Registry{fns: map[string]*Fn{}}
	if r != nil {
		maps.Copy(builtins.fns, r.fns)
	}
	maps.DeleteFunc(builtins.fns, func(_ string, fn *Fn) bool { return !fn.Builtin })
	return builtins
}

// Fn returns the named fn, or nil.
func (r *Registry) Fn(name string) *Fn {
	if r == nil {
		return nil
	}
	return r.fns[name]
}

// Tool returns the named tool, or nil.
func (r *Registry) Tool(name string) *Tool {
	if r == nil {
		return nil
	}
	return r.tools[name]
}

// Both addTo methods pass a signature through the reader of manifests, so that
// ports written in Go are checked, sorted and compiled like any others.

func (f Fn) addTo(r *Registry) error {
	if err := checkNewName("fn", f.Name, r.fns[f.Name] != nil); err != nil {
		return err
	}
	if f.Run == nil {
		return fmt.Errorf("fn %q has no Run", f.Name)
	}
	f.Output.Name, f.Output.Type = "value", cmp.Or(f.Output.Type, JSON)
	f.outputs = []Port{f.Output}
	var check document.Checker
	read := ReadTool(f.Name, document.FromValue("fn "+f.Name, f.Signature()).Root(), &check)
	if err := check.Problems.Err(); err != nil {
		return err
	}
	f.Inputs, f.outputs, f.Output = read.Inputs, read.Outputs, read.Outputs[0]
	r.fns[f.Name] = &f
	return nil
}

func (t Tool) addTo(r *Registry) error {
	if err := checkNewName("tool", t.Name, r.tools[t.Name] != nil); err != nil {
		return err
	}
	var check document.Checker
	t = ReadTool(t.Name, document.FromValue("tool "+t.Name, t.Signature()).Root(), &check)
	r.tools[t.Name] = &t
	return check.Problems.Err()
}

func checkNewName(kind, name string, taken bool) error {
	switch {
	case name == "" || textLength(name) > maxToolNameLength:
		return fmt.Errorf("%s %q: a name has 1 to %d characters", kind, name, maxToolNameLength)
	case taken:
		return fmt.Errorf("%s %q is registered twice", kind, name)
	}
	return nil
}

func (r *Registry) signaturesUsedBy(o *Organism) value.Value {
	fns, tools := map[string]*Fn{}, map[string]*Tool{}
	use := func(fn *Fn, tool *Tool) {
		if fn != nil && !fn.Builtin {
			fns[fn.Name] = fn
		}
		if tool != nil {
			tools[tool.Name] = tool
		}
	}
	for cell := range o.AllCells() {
		use(cell.Fn, cell.Tool)
		if cell.Model != nil {
			for _, callee := range cell.Model.Callees {
				use(callee.Fn, callee.Tool)
			}
		}
		if cell.Allow != nil {
			for _, fn := range r.fns { // a spawned manifest may name any
				use(fn, nil)
			}
			for _, name := range cell.Allow.Tools {
				use(nil, r.tools[name])
			}
		}
	}
	return value.Object(member("fns", signatures(fns)), member("tools", signatures(tools)))
}

func signatures[C interface{ Signature() value.Value }](byName map[string]C) value.Value {
	if len(byName) == 0 {
		return value.Value{}
	}
	members := make([]value.Member, 0, len(byName))
	for name, c := range byName {
		members = append(members, member(name, c.Signature()))
	}
	return value.Object(members...)
}

// Tools lists the tools, in the order of their names.
func (r *Registry) Tools() []*Tool {
	var tools []*Tool
	for _, name := range r.toolNames() {
		tools = append(tools, r.tools[name])
	}
	return tools
}

func (r *Registry) fnNames() []string   { return slices.Sorted(maps.Keys(r.fns)) }
func (r *Registry) toolNames() []string { return slices.Sorted(maps.Keys(r.tools)) }
