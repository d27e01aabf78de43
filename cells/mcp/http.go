package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/cells/internal/redirect"
)

func (s *Server) dial(headers map[string]string, t *tap) (sdk.Transport, error) {
	address, err := s.expand(s.url)
	if err != nil {
		return nil, err
	}
	origin, err := url.Parse(address)
	if err != nil || origin.Host == "" || origin.Scheme != "http" && origin.Scheme != "https" {
		return nil, s.url.Problem("expected an http or https URL")
	}
	return &sdk.StreamableClientTransport{
		Endpoint:             address,
		HTTPClient:           &http.Client{Transport: courier{headers, t.agreedProtocol}, CheckRedirect: redirect.Check},
		DisableStandaloneSSE: true,
		MaxRetries:           1, // at resuming a broken stream with a GET; a call is never posted again
		MaxEventSize:         maxMessageSize,
	}, nil
}

// A courier carries requests with the configured headers.
type courier struct {
	headers  map[string]string
	protocol func() string
}

func (c courier) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx := r.Context()
	if r.Method == http.MethodDelete { // ending the session is a courtesy
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, grace)
		defer cancel()
	}
	r = r.Clone(ctx)
	for name, text := range c.headers {
		r.Header.Set(name, text)
	}
	if version := c.protocol(); version != "" {
		r.Header.Set("Mcp-Protocol-Version", version)
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return response, nil
	}
	return buffered(response)
}

// buffered reads a body here, where a fault fails one call. The SDK would read
// it without a bound, and end the session at a fault.
func buffered(response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxMessageSize))
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
