package shot

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/cells/mcp"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/studio/viewframe"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A screenshot's views and frames have no chat, engine or MCP server around them.

var errPosing = errors.New("this is not available in a screenshot")

func newFrames(runtime *morphs.Runtime, easel *draw.Easel) *viewframe.Frames {
	return viewframe.New(viewframe.Config{
		Morph: viewframe.From(runtime.Catalog), Report: runtime.ReportView, Icon: easel.Icon, Bus: new(bus.Bus), Engine: noEngine{},
		Servers: func() ([]*mcp.Server, error) { return nil, errPosing },
	})
}

// frameAssets has what frames import from the workspace, as that answers where there is no chat.
func frameAssets() []ui.Asset {
	return append(viewframe.Assets(), ui.Asset{Name: "workspace/host.js", Text: `export const getContext = () => null, getComposer = () => null,
	setText = () => ({ ok: false, reason: "unavailable" }), confirm = async () => false;`})
}

type noEngine struct{}

func (noEngine) Queries() []string { return nil }
func (noEngine) Actions() []string { return nil }

func (noEngine) Query(context.Context, string, value.Value) (value.Value, error) {
	return value.Value{}, errPosing
}

func (noEngine) Describe(context.Context, string, value.Value) (string, error) { return "", errPosing }

func (noEngine) Act(context.Context, string, value.Value) (value.Value, error) {
	return value.Value{}, errPosing
}

// embedder draws what a morph may show, and keeps the room of what it may not yet.
func embedder(frames *viewframe.Frames, m *morphs.Morph) func(string, *viewtree.Tree, viewtree.Block) g.Node {
	const usualHeight = 160
	return func(id string, tree *viewtree.Tree, b viewtree.Block) g.Node {
		if m.MayUseNetwork() && (b.Kind != "view" || m.MayRunViews()) {
			return frames.Embed(id, tree, b)
		}
		return h.Div(h.Class("shot-frame"), ui.Vars("--height", strconv.Itoa(cmp.Or(b.Height, usualHeight))+"px"),
			ui.Text("This "+b.Kind+" shows once the morph is on and approved"))
	}
}
