package outside

import (
	"context"
	"encoding/json"
	"io"
	"net"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/cells/mcp/toolserver"
	"github.com/morphogen-go/morphogen/cells/model/internal/chat"
)

// serverName is what an agent knows the cell's tools by.
const serverName = toolserver.Name

// serveTools is an MCP server until ctx ends. Only the folder of its socket keeps others out.
func serveTools(ctx context.Context, socket string, tools []chat.Tool, call func(chat.Call) chat.Result) error {
	server := toolserver.New(ctx, "1")
	for _, tool := range tools {
		server.Add(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: json.RawMessage(tool.Schema)},
			func(_ context.Context, arguments []byte) *mcp.CallToolResult {
				result := call(chat.Call{Name: tool.Name, Arguments: string(arguments)})
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.Failed}
			})
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go server.Serve(conn, conn) //nolint:errcheck // the agent hears of a broken connection
		}
	}()
	return nil
}

// Relay joins the standard streams of a program that an ACP agent has started
// to the socket on which the cell's tools are served, until either side ends.
func Relay(ctx context.Context, socket string, in io.Reader, out io.Writer) error {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	ended := make(chan error, 2)
	pass := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go pass(conn, in)
	go pass(out, conn)
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
