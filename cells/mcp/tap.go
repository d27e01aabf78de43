package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/organism/value"
)

// A tap sits between the SDK and a connection, and saves what the SDK's types
// lose: the digits of large integers, the order of a schema's properties, and a
// cursor that is empty.
type tap struct {
	transport sdk.Transport
	sdk.Connection

	mu        sync.Mutex
	pending   map[jsonrpc.ID]*exchange
	handshake jsonrpc.ID
	agreed    string // the protocol version, after a handshake
}

// An exchange rides on the context of one request.
type exchange struct {
	cursor value.Value
	result chan []byte
}

type exchangeKey struct{}

// Connect implements [sdk.Transport].
func (t *tap) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	t.pending = map[jsonrpc.ID]*exchange{}
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		e, _ := ctx.Value(exchangeKey{}).(*exchange)
		t.expect(request, e)
		if e != nil && !e.cursor.IsZero() {
			params, err := value.Parse(request.Params)
			if err != nil {
				return err
			}
			request.Params = []byte(params.With("cursor", e.cursor).String())
		}
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok && response.Error == nil {
		t.deliver(response)
	}
	return message, err
}

func (t *tap) expect(request *jsonrpc.Request, e *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e != nil {
		t.pending[request.ID] = e
	} else if request.Method == "initialize" {
		t.handshake = request.ID
	}
}

func (t *tap) deliver(response *jsonrpc.Response) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if e := t.pending[response.ID]; e != nil {
		delete(t.pending, response.ID)
		e.result <- response.Result
	} else if response.ID == t.handshake {
		var result sdk.InitializeResult
		_ = json.Unmarshal(response.Result, &result) // the SDK reports one that is malformed
		t.agreed = result.ProtocolVersion
	}
}

func (t *tap) forget(e *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.pending, func(_ jsonrpc.ID, pending *exchange) bool { return pending == e })
}

// agreedProtocol is for the HTTP header, which the SDK sets only on a
// connection that is not wrapped.
func (t *tap) agreedProtocol() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.agreed
}
