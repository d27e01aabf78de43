package workspace

import (
	"cmp"
	"net/url"
	"slices"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// An addition is an extension that the user has turned on.
type addition struct {
	*guest
	index int
	viewtree.Extension
}

func (s *screen) additions(target string) (found []addition) {
	for _, m := range s.guests {
		for i, e := range m.Tree.Extensions {
			if e.Target == target && slices.Contains(m.shown.Morph.Extensions, e.ID) {
				found = append(found, addition{m, i, e})
			}
		}
	}
	return found
}

func pagePath(morph, extension string) string {
	return pagesPath + url.PathEscape(morph) + "/" + url.PathEscape(extension)
}

func (a addition) path() string { return pagePath(a.id(), a.ID) }

func (a addition) title() string { return cmp.Or(a.Title, a.Tree.Name) }

func (a addition) mountID(where ...string) string {
	return idOf(append([]string{"extension", a.id(), a.ID}, where...)...)
}

func (s *screen) extension(a addition, tab chat.Tab, where ...string) g.Node {
	shape := draw.ShapeOf(a.Target)
	return s.mount(a.guest, a.mountID(where...), tab, func(m *draw.Morph) g.Node { return m.Blocks(m.Tree.Extensions[a.index].Blocks, shape) },
		c.Classes{"ws-mount": true, "bar-shaped": shape == draw.Bar, "ws-fill": shape == draw.Page},
		h.Data("target", a.Target), h.Role("group"), h.Aria("label", a.title()))
}

func (s *screen) extensions(target string, tab chat.Tab, where ...string) g.Node {
	return g.Map(s.additions(target), func(a addition) g.Node { return s.extension(a, tab, where...) })
}

// extensionPage has no body of its own, since fillers draws it.
func (s *screen) extensionPage() (ui.Page, error) {
	path := pagePath(s.request.PathValue("morph"), s.request.PathValue("extension"))
	for _, a := range s.additions(pageTarget) {
		if a.path() == path {
			return ui.Page{Title: a.title(), Section: path, Wide: true}, nil
		}
	}
	return ui.Page{}, studio.Redirect(workPath)
}
