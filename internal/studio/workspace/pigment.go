package workspace

import (
	"cmp"
	"context"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/theme"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// A pigment is how the live morphs dress the app. Where two ask, the first has its way.
type pigment struct {
	accent, theme, backdrop string
	decorations             map[string]decoration // by part of the app
}

type decoration struct{ style, color string }

func pigmentOf(shown []*morphs.Screen) pigment {
	p := pigment{decorations: map[string]decoration{}}
	for _, screen := range shown {
		wish := screen.Tree.Pigment
		if wish == nil {
			continue
		}
		accent := cmp.Or(wish.Accent, screen.Tree.Accent)
		if !theme.IsColor(accent) { // it may come from a feed
			accent = ""
		}
		if wish.TintApp {
			p.accent = cmp.Or(p.accent, accent)
		}
		if p.theme = cmp.Or(p.theme, wish.Theme); screen.Morph.Trusted {
			p.backdrop = cmp.Or(p.backdrop, wish.Backdrop)
		}
		for part, style := range wish.Decorate {
			if slices.Contains([]string{"edge", "glow", "pulse", "sheen"}, style) {
				p.decorations[part] = cmp.Or(p.decorations[part], decoration{style, cmp.Or(accent, "var(--accent)")})
			}
		}
	}
	return p
}

// decorate returns the attributes of a part of the app.
func (p pigment) decorate(part string) g.Node {
	d, isDecorated := p.decorations[part]
	return g.If(isDecorated, g.Group{h.Data("decorate", d.style), ui.Vars("--decoration", d.color)})
}

// theme returns the user's, or that of a morph for as long as it is on.
func (w *Workspace) theme(ctx context.Context) ui.Theme {
	shown, _ := w.Morphs.Screens(ctx) // the status bar tells of those that fail
	p, chosen := pigmentOf(shown), w.themes.Chosen()
	if p.theme != "" {
		if wished, err := w.themes.Find(p.theme); err == nil {
			chosen = wished
		}
	}
	if p.accent == "" {
		return chosen.Tokens()
	}
	return theme.Tint(chosen.Tokens(), p.accent)
}
