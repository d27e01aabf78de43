package workspace

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// The places of a morph's panel.
const (
	placeTab     = "tab"
	placeSide    = "side"
	placeSidebar = "sidebar"
	placeFloat   = "float"
	placeDock    = "dock"
	placeCanvas  = "canvas"
)

// The parts of a chat that a morph can replace.
const (
	slotTranscript = "transcript"
	slotComposer   = "composer"
	slotEmpty      = "empty"
)

// pageTarget is the target of an extension that is a page.
const pageTarget = "workspace.tab"

// A guest is a live morph on one screen.
type guest struct {
	// Morph is drawn for the chat in focus, and makes the controls in the app's own bars.
	*draw.Morph
	shown *morphs.Screen
}

func (s *screen) host(shown *morphs.Screen) *guest {
	id := shown.Morph.ID
	setting := draw.Setting{
		Lane: s.laneOf(s.focused), Parts: s.has, Embed: s.frames.Embed, Hidden: shown.Morph.HiddenRows, Model: s.layout.BoardModels[id],
		Offline: !shown.Morph.Trusted,
	}
	for _, model := range s.models.all() {
		if model.Unready == nil {
			setting.Models = append(setting.Models, model.Name)
		}
	}
	for _, tab := range s.tabs {
		if tab.Desk != nil && tab.Desk.Morph == id {
			setting.Work = append(setting.Work, workOf(tab))
		}
	}
	if shown.Helper != nil {
		setting.Helper = draw.Helper{Status: shown.Helper.String(), Detail: shown.Helper.LastLine()}
	}
	return &guest{s.easel.Morph(shown.Tree, setting), shown}
}

func workOf(tab chat.Tab) draw.Work {
	card := tab.Card()
	state := map[chat.Status]draw.WorkState{
		chat.Working: draw.Working, chat.Asking: draw.Waiting, chat.Paused: draw.Waiting,
		chat.Done: draw.Done, chat.Stopped: draw.Stopped, chat.Failed: draw.Failed,
	}[card.Status]
	return draw.Work{Desk: tab.Desk.ID, Row: tab.Desk.Row, Tab: tab.ID, State: state, Said: view.Joined(card.Progress, card.Said), Cost: card.Cost}
}

func (w *Workspace) laneOf(tab chat.Tab) viewtree.Lane {
	lane := viewtree.Lane{Label: tab.Title(), Mode: tab.Mode.Label(), Model: w.models.of(tab).ShortName(), Cost: tab.Cost(), Tab: tab.ID}
	if tab.Status.IsBusy() {
		lane.Status = "working"
	}
	return lane
}

func (m *guest) id() string { return m.shown.Morph.ID }

// placeOf returns "" for a morph with no panel, or one that is only for a slot.
func placeOf(tree *viewtree.Tree) string {
	if tree.Surface == nil || tree.Surface.Slot != "" {
		return ""
	}
	return tree.Surface.Place
}

func (m *guest) title() string {
	if m.Tree.Surface == nil {
		return m.Tree.Name
	}
	return cmp.Or(m.Tree.Surface.Title, m.Tree.Name)
}

// icon draws the first of some names that is known, or else the morph's own icon.
func (s *screen) icon(m *guest, names ...string) g.Node {
	if m.Tree.Surface != nil {
		names = append(names, m.Tree.Surface.Icon)
	}
	for _, name := range append(names, m.Tree.Icon) {
		if icon := s.easel.Icon(name); icon != nil {
			return icon
		}
	}
	return ui.Icon("shapes")
}

func (s *screen) guest(id string) *guest {
	if i := slices.IndexFunc(s.guests, func(m *guest) bool { return m.id() == id }); i >= 0 {
		return s.guests[i]
	}
	return nil
}

func (s *screen) placed(places ...string) []*guest {
	return slices.DeleteFunc(slices.Clone(s.guests), func(m *guest) bool { return !slices.Contains(places, placeOf(m.Tree)) })
}

// centre returns the morph that has the chats' place, if one does.
func (s *screen) centre() *guest {
	if m := s.guest(s.layout.Centre); slices.Contains(s.placed(placeTab, placeCanvas), m) {
		return m
	}
	return nil
}

// canvas returns that morph if it has the whole window.
func (s *screen) canvas() *guest {
	if m := s.centre(); m != nil && placeOf(m.Tree) == placeCanvas {
		return m
	}
	return nil
}

func idOf(names ...string) string {
	for i, name := range names {
		names[i] = url.PathEscape(name)
	}
	return strings.Join(names, ":")
}

