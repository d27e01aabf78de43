package mcp

import (
	"fmt"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
)

func TestConfigProblems(t *testing.T) {
	for fields, want := range map[string]string{
		"":                              "either a command or a url",
		"command: [x], url: y":          "either a command or a url",
		"command: npx server":           "expected a list of the program",
		"command: []":                   "expected a list of the program",
		"command: [x], headers: {A: b}": "headers with a url",
		"url: y, timeout: 5":            `did you mean "timeoutMs"`,
		"url: y, tools: {a: {retry: {attempts: 2}}}":                              "s.a is a write",
		"url: y, effect: read, tools: {a: {effect: write, retry: {attempts: 2}}}": "s.a is a write",
		"url: y, effect: read, tools: {a: {retry: {attempts: 99}}}":               "attempts",
	} {
		_, err := configure(t, fields)
		wantAll(t, fmt.Sprint(err), "morphogen.yaml:1:", want)
	}
}

func TestOnlyTheConfigGivesEffects(t *testing.T) {
	for fields, want := range map[string]string{
		"": "write 0 0",
		"effect: read, tools: {reply: {retry: {attempts: 3}, cost: 7}}": "read 3 7",
		"effect: read, tools: {reply: {effect: idempotent}}":            "idempotent 0 0",
	} {
		registry, err := new(organism.Registry).With(connect(t, mockCommand("plain")+", "+fields).tools...)
		if err != nil {
			t.Fatal(err)
		}
		if tool := registry.Tool("s.reply"); fmt.Sprint(tool.Effect, " ", tool.Attempts, tool.Cost) != want {
			t.Errorf("%s: got %s, want %s", fields, tool.Signature(), want)
		}
	}
}
