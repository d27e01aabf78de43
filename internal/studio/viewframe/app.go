package viewframe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/organism/value"
)

// apps keeps one connection to each MCP server whose app is shown.
type apps struct {
	mu       sync.Mutex
	byServer map[string]*mcp.App
}

// Close ends the connections to MCP servers.
func (f *Frames) Close() {
	f.apps.mu.Lock()
	defer f.apps.mu.Unlock()
	for _, app := range f.apps.byServer {
		app.Close()
	}
	clear(f.apps.byServer)
}

// app connects to the server of ui://SERVER/APP, or connects again if it has gone.
func (f *Frames) app(ctx context.Context, morph, src string) (*mcp.App, error) {
	if _, err := f.permitted(morph, false); err != nil {
		return nil, err
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(src, "ui://"), "/")
	f.apps.mu.Lock()
	defer f.apps.mu.Unlock()
	if app := f.apps.byServer[name]; app != nil && !app.HasEnded() {
		return app, nil
	} else if app != nil {
		app.Close()
	}
	servers, err := f.config.Servers()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(servers, func(s *mcp.Server) bool { return s.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("morphogen.yaml names no MCP server %q", name)
	}
	app, err := servers[i].ConnectApp(ctx)
	if err != nil {
		return nil, err
	}
	if f.apps.byServer == nil {
		f.apps.byServer = map[string]*mcp.App{}
	}
	f.apps.byServer[name] = app
	return app, nil
}

func (f *Frames) appPage(r *http.Request) (mcp.Page, error) {
	src := r.FormValue("src")
	app, err := f.app(r.Context(), r.PathValue("morph"), src)
	if err != nil {
		return mcp.Page{}, err
	}
	page, err := app.Page(r.Context(), src)
	// A server does not know what the config calls it, so its own URI may follow that name.
	if _, own, _ := strings.Cut(strings.TrimPrefix(src, "ui://"), "/"); err != nil {
		if page, err := app.Page(r.Context(), "ui://"+own); err == nil {
			return page, nil
		}
	}
	return page, err
}

// serveApp gives an app the public hosts that its server declares for it, and no other.
func (f *Frames) serveApp(w http.ResponseWriter, r *http.Request) {
	page, err := f.appPage(r)
	if err != nil {
		page.HTML = `<script>parent.postMessage({method: "morphogen/fault", params: {text: ` + forScript(err.Error()) + `}}, "*")</script>`
	}
	directives := []string{basePolicy + "sandbox " + sandbox, "connect-src data: blob:" + publicOrigins(page.ConnectDomains)}
	for _, kind := range []string{"script", "style"} {
		directives = append(directives, kind+"-src "+ownMaking+publicOrigins(page.ResourceDomains))
	}
	for _, kind := range []string{"img", "font", "media"} {
		directives = append(directives, kind+"-src data: blob:"+publicOrigins(page.ResourceDomains))
	}
	policy := strings.Join(directives, "; ")
	serveOuter(w, []string{policy}, bridged(page.HTML))
}

// publicOrigins puts a space before each.
func publicOrigins(urls []string) string {
	var list strings.Builder
	for _, url := range urls {
		if origin, ok := publicOrigin(url); ok {
			list.WriteString(" " + origin)
		}
	}
	return list.String()
}

func (f *Frames) askServer(ctx context.Context, morph string, q question) (value.Value, error) {
	app, err := f.app(ctx, morph, q.Src)
	if err != nil {
		return value.Value{}, err
	}
	tool := q.Args.Get("name").TextOrEmpty()
	switch q.Name {
	case "tools/list":
		return app.Tools(), nil
	case "tools/writes":
		writes, err := app.MayWrite(tool)
		return value.Bool(writes), err
	case "tools/call":
		return app.Call(ctx, tool, q.Args.Get("arguments"))
	case "resources/list":
		return app.Resources(ctx, q.Args.Get("cursor").TextOrEmpty())
	case "resources/read":
		return app.Resource(ctx, q.Args.Get("uri").TextOrEmpty())
	}
	return value.Value{}, errors.New("there is no such method")
}
