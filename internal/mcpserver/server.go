// Package mcpserver offers organisms to an MCP client as tools.
package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/cells/mcp/toolserver"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// Tool is an organism under the name that a client calls it by.
type Tool struct {
	Name     string
	Organism *organism.Organism
	// Run takes arguments by interface name, and is called for many runs at once.
	Run func(ctx context.Context, args value.Value) (*receipt.Receipt, error)
}

// Serve answers one client until it closes in or ctx ends. Either cancels the
// runs in progress, which Serve then awaits.
func Serve(ctx context.Context, version string, tools []Tool, in io.ReadCloser, out io.WriteCloser) error {
	server := toolserver.New(ctx, version)
	for _, tool := range tools {
		server.Add(tool.definition(), tool.call)
	}
	return server.Serve(in, out)
}

func (t Tool) definition() *mcp.Tool {
	manifest := t.Organism.Manifest.Value
	inputs, outputs := t.Organism.InterfaceSchemas()
	result := organism.ObjectSchema([]organism.Port{
		{Name: "outputs", Type: organism.JSON, Schema: outputs},
		{Name: "outcome", Type: organism.Choice, Labels: []string{
			string(receipt.Complete), string(receipt.Failed), string(receipt.Waiting), string(receipt.Stuck),
		}},
		{Name: "receiptDigest", Type: organism.Text, Description: "Names the run's receipt, which can be verified offline."},
	}, nil)
	return &mcp.Tool{
		Name:         t.Name,
		Description:  cmp.Or(manifest.Get("note").TextOrEmpty(), organism.Title(manifest), t.Name),
		InputSchema:  json.RawMessage(organism.OrderedSchema(inputs)),
		OutputSchema: json.RawMessage(organism.OrderedSchema(result)),
	}
}

// call reports every fault as the tool's own, so that the client's model sees it.
func (t Tool) call(ctx context.Context, arguments []byte) *mcp.CallToolResult {
	r, err := t.run(ctx, arguments)
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: text(err.Error())}
	}
	summary := value.Object().With("outputs", r.Outputs).
		With("outcome", value.Text(r.Outcome)).With("receiptDigest", value.Text(r.Digest.String())).String()
	result := &mcp.CallToolResult{StructuredContent: json.RawMessage(summary), Content: text(summary)}
	if r.Outcome != receipt.Complete {
		result.IsError, result.Content = true, text(whyIncomplete(r)+"\n"+summary)
	}
	return result
}

func (t Tool) run(ctx context.Context, arguments []byte) (*receipt.Receipt, error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		return t.Run(ctx, value.Object())
	}
	args, err := value.Parse(arguments)
	if err != nil {
		return nil, fmt.Errorf("arguments: %w", err)
	}
	return t.Run(ctx, args)
}

func whyIncomplete(r *receipt.Receipt) string {
	if r.Failure != nil {
		return fmt.Sprintf("the run failed at %s: %v", r.Failure.Path, &r.Failure.Failure)
	}
	for _, effect := range r.Effects {
		if effect.Kind == receipt.KindGate && effect.Status == receipt.StatusWaiting {
			return "the run is waiting for a person at " + effect.Path
		}
	}
	return "the run stopped before its end"
}

func text(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }
