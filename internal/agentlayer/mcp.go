package agentlayer

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/cells/mcp/toolserver"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// ServeMCP offers the cells tool to one client, until it closes in or ctx ends.
// To start this server is to let morphs reach that client's agent.
func (l *Layer) ServeMCP(ctx context.Context, version string, in io.ReadCloser, out io.WriteCloser) error {
	server, tool := toolserver.New(ctx, version), cellsDefinition()
	server.Add(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: json.RawMessage(tool.Schema)},
		func(ctx context.Context, arguments []byte) *mcp.CallToolResult {
			var answer mcp.CallToolResult
			result, err := l.serveCells(ctx, arguments)
			if answer.IsError = err != nil; answer.IsError { // so that the client's model sees it
				result = CellsResult{Text: err.Error()}
			}
			answer.Content = []mcp.Content{&mcp.TextContent{Text: result.Text}}
			for _, picture := range result.Pictures {
				answer.Content = append(answer.Content, &mcp.ImageContent{Data: picture.PNG, MIMEType: "image/png"})
			}
			return &answer
		})
	return server.Serve(in, out)
}

// serveCells checks the call itself, since the client may have no hook.
func (l *Layer) serveCells(ctx context.Context, arguments []byte) (CellsResult, error) {
	inputs, err := value.Parse(arguments)
	if err != nil || inputs.Kind() != value.KindObject {
		return CellsResult{}, errors.New(`give an object, such as {"action": "list"}`)
	}
	if now, err := l.standing(); err == nil && len(now.listing.Morphs) > 0 && !now.listing.Trusted {
		return CellsResult{}, errors.New(`morphs give an agent nothing until the user trusts this project, as with "morphogen morph list --trust"`)
	}
	switch verdict := l.Check(Call{Tool: cellsTool, Inputs: inputs}); verdict.Decision {
	case organism.CallDenied:
		return CellsResult{}, errors.New("the call was denied: " + verdict.Reason)
	case organism.CallAsks:
		return CellsResult{}, errors.New("the call needs the user's leave, which this server cannot ask for: " + verdict.Reason)
	}
	return l.Cells(ctx, Session{Mode: MorphMode}, inputs)
}