// mount draws a piece of a morph for one chat, unless the browser has it.
func (s *screen) mount(m *guest, id string, tab chat.Tab, piece func(*draw.Morph) g.Node, attributes ...g.Node) g.Node {
	setting, file := m.Setting, m.shown.Morph
	setting.Mount = id
	if setting.Lane = (viewtree.Lane{}); len(m.shown.Tree.LaneHoles) > 0 {
		setting.Lane = s.laneOf(tab)
	}
	key := keyOf(m.shown.Digest, s.easel.Revision(), setting.Lane, setting.Work, setting.Hidden, setting.Helper, setting.Models, setting.Model,
		file.Trusted, file.MayRunViews(), file.Approval.Consent, file.Approval.Fingerprint, varsOf(file))
	return h.Div(h.ID(id), inTab(tab.ID), g.Group(attributes),
		s.has.Part(id+"/", key, func() g.Node { return piece(s.easel.Morph(m.shown.Tree, setting)) }))
}

func varsOf(m *morphs.Morph) (values []string) {
	for _, v := range m.Vars {
		values = append(values, v.Name, v.Value)
	}
	return values
}

func (s *screen) panel(m *guest, class string, tab chat.Tab, where ...string) g.Node {
	place := placeOf(m.Tree)
	return s.mount(m, idOf(append([]string{place, m.id()}, where...)...), tab, (*draw.Morph).Panel, h.Class("ws-mount "+class), h.Data("place", place))
}

// panels draws those that ask for a place. where tells apart the copies in several panes.
func (s *screen) panels(place string, tab chat.Tab, where ...string) g.Node {
	return g.Map(s.placed(place), func(m *guest) g.Node { return s.panel(m, "", tab, where...) })
}

// fillers draws the morph that fills the centre, if one does. Any other that may run
// a view stays in the browser, hidden, so that the view keeps its state.
func (s *screen) fillers(section string) (all g.Group) {
	shelve := func(m *guest, id string) g.Node {
		return g.If(m.shown.Morph.MayRunViews(), h.Div(h.ID(id), h.Data("shelve", ""), g.Attr("hidden")))
	}
	for _, m := range s.placed(placeTab, placeCanvas) {
		if section == workPath && m == s.centre() {
			all = append(all, s.panel(m, "ws-fill", s.focused))
		} else {
			all = append(all, shelve(m, idOf(placeOf(m.Tree), m.id())))
		}
	}
	for _, a := range s.additions(pageTarget) {
		if section == a.path() {
			all = append(all, s.extension(a, s.focused))
		} else {
			all = append(all, shelve(a.guest, a.mountID()))
		}
	}
	return all
}

// replacement draws the morph that the user has chosen for a slot, or returns nil.
// Its restore button is the app's, and outside all that the morph draws.
func (s *screen) replacement(slot string, tab chat.Tab) g.Node {
	m := s.guest(s.listing.Replacements[slot])
	if m == nil || m.Tree.Surface == nil {
		return nil
	}
	place := placeTab // which fills its box
	if slot == slotComposer {
		place = placeDock
	}
	panel := func(m *draw.Morph) g.Node {
		tree, surface := *m.Tree, *m.Tree.Surface
		surface.Place, tree.Surface, m.Tree = place, &surface, &tree
		return m.Panel()
	}
	return h.Div(h.ID(idOf("slot", slot, tab.ID)), c.Classes{"ws-slot": true, "ws-column": slot != slotComposer}, h.Data("slot", slot),
		h.Button(h.Class("ws-plain ws-restore"), do("replace", ""), choice(slot), ui.Icon("rotate-ccw"), g.Text("Restore stock")),
		s.mount(m, idOf(slot, m.id(), tab.ID), tab, panel, c.Classes{"ws-mount": true, "ws-fill": slot != slotComposer, "ws-bounded": slot == slotComposer}))
}

// control draws one of a morph's in the app's own style.
func (m *guest) control(control viewtree.Control, children ...g.Node) g.Node {
	switch {
	case control.Href != "":
		return h.A(h.Href(control.Href), h.Target("_blank"), h.Rel("noopener noreferrer"), g.Group(children))
	case control.ID == "":
		return h.Span(children...)
	}
	return h.Button(h.Type("button"), m.Press(control), g.Group(children))
}

// reflexes are buttons that window.js presses. Their keys are in the order of the alphabet.
func (s *screen) reflexes() g.Node {
	var buttons g.Group
	for _, m := range s.guests {
		for _, reflex := range m.Tree.Reflexes {
			keys := strings.Join(slices.Sorted(strings.SplitSeq(strings.ToLower(reflex.Keys), "+")), "+")
			buttons = append(buttons, m.control(viewtree.Control{ID: reflex.Control}, h.Data("reflex", keys)))
		}
	}
	return buttons
}
