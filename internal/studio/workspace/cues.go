package workspace

import (
	"sync"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
)

// maxCues bounds what waits for a window that is not open.
const maxCues = 32

// A cue is something for a window to do once, which a page cannot say. One field is set.
type cue struct {
	Notice *notice  `json:"notice,omitzero"`
	Sound  string   `json:"sound,omitzero"`
	Stage  *staging `json:"stage,omitzero"`
	Link   string   `json:"link,omitzero"`
	Copy   string   `json:"copy,omitzero"`
	Visit  string   `json:"visit,omitzero"`
	Focus  string   `json:"focus,omitzero"` // the tab whose composer takes the focus
}

type notice struct {
	From   string  `json:"from,omitzero"`
	Text   string  `json:"text"`
	Detail string  `json:"detail,omitzero"`
	Tone   ui.Tone `json:"tone,omitzero"`
	System bool    `json:"system,omitzero"`
	// A click places the prompt, or leads to the page.
	Prompt string `json:"prompt,omitzero"`
	Page   string `json:"page,omitzero"`
}

type staging struct {
	Tab   string `json:"tab"`
	Text  string `json:"text"`
	Offer bool   `json:"offer,omitzero"`
}

// cues wait until a window takes them, so each happens once however many are open.
type cues struct {
	mu      sync.Mutex
	waiting []cue
}

func (c *cues) add(more ...cue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, more...)
	c.waiting = c.waiting[max(0, len(c.waiting)-maxCues):]
}

func (c *cues) take() (taken []cue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken, c.waiting = c.waiting, nil
	return taken
}

func (c *cues) areWaiting() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) > 0
}

func noticeOf(n notice) cue {
	n.From, n.Text, n.Detail = view.Inert(n.From), view.Inert(n.Text), view.Inert(n.Detail)
	return cue{Notice: &n}
}

// noticeTemplates are what notices.js fills in.
func noticeTemplates() g.Node {
	template := func(tone ui.Tone, icon string) g.Node {
		return h.Template(h.ID("notice-"+string(tone)), h.Div(h.Class("ws-notice "+tone.Class()), ui.Icon(icon),
			h.Button(h.Class("ws-plain grow"), h.B(), h.Span(), h.Small()), iconButton("x", "Dismiss")))
	}
	return g.Group{
		h.Div(h.ID("notices"), h.Role("status"), h.Popover("manual"), h.Data("keep", "")),
		template(ui.Info, "info"), template(ui.OK, "circle-check"), template(ui.Warn, "triangle-alert"), template(ui.Bad, "circle-alert"),
	}
}
