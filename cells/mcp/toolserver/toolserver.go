// Package toolserver offers tools to an MCP client over a pair of streams.
package toolserver

import (
	"cmp"
	"context"
	"encoding/json"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/organism/document"
)

// Name is what a client knows the server by.
const Name = "morphogen"

// A Server has tools and nothing else.
type Server struct {
	life  context.Context
	sdk   *mcp.Server
	tools map[string]*mcp.Tool
}

// New returns a server whose sessions and calls all end when life does.
func New(life context.Context, version string) *Server {
	s := &Server{life: life, tools: map[string]*mcp.Tool{}}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: Name, Version: version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	s.sdk.AddReceivingMiddleware(s.listInFull)
	return s
}

// Add offers a tool, whose call checks its own arguments. It must come before [Server.Serve].
//
// The SDK is told only the name. It panics at schemas that are valid here, such
// as one with an x-mcp-header that HTTP could not carry, or with a huge integer.
func (s *Server) Add(tool *mcp.Tool, call func(ctx context.Context, arguments []byte) *mcp.CallToolResult) {
	s.tools[tool.Name] = tool
	s.sdk.AddTool(&mcp.Tool{Name: tool.Name, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(s.life, cancel)() // the SDK would wait for the call to finish
			return call(ctx, r.Params.Arguments), nil
		})
}

func (s *Server) listInFull(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, r)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			for i, tool := range list.Tools {
				list.Tools[i] = s.tools[tool.Name]
			}
		}
		return result, err
	}
}

// Serve answers one client until it closes in, or the server ends.
func (s *Server) Serve(in io.ReadCloser, out io.WriteCloser) error {
	err := s.sdk.Run(s.life, &mcp.IOTransport{Reader: in, Writer: out, MaxLineLength: document.MaxSize})
	return cmp.Or(s.life.Err(), err)
}
