// Package cells holds the built-in fns. The packages below it answer the
// requests of agents, gates and tools.
//
// Receipts depend on every fn's result, cost, description and error text, so
// none of them may change. New behaviour gets a new name, such as echo.v2.
package cells

import (
	"sync"

	"github.com/morphogen-go/morphogen/cells/internal/morphfn"
	"github.com/morphogen-go/morphogen/cells/internal/taskgraph"
	"github.com/morphogen-go/morphogen/organism"
)

// Builtins returns the registry of the built-in fns.
func Builtins() *organism.Registry { return builtins() }

var builtins = sync.OnceValue(func() *organism.Registry {
	var all []organism.Callable
	for _, fn := range builtinFns() {
		fn.Builtin = true
		all = append(all, fn)
	}
	registry, err := new(organism.Registry).With(all...)
	if err != nil {
		panic(err)
	}
	return registry
})

func builtinFns() []organism.Fn {
	type ports = []organism.Port
	json := func(name string) organism.Port { return organism.Port{Name: name, Type: organism.JSON} }
	text := func(name string) organism.Port { return organism.Port{Name: name, Type: organism.Text} }
	optional := func(p organism.Port) organism.Port { p.Optional = true; return p }
	many := func(p organism.Port) organism.Port { p.Many = true; return p }
	toText, context := text(""), optional(many(json("context")))

	return []organism.Fn{
		{
			Name: "echo.v1", Description: "Returns value unchanged.",
			Inputs: ports{json("value")}, Cost: 10, Run: echo,
		},
		{
			Name: "coalesce.v1", Description: "Returns the first of a, b and c that is there and not null.",
			Inputs: ports{optional(json("a")), optional(json("b")), optional(json("c"))}, Cost: 10, Run: coalesce,
		},
		{
			Name: "pick.v1", Description: "Returns one field of the object record, or null.",
			Inputs: ports{json("record"), text("field")}, Cost: 10, Run: pick,
		},
		{
			Name: "assert.v1", Description: "Returns value, and fails unless it equals expect.",
			Inputs: ports{json("value"), json("expect")}, Cost: 10, Run: assert,
		},
		{
			Name: "inc.v1", Description: "Adds 1 to a number.",
			Inputs: ports{json("value")}, Cost: 5, Run: inc,
		},
		{
			Name: "push.v1", Description: "Returns list with item added at the end.",
			Inputs: ports{json("list"), json("item")}, Cost: 5, Run: push,
		},
		{
			Name: "label.v1", Description: `Returns the label a for the text "a", and b for any other.`,
			Inputs: ports{text("value")}, Output: organism.Port{Type: organism.Choice, Labels: []string{"a", "b"}}, Cost: 10, Run: label,
		},
		{
			Name: "format.v1", Description: "Returns prefix followed by value as text.",
			Inputs: ports{text("prefix"), json("value")}, Output: toText, Cost: 10, Run: format,
		},
		{
			Name: "tag.v1", Description: "Returns tag in upper case, a colon, and value as text.",
			Inputs: ports{text("tag"), json("value")}, Output: toText, Cost: 10, Run: tag,
		},
		{
			Name: "join.v1", Description: "Joins items with sep, or else with line breaks.",
			Inputs: ports{many(text("items")), optional(text("sep"))}, Output: toText, Cost: 10, Run: join,
		},
		{
			Name: "template.v1", Description: "Fills each {{field}} in template from the objects in data.",
			Inputs: ports{text("template"), many(json("data"))}, Output: toText, Cost: 10, Run: template,
		},
		{
			Name: "parse-json.v1", Description: "Reads text as one JSON value.",
			Inputs: ports{text("text")}, Cost: 10, Run: parseJSON,
		},
		{
			Name: "print-json.v1", Description: "Prints value as JSON, indented by 0 to 8 spaces.",
			Inputs: ports{json("value"), optional(json("indent"))}, Output: toText, Cost: 10, Run: printJSON,
		},
		{
			Name: "parse-csv.v1", Description: "Reads CSV as a list of objects by header, with every value as text.",
			Inputs: ports{text("text"), optional(text("delimiter"))}, Cost: 10, Run: parseCSV,
		},
		{
			Name: "print-csv.v1", Description: "Prints rows, a list of objects, as CSV with the given columns, or else all of them.",
			Inputs: ports{json("rows"), optional(many(text("columns")))}, Output: toText, Cost: 10, Run: printCSV,
		},
		{
			Name: "order-tasks.v1", Description: "Checks the tasks of a plan, and puts them in an order that their dependencies and files allow.",
			Inputs: ports{json("tasks"), json("shared")}, Cost: 10, Run: taskgraph.Order,
		},
		{
			Name: "compile-tasks.v1", Description: "Returns a manifest that starts each task after its dependencies, and merges them in order.",
			Inputs: ports{json("tasks")}, Cost: 10, Run: taskgraph.Compile,
		},
		{
			Name: "match-paths.v1", Description: "Returns the paths that no pattern covers, and the patterns that cover no path.",
			Inputs: ports{json("paths"), json("patterns")}, Cost: 10, Run: taskgraph.Match,
		},
		{
			Name: "fill.v1", Description: "Fills the holes in all the text of template from data, and then from context.",
			Inputs: ports{context, json("data"), optional(many(json("parts"))), json("template")}, Cost: 10, Run: morphfn.Fill,
		},
		{
			Name: "fill-each.v1", Description: "Returns a list of template, filled from each of items, and then from context.",
			Inputs: ports{context, json("items"), json("template")}, Cost: 10, Run: morphfn.FillEach,
		},
		{
			Name: "take-feed.v1", Description: "Takes a reading of a feed into what is saved of it, and says what changed.",
			Inputs: ports{context, json("reading"), json("saved"), json("shape")}, Cost: 10, Run: morphfn.TakeFeed,
		},
		{
			Name: "arrange-rows.v1", Description: "Filters and sorts rows, and returns them as a list or in columns.",
			Inputs: ports{optional(json("marks")), optional(json("moves")), json("plan"), optional(many(json("rows"))), optional(json("selected"))},
			Cost:   10, Run: morphfn.ArrangeRows,
		},
		{
			Name: "change-state.v1", Description: "Applies changes to a state, and says what there is to save.",
			Inputs: ports{optional(many(json("changes"))), json("saved"), json("start")}, Cost: 10, Run: morphfn.ChangeState,
		},
	}
}
