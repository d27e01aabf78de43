package workspace

import (
	"net/url"

	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// A greeter says what a morph needs of the user, once each time that it comes to need it.
type greeter struct {
	*Workspace
	known *morphs.Listing
}

func morphPath(id string) string { return morphsPath + "/" + url.PathEscape(id) }

func (g *greeter) greet() {
	listing, err := g.Morphs.Catalog.List()
	if err != nil || listing == g.known {
		return // the status bar tells of the error
	}
	for _, m := range listing.Morphs {
		var before morphs.Morph
		if g.known != nil {
			if known, err := g.known.Get(m.ID); err == nil {
				before = *known
			}
		}
		switch {
		case m.Status == morphs.Broken && before.IsLive():
			g.notify(notice{From: before.Name, Text: "Its file is broken", Detail: m.Reason, Tone: ui.Bad, Page: morphPath(m.ID)})
		case !m.IsLive():
		case m.Approval.IsHeld() && (!before.IsLive() || !before.Approval.IsHeld() || before.Approval.Fingerprint != m.Approval.Fingerprint):
			g.notify(heldNotice(m))
		case g.known != nil && !before.IsLive() && waitsForChoice(m):
			g.notify(notice{From: m.Name, Text: "Choose where it appears", Detail: "Its extensions and replacements are turned on in My tools.", Page: toolsPath})
		}
	}
	g.known = listing
}

func heldNotice(m *morphs.Morph) notice {
	n := notice{From: m.Name, Text: "Held until you approve it", Detail: "Its panel works meanwhile.", Tone: ui.Warn, Page: morphPath(m.ID)}
	if m.Approval.Consent == morphs.Changed {
		n.Text = "Changed since you approved it, and held again"
	}
	return n
}

func waitsForChoice(m *morphs.Morph) bool {
	return m.File.Surface != nil && m.File.Surface.Slot != "" || len(m.File.Extensions) > 0 && len(m.Extensions) == 0
}
