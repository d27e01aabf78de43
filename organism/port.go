package organism

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/morphogen-go/morphogen/organism/internal/expr"
	"github.com/morphogen-go/morphogen/organism/internal/schema"
	"github.com/morphogen-go/morphogen/organism/value"
)

// Type is what a port carries.
type Type string

// The types of port.
const (
	Text   Type = "text"   // a string
	Choice Type = "choice" // a string, one of the port's labels if it has any
	JSON   Type = "json"   // any value that passes the port's schema, if it has one
	Ref    Type = "ref"    // the digest of a stored value
	File   Type = "file"   // a [FileRef]
)

func (t Type) isText() bool { return t != JSON && t != File }

// Port is a named, typed input or output.
type Port struct {
	Name        string
	Type        Type
	Description string // shown to a model that may fill the port
	Optional    bool
	Many        bool        // the port carries a list of its type
	Labels      []string    // of a choice
	Schema      value.Value // of json: a JSON Schema
	Default     value.Value // stands in for a value that is missing; a const's value

	compiled *schema.Schema
	// passed is the last large value that met the port, which spares the items
	// of an each from each checking an input that they share.
	passed *atomic.Pointer[value.Digest]
}

// PortIndex returns the place of the named port, or -1.
func PortIndex(ports []Port, name string) int {
	for i := range ports {
		if ports[i].Name == name {
			return i
		}
	}
	return -1
}

func portNames(ports []Port) []string {
	names := make([]string, len(ports))
	for i := range ports {
		names[i] = ports[i].Name
	}
	return names
}

func sortPorts(ports []Port) {
	slices.SortFunc(ports, func(a, b Port) int { return value.CompareNames(a.Name, b.Name) })
}

// Required reports whether the port cannot do without a value.
func (p *Port) Required() bool { return !p.Optional && p.Default.IsZero() }

// TypeName describes the type for people: "text", "many choice(a|b)".
func (p *Port) TypeName() string {
	name := string(p.Type)
	if len(p.Labels) > 0 {
		name += "(" + strings.Join(p.Labels, "|") + ")"
	}
	if p.Many {
		name = "many " + name
	}
	return name
}

// Check says why the port cannot carry v. The message starts with the role,
// such as "input", and the port's name.
func (p *Port) Check(role string, v value.Value) *Failure {
	err := p.fault(v)
	if err == nil {
		return nil
	}
	return Failf(CodeOf(err, TypeMismatch), "%s %q: %v", role, p.Name, err)
}

func (p *Port) fault(v value.Value) error {
	if err := v.Check(); err != nil {
		return err
	}
	if p.passed == nil || v.Size() < 1<<10 {
		return p.shapeFault(v)
	}
	digest := v.Digest()
	if last := p.passed.Load(); last != nil && *last == digest {
		return nil
	}
	err := p.shapeFault(v)
	if err == nil {
		p.passed.Store(&digest)
	}
	return err
}

func (p *Port) shapeFault(v value.Value) error {
	if !p.Many {
		return p.itemFault(v)
	}
	if v.Kind() != value.KindList {
		return fmt.Errorf("expected a list, got %s", v.Kind())
	}
	i := 0
	for item := range v.Items() {
		if err := p.itemFault(item); err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
		i++
	}
	return nil
}

func (p *Port) itemFault(v value.Value) error {
	switch {
	case p.compiled != nil:
		return p.compiled.Validate(v)
	case p.Type == JSON:
		return nil
	case p.Type == File:
		_, err := ReadFileRef(v)
		return err
	case v.Kind() != value.KindText:
		return fmt.Errorf("expected text, got %s", v.Kind())
	case p.Type == Text:
		return nil
	}
	text, _ := v.Text()
	if p.Type == Ref && !value.IsRef(text) {
		return fmt.Errorf("expected a digest, got %s", v.Excerpt())
	}
	if len(p.Labels) > 0 && !slices.Contains(p.Labels, text) {
		return fmt.Errorf("expected one of %s, got %s", value.Texts(p.Labels), v.Excerpt())
	}
	return nil
}

// cannotFeed says why the values of p do not suit the consumer, or "" if they do.
func (p *Port) cannotFeed(consumer *Port) (hint string) {
	switch {
	case p.Type == Ref && consumer.Type != Ref:
		return "put a load cell between them, or make the input a ref"
	case p.Type != Ref && consumer.Type == Ref:
		return "put a store cell between them"
	case consumer.Type == JSON:
		return ""
	case (p.Type == File) != (consumer.Type == File) && p.Type != JSON:
		return "a file comes from an argument or a tool such as fs.read, and goes to a file or json input"
	case p.Many && !consumer.Many:
		return "make the input many, or pick one item with select"
	case p.Type == JSON && consumer.Type == File:
		return `add a select: "value" if it is a file already, or one such as "value.scan"`
	case p.Type == JSON:
		return `add a select: "value" if it is text already, or one such as "value.name"`
	case p.Type == Text && consumer.Type == Choice:
		return `make the input text, or add the select "value" to check the label at run time`
	}
	if consumer.Type == Choice && len(consumer.Labels) > 0 {
		for _, label := range p.Labels {
			if !slices.Contains(consumer.Labels, label) {
				return fmt.Sprintf("add the label %q to the input", label)
			}
		}
	}
	return ""
}

// exprType is the type that CEL may assume of the port's values.
func (p *Port) exprType() expr.Type {
	switch {
	case p.Many && !p.Type.isText():
		return expr.List
	case p.Many:
		return expr.TextList
	case !p.Type.isText():
		return expr.Any
	}
	return expr.Text
}

// declaration returns the port's normal form, as a manifest would declare it.
func (p *Port) declaration() value.Value {
	var labels value.Value
	if len(p.Labels) > 0 {
		labels = value.Texts(p.Labels)
	}
	return value.Object(
		member("default", p.Default), member("description", ifText(p.Description)),
		member("labels", labels), member("many", ifTrue(p.Many)),
		member("optional", ifTrue(p.Optional)), member("schema", p.Schema), member("type", value.Text(p.Type)))
}

// declarations returns the normal form of a map of ports.
func declarations(ports []Port) value.Value {
	members := make([]value.Member, len(ports))
	for i := range ports {
		members[i] = member(ports[i].Name, ports[i].declaration())
	}
	return value.Object(members...)
}

// ifTrue and ifText leave a default out of a normal form.
func ifTrue(b bool) value.Value {
	if b {
		return value.Bool(true)
	}
	return value.Value{}
}

func ifText(s string) value.Value {
	if s != "" {
		return value.Text(s)
	}
	return value.Value{}
}
