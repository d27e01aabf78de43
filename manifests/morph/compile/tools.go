package compile

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// The tools that a host gives a morph's runs. Where a type of package viewtree
// is named, the tool's ports are that type's fields, so [value.To] reads the
// inputs and [value.From] makes the outputs.
const (
	// ToolFetch takes a Source and gives a Reading, also for a feed that failed.
	ToolFetch = "morph.fetch"
	// ToolCall takes a Request and gives {status}. A status outside 2xx is an error.
	ToolCall = "morph.call"
	// ToolLookup takes a Request and gives {body}.
	ToolLookup = "morph.lookup"
	// ToolWriteBack takes a WriteBack and gives {}.
	ToolWriteBack = "morph.write-back"
	// ToolShow takes {tree}, which is a Tree, and gives {}.
	ToolShow = "morph.show"
	// ToolClock takes nothing, and gives what [Clock] returns.
	ToolClock = "morph.clock"
	// ToolShuffle takes {options}, and gives what [Shuffle] returns.
	ToolShuffle = "morph.shuffle"
)

// Clock answers [ToolClock].
func Clock(now time.Time) value.Value {
	_, offset := now.Zone()
	return object{"now": object{"ms": value.Int(now.UnixMilli()), "offset": value.Int(offset)}.value()}.value()
}

// Shuffle answers [ToolShuffle].
func Shuffle() value.Value { return object{"draw": value.Int(rand.Int32())}.value() }

// Registry returns the built-in fns and the signatures of the tools above.
func Registry() *organism.Registry { return registry() }

var registry = sync.OnceValue(func() *organism.Registry {
	type ports = []organism.Port
	json := func(name string) organism.Port { return organism.Port{Name: name, Type: organism.JSON} }
	text := func(name string) organism.Port { return organism.Port{Name: name, Type: organism.Text} }
	optional := func(p organism.Port) organism.Port { p.Optional = true; return p }
	request := ports{optional(json("body")), optional(json("headers")), text("method"), text("url")}
	const largestReply = 8 << 20 // the host has the real limits, which it can word better

	r, err := cells.Builtins().With(
		organism.Tool{
			Name: ToolFetch, Effect: organism.Read, MaxOutputBytes: largestReply,
			Inputs: ports{
				json("every"), optional(json("headers")), json("limit"), optional(text("mode")),
				text("pulse"), optional(json("subscribe")), text("url"),
			},
			Outputs: ports{optional(json("body")), optional(text("error")), text("status")},
		},
		organism.Tool{Name: ToolCall, Effect: organism.Write, Inputs: request, Outputs: ports{json("status")}},
		organism.Tool{Name: ToolLookup, Effect: organism.Read, MaxOutputBytes: largestReply, Inputs: request, Outputs: ports{json("body")}},
		organism.Tool{
			Name: ToolWriteBack, Effect: organism.Idempotent,
			Inputs:  ports{text("field"), text("path"), text("value"), text("within")},
			Outputs: ports{optional(json("changed"))},
		},
		organism.Tool{Name: ToolShow, Effect: organism.Read, Inputs: ports{json("tree")}},
		organism.Tool{Name: ToolClock, Effect: organism.Read, Outputs: ports{json("now")}},
		organism.Tool{Name: ToolShuffle, Effect: organism.Read, Inputs: ports{json("options")}, Outputs: ports{json("draw")}},
	)
	if err != nil {
		panic(err)
	}
	return r
})
