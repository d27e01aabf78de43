package pipeline

import (
	_ "embed"

	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

//go:embed demo.yaml
var demoScript []byte

// A Demo is all that a run needs, apart from git and a shell.
type Demo struct {
	Idea      string
	Readme    string      // the project's only file
	Responses value.Value // scripted answers, by path
}

// ReadDemo returns the demo, with or without answers for its gates.
func ReadDemo(approve bool) (Demo, error) {
	doc, err := document.Parse("demo.yaml", demoScript)
	if err != nil {
		return Demo{}, err
	}
	script := doc.Root().Value
	demo := Demo{Idea: script.Get("idea").TextOrEmpty(), Readme: script.Get("readme").TextOrEmpty(), Responses: script.Get("responses")}
	if approve {
		demo.Responses = demo.Responses.With("approval", value.Text("approve"))
	}
	return demo, nil
}
