// Package ui renders the studio: its shell, and the components that its pages
// share. It knows no server or store, so a page can also be written to a file.
//
// Pages run under a content security policy that allows no inline style or
// script. A user's or a model's text goes in through [Text], [Value], [Code] or
// [Markdown], and never through g.Raw.
package ui

import (
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	c "maragu.dev/gomponents/components"
	h "maragu.dev/gomponents/html"
)

// Page is what goes inside the shell.
type Page struct {
	Title   string
	Section string // the path of the [Section] that it belongs to
	Body    g.Node
	Assets  []Asset
	// Live lists the changes after which a browser loads the page again, in place.
	Live []Topic
	Wide bool // it takes the whole window
	// App says that the body draws the bar too, and may show images from elsewhere unless it is Confined.
	App, Confined bool
}

// Topic is a kind of change that a page can follow.
type Topic string

// The topics.
const (
	StoreChanges Topic = "store" // by any process
	FileChanges  Topic = "files" // to the project's manifests and config
	AppChanges   Topic = "app"   // to the workspace: its tabs and its morphs
	Seconds      Topic = "clock" // for a page that shows a time as it grows
)

// Section is an entry of the navigation.
type Section struct {
	Title, Path, Icon string
	// CountURL, if there is one, answers with the number to show beside the title.
	CountURL string
}

// Shell is what a server puts around each page.
type Shell struct {
	Sections []Section
	Project  string
	Theme    Theme
	Seen     uint64 // how many changes had been announced before the page was made
	// Handover is the mark, the sign and the pass of handover.js.
	Handover []string
}

// Theme is the colours of every page. The zero value follows the system.
type Theme struct {
	Scheme string // "light" or "dark"
	// Tokens replace those of studio.css, as names and values in turn.
	Tokens []string
	// Fixed says that the tokens suit one scheme only.
	Fixed bool
}

// AllAssets lists the assets that a served page refers to.
func (p Page) AllAssets() []Asset {
	return slices.Concat(ownAssets(), p.Assets)
}

// Write writes the page as a server sends it.
func (p Page) Write(w io.Writer, shell Shell) error {
	head := g.Map(p.AllAssets(), func(a Asset) g.Node {
		if a.IsStyle() {
			return h.Link(h.Rel("stylesheet"), h.Href(a.URL()))
		}
		// Scripts set the tokens of a theme, so nothing is painted before them.
		return h.Script(h.Type("module"), h.Src(a.URL()), g.Attr("blocking", "render"))
	})
	bar := g.Group{
		Brand(),
		h.Nav(h.Aria("label", "Sections"), g.Map(shell.Sections, func(s Section) g.Node { return s.Link(s.Path == p.Section) })),
		Offline(),
		h.Span(h.Class("project"), Icon("folder"), h.Span(h.Class("clip"), Text(shell.Project))),
	}
	return p.document(shell, head, bar).Render(w)
}

// Link leads to the section.
func (s Section) Link(isCurrent bool, attributes ...g.Node) g.Node {
	return h.A(h.Href(s.Path), g.Group(attributes), g.If(isCurrent, h.Aria("current", "page")), Icon(s.Icon), h.Span(g.Text(s.Title)),
		g.If(s.CountURL != "", h.Span(h.Class("count"), h.Data("count", s.CountURL), h.Data("keep", ""))))
}

// Brand leads to the first page.
func Brand() g.Node { return h.A(h.Class("brand"), h.Href("/"), brand()) }

// Offline shows while the server cannot be reached. Each served page has one.
func Offline() g.Node {
	return h.Span(h.ID("offline"), h.Class("status tone-bad"), h.Role("status"), g.Attr("hidden"), h.Data("keep", ""),
		Icon("triangle-alert"), g.Text("Disconnected"))
}

// SchemeSwitch switches between light and dark, unless the theme has one scheme.
func SchemeSwitch() g.Node {
	return h.Button(h.ID("theme"), h.Type("button"), h.Class("icon-button"), h.Aria("label", "Switch between light and dark"), Icon("contrast"))
}

// WriteOffline writes the page as one file that loads nothing.
func (p Page) WriteOffline(w io.Writer) error {
	var head g.Group
	var styles, scripts string
	for _, a := range slices.Concat(offlineAssets(), p.Assets) {
		text := strings.ReplaceAll(a.Text, "\r\n", "\n") // as a browser does before it hashes
		sum := sha256.Sum256([]byte(text))
		hash := " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		if a.IsStyle() {
			head, styles = append(head, h.StyleEl(g.Raw(text))), styles+hash
		} else {
			head, scripts = append(head, h.Script(h.Type("module"), g.Raw(text))), scripts+hash
		}
	}
	policy := h.Meta(g.Attr("http-equiv", "Content-Security-Policy"),
		h.Content("default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src"+styles+"; script-src"+scripts))
	return p.document(Shell{}, g.Group{policy, head}, h.Span(h.Class("brand grow"), brand())).Render(w)
}

func brand() g.Node { return g.Group{g.Raw(logoSVG), h.Span(g.Text("Morphogen"))} }

func (p Page) document(shell Shell, head, bar g.Node) g.Node {
	var topics []string
	for _, topic := range p.Live {
		topics = append(topics, string(topic))
	}
	theme := shell.Theme
	return h.Doctype(h.HTML(h.Lang("en"), g.If(theme.Scheme == "light" || theme.Scheme == "dark", h.Data("theme", theme.Scheme)),
		g.If(theme.Fixed, h.Data("fixed", "")), Vars(theme.Tokens...),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.TitleEl(Text(p.Title+" · Morphogen")),
			head,
			h.Link(h.Rel("icon"), h.Href("data:image/svg+xml,"+url.PathEscape(logoSVG))),
		),
		h.Body(h.Data("seen", strconv.FormatUint(shell.Seen, 10)), g.If(shell.Handover != nil, h.Data("handover", strings.Join(shell.Handover, " "))),
			g.If(!p.App, g.Group{h.A(h.Class("skip"), h.Href("#main"), g.Text("Skip to the content")), h.Header(h.Class("bar"), bar, SchemeSwitch())}),
			h.Main(h.ID("main"), h.TabIndex("-1"), c.Classes{"wide": p.Wide, "app": p.App, "confined": p.Confined}, h.Data("live", strings.Join(topics, " ")), p.Body),
		),
	))
}
