// Package morphogen loads organisms, runs them and verifies their receipts,
// with the built-in fns wired in. The packages below it offer the same steps
// with more control.
package morphogen

import (
	"context"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/verify"
)

// The types that a caller needs for its own fns, tools and executors.
type (
	// Fn is a pure function that manifests may name.
	Fn = organism.Fn
	// Tool is the signature of an effect that [Host.Tools] performs.
	Tool = organism.Tool
	// Port is an input or output of a Fn or Tool.
	Port = organism.Port
	// Inputs are what a Fn is called with.
	Inputs = organism.Inputs
	// Host says where a run's answers come from.
	Host = scheduler.Host
	// Executor answers the requests of models, gates or a tool.
	Executor = scheduler.Executor
	// Request is what an executor is asked.
	Request = scheduler.Request
	// Answer is what an executor returns.
	Answer = scheduler.Answer
)

// Load compiles the manifest or bundle in a JSON or YAML file, and the children
// beside it. own are the caller's fns and tools.
func Load(path string, own ...organism.Callable) (*organism.Organism, error) {
	registry, err := cells.Builtins().With(own...)
	if err != nil {
		return nil, err
	}
	doc, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	return organism.Loader{Registry: registry, Find: organism.Beside(path)}.Load(doc)
}

// Parse is [Load] for a manifest or bundle in memory, which may name no file.
func Parse(data []byte, own ...organism.Callable) (*organism.Organism, error) {
	registry, err := cells.Builtins().With(own...)
	if err != nil {
		return nil, err
	}
	doc, err := document.Parse("manifest", data)
	if err != nil {
		return nil, err
	}
	return organism.Loader{Registry: registry}.LoadAlone(doc)
}

// Run runs an organism. args is an object by interface name or "cell.port". A
// run that fails is no error: its receipt says why.
func Run(ctx context.Context, o *organism.Organism, args value.Value, host Host) (*receipt.Receipt, error) {
	args, err := o.ArgsByName(args)
	if err != nil {
		return nil, err
	}
	return scheduler.Run(ctx, o, args, host)
}

// Verify replays a receipt offline. own must hold any of the caller's fns that
// the run used. A receipt that diverges is no error: the result says where.
func Verify(receiptJSON []byte, own ...organism.Callable) (verify.Result, error) {
	registry, err := cells.Builtins().With(own...)
	if err != nil {
		return verify.Result{}, err
	}
	r, err := receipt.Parse("receipt", receiptJSON)
	if err != nil {
		return verify.Result{}, err
	}
	return verify.Receipt(r, registry)
}
