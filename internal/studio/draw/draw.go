// Package draw turns a morph's view tree into HTML: all that is inside a panel, a
// popup or an extension. It decides nothing. Its scripts turn what a person does into
// a DOM event "morph:event", which the page around them takes to the morph.
package draw

import (
	"embed"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/store"
)

//go:embed *.css *.js
var files embed.FS

// Assets returns what a page needs if it shows a morph.
func Assets() []ui.Asset { return ui.Assets("draw", files) }

// Easel holds what all the drawings of one studio share. The zero value has only
// the studio's own icons, and remembers no arrangement of cards.
type Easel struct {
	icons *icons
	store *store.Store

	revision  atomic.Uint64
	arranging sync.Mutex
}

// NewEasel returns the easel of a studio, and adds its routes. warn is told if the icons cannot be fetched.
func NewEasel(s *studio.Server, warn func(error)) *Easel {
	e := &Easel{store: s.Store}
	e.icons = &icons{source: lucide, fetched: func(err error) {
		if err != nil {
			warn(err)
		}
		e.revision.Add(1)
		s.Announce(ui.AppChanges)
	}}
	s.Action(arrangePath, e.arrange)
	return e
}

// Icon draws any icon of Lucide, or returns nil. It never waits for the network:
// the page is drawn again when the icons have come.
func (e *Easel) Icon(name string) g.Node { return e.icons.find(name) }

// Revision changes when the same tree in the same setting would be drawn otherwise.
// It belongs in the key of a [ui.Parts.Part] that holds a drawing.
func (e *Easel) Revision() string { return strconv.FormatUint(e.revision.Load(), 10) }

// Setting is all that a drawing shows besides its tree. Only Mount is needed.
type Setting struct {
	// Mount begins every id in the drawing, and is unique in the page.
	Mount string
	// Lane is the chat in which the drawing stands.
	Lane viewtree.Lane
	// Parts are those that the browser has.
	Parts ui.Parts
	// Embed draws a view or frame block. id is unique in the page.
	Embed func(id string, tree *viewtree.Tree, block viewtree.Block) g.Node
	// Offline leaves out every picture, whose address could carry off what the morph has read.
	Offline bool

	Work   []Work   // the morph's desks that have a tab
	Hidden []string // the keys of the rows that the user has hidden
	Helper Helper
	Models []string // for a canvas's picker
	Model  string   // the chosen one, or "" for each run's own
}

// Work is what goes on in the tab of a desk.
type Work struct {
	Desk  string
	Row   string // the key of the row that it was opened for
	Tab   string
	State WorkState
	Said  string // the last thing that the agent said, or why it failed
	Cost  string
}

// WorkState says how far a desk's latest turn has come.
type WorkState string

// The states. The zero value is that of a desk that has had no turn.
const (
	Working WorkState = "working"
	Waiting WorkState = "waiting" // for a person
	Done    WorkState = "done"
	Stopped WorkState = "stopped"
	Failed  WorkState = "failed"
)

// Helper is the state of a morph's program, such as "helper on :4877", and its last line of errors.
type Helper struct{ Status, Detail string }

// Morph is one copy of a morph on screen.
type Morph struct {
	// Tree has its {{lane.*}} holes filled.
	Tree *viewtree.Tree

	easel *Easel
	Setting
	atDesk, atRow map[string][]Work
}

// Morph begins a drawing.
func (e *Easel) Morph(tree *viewtree.Tree, s Setting) *Morph {
	m := &Morph{Tree: tree.In(s.Lane), easel: e, Setting: s, atDesk: map[string][]Work{}, atRow: map[string][]Work{}}
	for _, w := range s.Work {
		m.atDesk[w.Desk], m.atRow[w.Row] = append(m.atDesk[w.Desk], w), append(m.atRow[w.Row], w)
	}
	delete(m.atDesk, "")
	return m
}

// Shape is the form that a place gives to blocks.
type Shape string

// The shapes.
const (
	Column Shape = "column"
	Page   Shape = "page" // a column that fills a box, and scrolls
	Bar    Shape = "bar"  // one shortened row
)

// ShapeOf returns the shape of an extension's target, or "" if there is no such target.
func ShapeOf(target string) Shape {
	switch target {
	case "workspace.tab":
		return Page
	case "titlebar.after", "pane.header", "status.after":
		return Bar
	case "work.header", "work.footer", "files.after", "chat.header", "chat.footer",
		"composer.before", "composer.after", "context.before", "tools.before", "tools.after":
		return Column
	}
	return ""
}

// Blocks draws the blocks of an extension or a popup, which are taken from m.Tree.
func (m *Morph) Blocks(blocks []viewtree.Block, shape Shape) g.Node {
	hasRows := slices.ContainsFunc(blocks, func(b viewtree.Block) bool { return b.Kind == "list" || b.Kind == "kanban" })
	return h.Div(m.root("m-as-"+string(shape)),
		h.Div(h.Class("m-stack"+when(shape == Page && endsInKanban(blocks), "m-boarded")), g.Map(blocks, m.block), g.If(hasRows && shape != Bar, m.hiddenRows())))
}

// Buttons draws a row of controls, such as a popup's actions.
func (m *Morph) Buttons(controls []viewtree.Control) g.Node {
	return h.Div(m.root("m-buttons m-align-end"), g.Map(controls, m.button))
}

// Press returns the attributes that make any button work a control.
func (m *Morph) Press(c viewtree.Control) g.Node {
	return g.Group{h.Data("morph", m.Tree.ID), press(c.ID)}
}

// Preview draws the panel so that it can be looked at, and not used.
func (m *Morph) Preview() g.Node { return h.Div(h.Class("m-preview"), g.Attr("inert"), m.Panel()) }

// Backdrop draws a picture behind the contents of its parent, which must be
// positioned and a stacking context. It fades to the next when src changes.
func Backdrop(id, src string) g.Node {
	if src == "" {
		return nil
	}
	return h.Div(h.ID(id), h.Class("m-backdrop"), h.Aria("hidden", "true"), h.Data("m-backdrop", src), h.Div(h.Data("keep", "")))
}

// root marks the element under which every control belongs to this morph.
func (m *Morph) root(class string) g.Node {
	if m.Tree.Accent == "" {
		return g.Group{h.Class("m-root " + class), h.Data("morph", m.Tree.ID)}
	}
	return g.Group{h.Class("m-root m-tinted " + class), h.Data("morph", m.Tree.ID), ui.Vars("--morph-accent", m.Tree.Accent)}
}

func (m *Morph) id(names ...string) string {
	id := []string{m.Mount}
	for _, name := range names {
		id = append(id, url.PathEscape(name))
	}
	return strings.Join(id, ":")
}

func (m *Morph) icon(name string) g.Node { return m.easel.Icon(name) }

// key carries a name to the scripts, and back, byte for byte. Plain HTML would change some.
func key(attribute, name string) g.Node { return h.Data("m-"+attribute, url.PathEscape(name)) }

func press(control string) g.Node { return g.If(control != "", key("press", control)) }

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
