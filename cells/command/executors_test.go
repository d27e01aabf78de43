package command_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestReadExecutors(t *testing.T) {
	for file, want := range map[string]string{
		`{"$schema": "x", "z": "./big", "a": "./small"}`: "[z=./big a=./small]",
		`["./big"]`:           "e.json:1:1: expected an object, got a list",
		`{"b": " ", "a": []}`: "e.json:1:7: b: the command is empty\ne.json:1:17: a: expected text, got a list",
	} {
		doc, err := document.Parse("e.json", []byte(file))
		if err != nil {
			t.Fatal(err)
		}
		commands, err := command.ReadExecutors(doc)
		var read []string
		for _, c := range commands {
			read = append(read, c.Name+"="+c.Shell)
		}
		got := fmt.Sprint(read)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", file, got, want)
		}
	}
}

func TestRoute(t *testing.T) {
	var executors []command.Named
	for _, name := range []string{"first", "", "preset:fast", "acme", "provider:other", "deep"} {
		executors = append(executors, command.Named{Name: name, Execute: func(context.Context, *scheduler.Request) (scheduler.Answer, error) {
			return scheduler.Answer{Executor: name}, nil
		}})
	}
	for route, want := range map[organism.Route]string{
		{}:                                 "first",
		{Model: "acme"}:                    "first",
		{Provider: "fast"}:                 "first",
		{Provider: "acme"}:                 "acme",
		{Provider: "other"}:                "provider:other",
		{Preset: "deep"}:                   "deep",
		{Provider: "acme", Preset: "fast"}: "preset:fast",
		{Provider: "acme", Preset: "deep"}: "acme",
	} {
		r := &scheduler.Request{Cell: &organism.Cell{Model: &organism.Model{Route: route}}}
		if answer, _ := command.Route(executors)(t.Context(), r); answer.Executor != want {
			t.Errorf("%+v went to %q, want %q", route, answer.Executor, want)
		}
	}
	if command.Route(nil) != nil {
		t.Error("no executors gave a route")
	}
}
