package workspace

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// A screen is all that one drawing of the window shows, read once.
//
// Whatever may come and go has an id, so that an update moves nothing else: a
// frame that is moved starts over.
type screen struct {
	*Workspace
	request *http.Request
	has     ui.Parts

	layout  layout
	tabs    []chat.Tab
	focused chat.Tab

	listing *morphs.Listing
	guests  []*guest
	fault   error // why some morphs, or all, are not shown
	pigment pigment
}

func (w *Workspace) newScreen(r *http.Request) (*screen, error) {
	if _, err := w.tabOr(r.Context(), ""); err != nil {
		return nil, err
	}
	s := &screen{Workspace: w, request: r, has: ui.PartsOf(r), layout: w.arranged(), tabs: w.Chat.Tabs()}
	s.layout.settle(s.tabs)
	s.focused = s.tab(s.layout.Focus)
	if s.listing, s.fault = w.Morphs.Catalog.List(); s.fault != nil {
		s.listing = new(morphs.Listing)
		return s, nil //nolint:nilerr // the chats work without the morphs, and the status bar says why
	}
	var shown []*morphs.Screen
	shown, s.fault = w.Morphs.Screens(r.Context())
	for _, one := range shown {
		s.guests = append(s.guests, s.host(one))
	}
	s.pigment = pigmentOf(shown)
	return s, nil
}

// tab returns an open one, or else the one in focus.
func (s *screen) tab(id string) chat.Tab {
	if i := indexOf(s.tabs, id); i >= 0 {
		return s.tabs[i]
	}
	return s.focused
}

// keyOf makes the key of a part from all that it is drawn from.
func keyOf(facts ...any) string { return fmt.Sprintf("%#v", facts) }

// page adds a page whose body is the window's centre. One that is not Wide is a sheet that scrolls.
func (w *Workspace) page(pattern string, draw func(*screen) (ui.Page, error)) {
	w.server.Page(pattern, func(r *http.Request) (ui.Page, error) {
		s, err := w.newScreen(r)
		if err != nil {
			return ui.Page{}, err
		}
		page, err := draw(s)
		if errors.As(err, new(studio.Redirect)) {
			return page, err
		} else if err != nil {
			page, _ = studio.ErrorPage(err)
		}
		if !page.Wide {
			page.Body = h.Div(h.ID("page-"+r.URL.EscapedPath()), h.Class("ws-scroll ws-page"), h.Div(h.Class("ws-sheet"), page.Body))
		}
		// An image's address can carry the project's data away, so it needs trust as a feed does.
		return ui.Page{
			App: true, Confined: !s.listing.Trusted, Title: page.Title, Body: s.window(page),
			Assets: slices.Concat(w.assets, page.Assets), Live: append(page.Live, ui.AppChanges),
		}, nil
	})
}

func (s *screen) window(page ui.Page) g.Node {
	isWork := page.Section == workPath
	hasSides := isWork && s.canvas() == nil
	return h.Div(h.ID("workspace"), h.Class("ws"), inTab(s.focused.ID), h.Data("own", "data-peek"), s.widths(),
		h.Data("folder", s.server.Folder), g.If(s.layout.File != "", h.Data("file", s.layout.File)), g.If(s.cues.areWaiting(), h.Data("cued", "")),
		s.titleBar(page.Section, hasSides),
		h.Div(h.ID("body"), h.Class("ws-body"),
			g.Iff(hasSides, s.sidebar),
			h.Div(h.ID("centre"), h.Class("ws-centre"),
				h.Div(h.ID("work-header"), h.Class("ws-strip"), s.extensions("work.header", s.focused)),
				page.Body, s.fillers(page.Section),
				h.Div(h.ID("work-footer"), h.Class("ws-strip after"), s.extensions("work.footer", s.focused))),
			g.Iff(hasSides, s.contextPane)),
		s.statusBar(), s.dialogs(), s.palette(), s.unseen(), noticeTemplates())
}

func (s *screen) widths() g.Node {
	var vars []string
	if width := s.layout.Sidebar.Width; width > 0 {
		vars = append(vars, "--sidebar", strconv.Itoa(width)+"px")
	}
	if width := s.layout.Context.Width; width > 0 {
		vars = append(vars, "--context", strconv.Itoa(width)+"px")
	}
	return ui.Vars(vars...)
}

// unseen is what only scripts use.
func (s *screen) unseen() g.Node {
	return h.Div(h.ID("unseen"), g.Attr("hidden"),
		g.Map(s.tabs, s.draft),
		s.has.Part("commands", "", s.commandList),
		s.has.Part("reflexes", "", s.reflexes),
		confirmationTemplate())
}

func (s *screen) workPage() (ui.Page, error) {
	page := ui.Page{Title: s.focused.Title(), Section: workPath, Wide: true}
	centre := s.centre()
	if centre != nil {
		page.Title = centre.title()
	}
	page.Body = g.Group{g.Iff(s.canvas() == nil, s.tabStrip), g.Iff(centre == nil, s.panes)}
	return page, nil
}
