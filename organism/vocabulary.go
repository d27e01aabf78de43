package organism

import "github.com/morphogen-go/morphogen/organism/document"

// vocabulary is what people write in a manifest from their habits with other
// engines. It only improves hints: none of these words is accepted.
var vocabulary = document.Vocabulary{
	Synonyms: map[string]string{
		"nodes": "cells", "steps": "cells", "name": "id", "type": "kind", "description": "note",
		"depends_on": "after", "dependsOn": "after", "needs": "after", "if": "when", "condition": "when",
		"source": "from", "target": "to", "retries": "retry", "system_prompt": "system", "instructions": "prompt",
		"max_tokens": "maxOutputTokens", "maxTokens": "maxOutputTokens",
		"llm": "agent", "model": "agent", "router": "classifier", "human": "gate", "interrupt": "gate",
		"function": "fn", "subgraph": "organism", "loop": "repeat", "map": "each", "foreach": "each",
		"string": "text", "str": "text", "enum": "choice",
		"object": "json", "dict": "json", "list": "json", "array": "json", "number": "json",
		"int": "json", "integer": "json", "float": "json", "bool": "json", "boolean": "json",
	},
	Advice: map[string]string{
		"model":       "choose a model with --model; a cell asks for one with route: {model: ...}",
		"temperature": "a model cell takes params: {temperature: ...}",
		"max_tokens":  "a model cell takes params: {maxOutputTokens: ...}",
		"when":        conditionsGoOnEdges,
		"if":          conditionsGoOnEdges,
		"guard":       conditionsGoOnEdges,
		"condition":   conditionsGoOnEdges,
		"equals":      "an edge takes guard: {equals: ...}",
		"next":        "a cell names the cells before it, in with or after",
		"state":       "cells share no state: arguments come from an input cell, and each cell names what it needs in with",
		"labels":      "it belongs in a port or an output of the type choice; check the indentation",
		"schema":      "it belongs in a port or an output of the type json; check the indentation",
		"properties":  "it belongs in the schema of a port or an output of the type json",
	},
}

const conditionsGoOnEdges = "a condition goes on an edge, as in with: {x: {from: cell.out, when: value == 'yes'}}"
