package morphogen_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

func Example() {
	triage, err := morphogen.Load("manifests/examples/triage.morphogen.json")
	if err != nil {
		log.Fatal(err)
	}
	// A scripted stand-in: a real executor sends request.Body to a model.
	model := func(_ context.Context, request *morphogen.Request) (morphogen.Answer, error) {
		fmt.Println("asked:", request.Path)
		return morphogen.Answer{Output: value.Text("bug")}, nil
	}
	args := value.MustParse(`{"ticket": "Export hangs at 99%."}`)
	receipt, err := morphogen.Run(context.Background(), triage, args, morphogen.Host{Model: model})
	if err != nil {
		log.Fatal(err)
	}
	result, err := morphogen.Verify(receipt.Bytes())
	fmt.Println(receipt.Outputs.Get("assignment").Get("team"), result.OK, err)
	// Output:
	// asked: route
	// "engineering" true <nil>
}

func Example_ownFn() {
	words := morphogen.Fn{
		Name:   "words.v1",
		Inputs: []morphogen.Port{{Name: "text", Type: organism.Text}},
		Run: func(in morphogen.Inputs) (value.Value, error) {
			return value.Int(len(strings.Fields(in.Text("text")))), nil
		},
	}
	counter, err := morphogen.Parse([]byte(`
interface: {outputs: {words: count.value}}
cells:
  - {id: count, kind: fn, fn: words.v1, with: {text: {value: one two three}}}
`), words)
	if err != nil {
		log.Fatal(err)
	}
	receipt, err := morphogen.Run(context.Background(), counter, value.Object(), morphogen.Host{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := morphogen.Verify(receipt.Bytes(), words)
	fmt.Println(receipt.Outputs, result.OK, err)

	_, err = morphogen.Verify(receipt.Bytes())
	fmt.Println(err)
	// Output:
	// {"words":3} true <nil>
	// the run used the fn "words.v1", which this program lacks; verify it with the program that has that fn
}

func Example_ownTool() {
	stock := morphogen.Tool{
		Name:    "stock",
		Inputs:  []morphogen.Port{{Name: "item", Type: organism.Text}},
		Outputs: []morphogen.Port{{Name: "left", Type: organism.JSON}},
		Effect:  organism.Read,
	}
	lookUp, err := morphogen.Parse([]byte(`
interface: {outputs: {left: ask.left}}
cells:
  - {id: ask, kind: tool, tool: stock, with: {item: {value: kettle}}}
`), stock)
	if err != nil {
		log.Fatal(err)
	}
	receipt, err := morphogen.Run(context.Background(), lookUp, value.Object(), morphogen.Host{
		Tools: map[string]morphogen.Executor{
			"stock": func(_ context.Context, request *morphogen.Request) (morphogen.Answer, error) {
				fmt.Println("called with", request.Data)
				result, err := value.From(map[string]int{"left": 4})
				return morphogen.Answer{Output: result}, err
			},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := morphogen.Verify(receipt.Bytes()) // which calls no tool
	fmt.Println(receipt.Outputs, result.OK, err)
	// Output:
	// called with {"item":"kettle"}
	// {"left":4} true <nil>
}
