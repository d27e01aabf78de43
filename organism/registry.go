package organism

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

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
