// Package viewframe shows what a morph does not leave to the app to draw: its
// own code, an https page or an MCP App.
//
// Each is in two frames. The outer one is a document of ours, whose security
// policy the inner one inherits, and which refuses to let the inner one navigate
// away. Code runs in the inner one with no origin, so it has no cookie and no way
// into the page. All it can do is post messages, of which view.js and app.js
// carry out the few that they know.
package viewframe

import (
	"cmp"
	"context"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/compile"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

//go:embed *.css *.js
var pageFiles embed.FS

// Assets returns what a page with frames needs. They import the workspace's host.js.
func Assets() []ui.Asset { return ui.Assets("viewframe", pageFiles) }

// Config is what frames draw on. Its funcs may be called from several goroutines.
type Config struct {
	// Morph returns a morph as it stands now, or an error if it is not live.
	Morph  func(id string) (Morph, error)
	Bus    *bus.Bus
	Engine Engine
	// Icon returns nil for a name that it does not know.
	Icon func(name string) g.Node
	// Servers returns the MCP servers of the project's config, if that is trusted.
	Servers func() ([]*mcp.Server, error)
	// Report is told that a view was shown, or else with what fault it failed.
	Report func(ctx context.Context, morph, block, fault string) error
}

// Morph is what frames need to know of one.
type Morph struct {
	// Trusted is said of the project, and Approved of the morph's views as they are.
	Trusted, Approved bool
	// Views are by the ids of their blocks.
	Views map[string]compile.View
	Vars  map[string]string
	// Quiet lists the intents that a view may run by itself, without a click or a key.
	Quiet []string
}

// Engine is what a view has as host.engine.
type Engine interface {
	Queries() []string
	Query(ctx context.Context, name string, args value.Value) (value.Value, error)
	Actions() []string
	// Describe returns what an action would do, to follow "asks to", or why it cannot be done.
	Describe(ctx context.Context, name string, args value.Value) (string, error)
	Act(ctx context.Context, name string, args value.Value) (value.Value, error)
}

// Frames draws and serves the frames of a studio.
type Frames struct {
	config    Config
	libraries libraries
	apps      apps
}

// New returns frames. It fetches and starts nothing until one is shown.
func New(config Config) *Frames { return &Frames{config: config} }

var (
	errOff       = errors.New("it is shown once the morph is on")
	errUntrusted = errors.New("it waits until you trust this project")
	errHeld      = errors.New("its code is held until you approve it")
)

// permitted returns a morph that may show frames, or also run its own code.
func (f *Frames) permitted(id string, runsCode bool) (Morph, error) {
	m, err := f.config.Morph(id)
	switch {
	case err != nil:
		return m, err
	case !m.Trusted:
		return m, errUntrusted
	case runsCode && !m.Approved:
		return m, errHeld
	}
	return m, nil
}

// Embed draws a view or a frame block. id is unique in the page.
func (f *Frames) Embed(id string, tree *viewtree.Tree, b viewtree.Block) g.Node {
	const pageHeight = 360
	m, err := f.permitted(tree.ID, b.Kind == "view")
	if err != nil {
		return h.Div(h.Class("vf-note"), h.ID(id), ui.Icon("shield"),
			h.Span(ui.Text(fmt.Sprintf("%s: %v.", cmp.Or(b.Title, "A "+b.Kind), err))),
			h.A(h.Href("/morphs/"+url.PathEscape(tree.ID)), ui.Swap(), g.Text("Review")))
	}
	kind, query, facts := "app", url.Values{"src": {b.Src}}, h.Data("src", b.Src)
	switch {
	case b.Kind == "view":
		view := m.Views[b.ID]
		kind, query = "view", url.Values{"block": {b.ID}, "code": {fingerprint(view.Module, view.CSS, strings.Join(view.Libs, " "))}}
		facts = g.Group{h.Data("block", b.ID), h.Data("cell", asJSON(cellOf(tree, m))), h.Data("quiet", asJSON(m.Quiet))}
	case !strings.HasPrefix(b.Src, "ui://"):
		kind, b.Height = "page", cmp.Or(b.Height, pageHeight)
	}
	src := "/frames/" + url.PathEscape(tree.ID) + "/" + kind + "?" + query.Encode()
	id += "-" + fingerprint(src) // so that a frame is replaced when, and only when, it is to show another thing
	return h.Div(h.Class("vf"), h.ID(id), h.Data("kind", kind), h.Data("morph", tree.ID), h.Data("name", tree.Name), facts,
		h.Data("own", "data-state data-broken"),
		g.If(b.Height > 0, g.Group{h.Data("fixed", ""), ui.Vars("--vf-height", fmt.Sprint(b.Height, "px"))}),
		h.IFrame(h.ID(id+"-frame"), h.Data("keep", ""), h.Title(cmp.Or(b.Title, tree.Name)),
			g.If(kind == "page", h.Src(src)), g.If(kind != "page", h.Data("src", src))),
		h.Div(h.Class("vf-note vf-fault"), h.ID(id+"-fault"), h.Data("keep", ""), h.Role("alert"), g.Attr("hidden"),
			ui.Icon("circle-alert"), h.Span(), h.Button(h.Type("button"), g.Text("Reload"))),
	)
}

func fingerprint(texts ...string) string {
	sum := value.Texts(texts).Digest()
	return hex.EncodeToString(sum[:8])
}

func asJSON[T any](v T) string {
	text, _ := json.Marshal(v, json.Deterministic(true)) // its texts come from values, which are sound
	return string(text)
}

// A cell is the prop of that name, but for its rows, which the frame takes from the pulses.
type cell struct {
	ID      string            `json:"id"`
	Name    string            `json:"name"`
	Accent  string            `json:"accent"`
	State   value.Value       `json:"state"`
	Vars    map[string]string `json:"vars"`
	Pulses  map[string]pulse  `json:"pulses"`
	Intents []string          `json:"intents"`
}

type pulse struct {
	Status string         `json:"status"`
	Error  string         `json:"error,omitzero"`
	Count  int            `json:"count"`
	Rows   []viewtree.Row `json:"rows"`
}

func cellOf(tree *viewtree.Tree, m Morph) cell {
	c := cell{tree.ID, tree.Name, tree.Accent, tree.State, m.Vars, map[string]pulse{}, tree.Intents}
	if c.State.IsZero() {
		c.State = value.Object()
	}
	for _, p := range tree.Pulses {
		c.Pulses[p.ID] = pulse{p.Status, p.Error, p.Count, p.Rows}
	}
	return c
}

// uses reports whether a view asks for a library, or just mentions it.
func uses(view compile.View, library string) bool {
	return slices.Contains(view.Libs, library) || strings.Contains(view.Module, library)
}
