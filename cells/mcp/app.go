package mcp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/organism/value/reshape"
)

// appCapabilities tell a server that we can show its MCP Apps.
func appCapabilities() *sdk.ClientCapabilities {
	c := new(sdk.ClientCapabilities)
	c.AddExtension("io.modelcontextprotocol/ui", map[string]any{"mimeTypes": []string{"text/html;profile=mcp-app"}})
	return c
}

// An App is a connection to a server on behalf of its MCP Apps, which are pages
// that it serves as resources. Its results are as the server wrote them, less secrets.
type App struct {
	server  *Server
	session *session
	tools   map[string]listing // those that an app may call
	ended   atomic.Bool
}

// ConnectApp starts or dials the server. ctx bounds only the connecting.
func (s *Server) ConnectApp(ctx context.Context) (*App, error) {
	ctx, cancel := s.connecting(ctx)
	defer cancel()
	session, err := s.greet(ctx, appCapabilities())
	if err != nil {
		return nil, s.blame(err)
	}
	a := &App{server: s, session: session}
	if hello := session.client.InitializeResult(); hello == nil || hello.Capabilities == nil || hello.Capabilities.Tools != nil {
		if a.tools, err = session.listTools(ctx); err != nil {
			session.close()
			return nil, s.blame(err)
		}
	}
	maps.DeleteFunc(a.tools, func(_ string, tool listing) bool {
		meta, _ := value.Parse(tool.Meta) // without one, every caller sees it
		visibility := meta.Get("ui").Get("visibility")
		return !visibility.IsZero() && !slices.ContainsFunc(slices.Collect(visibility.Items()), value.Text("app").Equal)
	})
	go func() {
		_ = session.client.Wait()
		a.ended.Store(true)
	}()
	return a, nil
}

// HasEnded reports whether the server has gone.
func (a *App) HasEnded() bool { return a.ended.Load() }

// Close ends the connection, and the server's processes.
func (a *App) Close() { a.session.close() }

// Page is an app's HTML, and the origins that it says it needs.
type Page struct {
	HTML                            string
	ConnectDomains, ResourceDomains []string
}

// Page reads an app.
func (a *App) Page(ctx context.Context, uri string) (Page, error) {
	result, err := a.read(ctx, uri)
	if err != nil {
		return Page{}, err
	}
	content := result.Get("contents").Index(0)
	if !strings.HasPrefix(content.Get("mimeType").TextOrEmpty(), "text/html") {
		return Page{}, a.server.blame(fmt.Errorf("%s is not an HTML page", uri))
	}
	page := Page{HTML: content.Get("text").TextOrEmpty()}
	if blob, ok := content.Get("blob").Text(); ok {
		html, err := base64.StdEncoding.DecodeString(blob)
		if err != nil {
			return Page{}, a.server.blame(fmt.Errorf("%s is not in base64", uri))
		}
		page.HTML = string(html)
	}
	page.HTML = a.server.secrets.BlankAnswer(page.HTML) // only now, since blanking would break the base64
	policy := a.server.secrets.BlankAnswerValue(content.Get("_meta").Get("ui").Get("csp"))
	page.ConnectDomains, page.ResourceDomains = reshape.Texts(policy.Get("connectDomains")), reshape.Texts(policy.Get("resourceDomains"))
	return page, nil
}

// Tools returns the result of tools/list.
func (a *App) Tools() value.Value {
	var tools []value.Value
	for _, name := range slices.Sorted(maps.Keys(a.tools)) {
		schema, _ := value.Parse(a.tools[name].InputSchema) // which is left out if it is none
		tools = append(tools, value.Object().With("name", value.Text(name)).With("description", value.Text(a.tools[name].Description)).With("inputSchema", schema))
	}
	return a.server.secrets.BlankAnswerValue(value.Object().With("tools", value.List(tools...)))
}

// MayWrite goes by the config, and not by the server's word.
func (a *App) MayWrite(tool string) (bool, error) {
	if _, listed := a.tools[tool]; !listed {
		return false, a.server.blame(fmt.Errorf("it has no tool %q that an app may call", tool))
	}
	return a.server.policy(tool).Effect != organism.Read, nil
}

// Call returns the result of tools/call.
func (a *App) Call(ctx context.Context, tool string, arguments value.Value) (value.Value, error) {
	if _, err := a.MayWrite(tool); err != nil {
		return value.Value{}, err
	}
	if arguments.IsZero() {
		arguments = value.Object()
	}
	return a.answer(ctx, func(ctx context.Context) (value.Value, error) { return a.session.callTool(ctx, tool, arguments) })
}

// Resource returns the result of resources/read.
func (a *App) Resource(ctx context.Context, uri string) (value.Value, error) {
	result, err := a.read(ctx, uri)
	return a.server.secrets.BlankAnswerValue(result), err
}

func (a *App) read(ctx context.Context, uri string) (value.Value, error) {
	return a.inTime(ctx, func(ctx context.Context) (value.Value, error) {
		return asValue(a.session.client.ReadResource(ctx, &sdk.ReadResourceParams{URI: uri}))
	})
}

// Resources returns the result of resources/list.
func (a *App) Resources(ctx context.Context, cursor string) (value.Value, error) {
	return a.answer(ctx, func(ctx context.Context) (value.Value, error) {
		return asValue(a.session.client.ListResources(ctx, &sdk.ListResourcesParams{Cursor: cursor}))
	})
}

func (a *App) answer(ctx context.Context, ask func(context.Context) (value.Value, error)) (value.Value, error) {
	result, err := a.inTime(ctx, ask)
	return a.server.secrets.BlankAnswerValue(result), err
}

func (a *App) inTime(ctx context.Context, ask func(context.Context) (value.Value, error)) (value.Value, error) {
	ctx, cancel := a.server.calling(ctx)
	defer cancel()
	result, err := ask(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	if err != nil {
		return value.Value{}, a.server.blame(err)
	}
	return result, nil
}

func asValue[T any](result T, err error) (value.Value, error) {
	if err != nil {
		return value.Value{}, err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return value.Value{}, err
	}
	return value.Parse(text)
}
