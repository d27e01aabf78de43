package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/internal/redirect"
	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// An endpoint is a tool that makes an HTTP request.
type endpoint struct {
	method  string
	address address
	headers map[string]string
	body    value.Value
	timeout time.Duration
	client  *http.Client
	secrets *secret.Keeper
	unset   error
}

func (r *toolReader) endpoint(tool document.Node, timeout time.Duration) *endpoint {
	for _, key := range commandKeys {
		if n := tool.Get(key); !n.Missing() {
			r.Add(n.KeyProblem("only a command takes this key"))
		}
	}
	if len(r.tool.Outputs) == 0 {
		r.tool.Outputs = []organism.Port{{Name: bodyPort, Type: organism.JSON}, {Name: statusPort, Type: organism.JSON}}
	}
	n := tool.Get("http")
	if r.Object(n, "method", "url", "headers", "query", "body") {
		r.Require(n, "url")
	}
	r.checkBody(n.Get("body"))
	usual := http.MethodPost
	if n.Get("body").Missing() {
		usual = http.MethodGet
	}
	e := &endpoint{
		method:  cmp.Or(r.OneOf(n.Get("method"), "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"), usual),
		address: r.address(n), headers: r.settings(n.Get("headers"), "a header"), body: n.Get("body").Value,
		timeout: timeout, client: newClient(r.tool.Effect), secrets: r.secrets,
	}
	e.unset = r.unset
	return e
}

func newClient(effect organism.Effect) *http.Client {
	client := &http.Client{CheckRedirect: redirect.Check}
	if effect == organism.Write {
		// When a reused connection breaks, package http sends a request that has an
		// Idempotency-Key again. Nobody has said that this server honours the key.
		client.Transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	}
	return client
}

func (e *endpoint) entry() Entry {
	return Entry{Execute: e.secrets.Guard(e.call), Source: "http", Probe: func() error { return e.unset }}
}

func (e *endpoint) call(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
	ctx, cancel := command.Limit(ctx, r, e.timeout)
	defer cancel()
	outputs, err := e.exchange(ctx, r)
	if overdue, late := errors.AsType[command.Overdue](context.Cause(ctx)); late && err != nil {
		err = organism.Failf(organism.BudgetExhausted, "the server %v", overdue)
	}
	return scheduler.Answer{Output: outputs}, err
}

func (e *endpoint) exchange(ctx context.Context, r *scheduler.Request) (value.Value, error) {
	request, err := e.request(ctx, r)
	if err != nil {
		return value.Value{}, err
	}
	response, err := e.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the URL, which may hold a secret
	}
	if err != nil {
		return value.Value{}, fmt.Errorf("the request failed: %w", err)
	}
	defer response.Body.Close()
	return e.outputs(response, r.Tool.Outputs)
}

func (e *endpoint) request(ctx context.Context, r *scheduler.Request) (*http.Request, error) {
	if e.unset != nil {
		return nil, e.unset
	}
	address, err := e.address.fill(r.Data)
	if err != nil {
		return nil, err
	}
	var content io.Reader
	header := http.Header{"Idempotency-Key": {r.IdempotencyKey}}
	if body := fillBody(e.body, r.Data); !body.IsZero() {
		content = strings.NewReader(body.String())
		header.Set("Content-Type", "application/json")
	}
	for name, text := range e.headers {
		header.Set(name, strings.TrimSpace(text))
	}
	request, err := http.NewRequestWithContext(ctx, e.method, address.String(), content)
	if err != nil {
		return nil, err
	}
	request.Header = header
	return request, nil
}
