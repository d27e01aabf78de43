package command_test

import (
	"fmt"
	"testing"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/organism/document"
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
