package compile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A Subject is a tool call as guards see it. Each list holds every spelling
// that the host knows of, and one that matches is enough.
type Subject struct {
	Tools []string // the tool's names
	Texts []string // commands and URLs
	// Paths are relative to the project if they are inside it. Rooted holds the
	// same files from / and from ~, for a pattern that starts there.
	Paths, Rooted []string
	Hosts         []string // whose data the call carries
}

// Args returns the arguments for a run of [Guards].
func (s Subject) Args() value.Value {
	return value.Object(value.Member{Name: "call", Value: value.Object(
		value.Member{Name: "hosts", Value: value.Texts(s.Hosts)}, value.Member{Name: "paths", Value: value.Texts(s.Paths)},
		value.Member{Name: "rooted", Value: value.Texts(s.Rooted)}, value.Member{Name: "texts", Value: value.Texts(s.Texts)},
		value.Member{Name: "tools", Value: value.Texts(s.Tools)})})
}

// GuardCell names the cell of a file's guard, and the output that says whether
// it matches. That output is missing if the guard could not be evaluated.
func GuardCell(index int) string { return "guard-" + strconv.Itoa(index) }

// Guards returns an organism with an expr cell for each guard, or nil if there are none.
func Guards(f *morph.File) (*organism.Organism, error) {
	if len(f.Guards) == 0 {
		return nil, nil
	}
	list, outputs := value.Text(organism.JSON), object{}
	cells := []value.Value{object{
		"id": value.Text("call"), "kind": value.Text(organism.KindInput),
		"outputs": object{"hosts": list, "paths": list, "rooted": list, "texts": list, "tools": list}.value(),
	}.value()}
	for i := range f.Guards {
		cells, outputs[GuardCell(i)] = append(cells, guardCell(GuardCell(i), &f.Guards[i])), value.Text(GuardCell(i)+".out")
	}
	manifest := object{
		"name": value.Text(f.Name + ": guards"), "cells": value.List(cells...), "interface": object{"outputs": outputs.value()}.value(),
	}
	return organism.Loader{}.LoadAlone(document.FromValue(f.ID+" guards", manifest.value()))
}

// A guardTest builds the expression of one guard, and wires what that reads.
type guardTest struct{ with object }

func guardCell(id string, g *morph.Guard) value.Value {
	t := guardTest{object{}}
	tests := []string{t.names("tools", g.Tool)}
	switch pattern, isRegexp := g.Regexp(); {
	case isRegexp:
		tests = append(tests, "("+t.matches("texts", pattern)+" || "+t.matches("paths", pattern)+")")
	case g.Match != "":
		paths := "paths"
		if strings.HasPrefix(g.Match, "/") || strings.HasPrefix(g.Match, "~/") {
			paths = "rooted"
		}
		tests = append(tests, "("+t.matches("texts", textPattern(g.Match))+" || "+t.matches(paths, PathPattern(g.Match))+")")
	}
	if g.Taint != "" {
		tests = append(tests, t.names("hosts", g.Taint))
	}
	return object{
		"id": value.Text(id), "kind": value.Text(organism.KindExpr), "with": t.with.value(), "expr": value.Text(strings.Join(tests, " && ")),
	}.value()
}

// names tests a list of names, which are in lower case, against a glob.
func (t guardTest) names(list, glob string) string {
	if glob = strings.ToLower(glob); strings.ContainsAny(glob, "*?[{") {
		return t.matches(list, textPattern(glob))
	}
	t.with[list] = value.Text("call." + list)
	return strconv.Quote(glob) + " in " + list
}

func (t guardTest) matches(list, pattern string) string {
	const longest = 4 << 10 // of a pattern in an expression
	t.with[list] = value.Text("call." + list)
	if _, err := regexp.Compile(pattern); err != nil || len(pattern) > longest {
		// As an input, it fails this cell when it is needed, and does not keep the others from loading.
		name := list + "_pattern"
		t.with[name] = object{"value": value.Text(pattern)}.value()
		return fmt.Sprintf("%s.exists(s, s.matches(%s))", list, name)
	}
	return fmt.Sprintf("%s.exists(s, s.matches(%s))", list, strconv.Quote(pattern))
}
