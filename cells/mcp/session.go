package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	newestProtocol    = "" // the SDK asks what the server speaks
	handshakeProtocol = "2025-11-25"

	maxMessageSize = organism.MaxFileSize * 3 / 2 // room for the largest file in base64
	maxListSize    = value.MaxSize
	maxPages       = 1000
)

// A session is one connection to a server.
type session struct {
	client  *sdk.ClientSession
	tap     tap
	process *process // nil over HTTP
}

func (s *session) open(ctx context.Context, transport sdk.Transport, protocol string, can *sdk.ClientCapabilities, probeTimeout time.Duration) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "morphogen", Version: "1"}, &sdk.ClientOptions{
		Capabilities:   can,
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}, // it would send a call again
	})
	client.AddSendingMiddleware(limitProbe(probeTimeout))
	s.tap.transport = transport
	if s.client, err = client.Connect(ctx, &s.tap, &sdk.ClientSessionOptions{ProtocolVersion: protocol}); err != nil {
		return s.explain(ctx, err) // the SDK has closed the connection
	}
	return nil
}

// limitProbe leaves time for the handshake with an older server that ignores
// server/discover. The SDK would spend all of it waiting.
func limitProbe(timeout time.Duration) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if method == "server/discover" {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			return next(ctx, method, r)
		}
	}
}

func (s *session) close() {
	_ = s.tap.Close() // first, because the SDK would wait for the calls in flight
	_ = s.client.Close()
}

// listTools returns the tools by name. The first of a name holds.
func (s *session) listTools(ctx context.Context) (map[string]listing, error) {
	listed, seen, size := map[string]listing{}, map[string]bool{}, 0
	var cursor value.Value
	for range maxPages {
		text, err := s.exchange(ctx, cursor, func(ctx context.Context) error {
			// The SDK's cache must tell an empty cursor from none; the tap sends the true one.
			_, err := s.client.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor.String()})
			return err
		})
		if err != nil {
			return nil, err
		}
		if size += len(text); size > maxListSize {
			return nil, fmt.Errorf("its list of tools is %w", value.ErrTooLarge)
		}
		var page struct {
			Tools      []listing `json:"tools"`
			NextCursor *string   `json:"nextCursor"`
		}
		if err := json.Unmarshal(text, &page); err != nil {
			return nil, fmt.Errorf("its list of tools is malformed: %w", err)
		}
		for _, tool := range page.Tools {
			if _, taken := listed[tool.Name]; !taken && tool.Name != "" {
				listed[tool.Name] = tool
			}
		}
		if page.NextCursor == nil {
			return listed, nil
		}
		if cursor = value.Text(*page.NextCursor); seen[*page.NextCursor] {
			return nil, fmt.Errorf("paging its tools goes in a circle: the cursor %s came twice", cursor.Excerpt())
		}
		seen[*page.NextCursor] = true
	}
	return nil, fmt.Errorf("paging its tools did not end in %d pages", maxPages)
}

func (s *session) callTool(ctx context.Context, name string, arguments value.Value) (value.Value, error) {
	text, err := s.exchange(ctx, value.Value{}, func(ctx context.Context) error {
		_, err := s.client.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments.String())})
		return err
	})
	if err != nil {
		return value.Value{}, err
	}
	result, err := value.Parse(text)
	if err != nil {
		return value.Value{}, fmt.Errorf("its result is not valid JSON: %w", err)
	}
	return result, nil
}

// exchange returns the result of the request that send makes, as the server
// wrote it, whether or not the SDK could decode it.
func (s *session) exchange(ctx context.Context, cursor value.Value, send func(context.Context) error) ([]byte, error) {
	e := &exchange{cursor: cursor, result: make(chan []byte, 1)}
	defer s.tap.forget(e)
	err := send(context.WithValue(ctx, exchangeKey{}, e))
	select {
	case result := <-e.result:
		return result, nil
	default:
		return nil, s.explain(ctx, err)
	}
}

// explain puts the root cause in the place of the SDK's account of it.
func (s *session) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if s.process == nil {
		return err
	}
	if exit := s.process.exit(); exit != nil && ctx.Err() == nil {
		err = exit
	}
	return fmt.Errorf("%w%s", err, s.process.remarks())
}
