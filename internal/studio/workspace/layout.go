package workspace

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2/maybe"

	"github.com/morphogen-go/morphogen/internal/chat"
)

// A layout is how the window is arranged. It may name tabs and morphs that are gone.
type layout struct {
	Panes []string `json:"panes,omitempty"` // the one or two tabs that are shown
	Focus string   `json:"focus,omitzero"`
	// Centre is the morph whose tab or canvas takes the chats' place, and Canvas the last one with a canvas.
	Centre string `json:"centre,omitzero"`
	Canvas string `json:"canvas,omitzero"`

	Sidebar side     `json:"sidebar,omitzero"`
	Context side     `json:"context,omitzero"`
	Facet   string   `json:"facet,omitzero"`    // the context pane's tab
	Folders []string `json:"folders,omitempty"` // those that are open
	File    string   `json:"file,omitzero"`

	Drafts      map[string]string            `json:"drafts,omitempty"`      // by tab
	Attachments map[string][]chat.Attachment `json:"attachments,omitempty"` // likewise
	BoardModels map[string]string            `json:"boardModels,omitempty"` // by morph

	popups  []popup
	dialog  dialog
	earlier map[string]int // by tab, how many more turns than usual are shown
}

type side struct {
	Shut  bool `json:"shut,omitzero"`
	Width int  `json:"width,omitzero"`
}

// A popup is one of a morph's that is open, for a tab.
type popup struct {
	morph, id, tab string
	blocks         bool // the window, until it is closed
}

// readLayout starts afresh without a sound file, which holds nothing that is not soon arranged again.
func readLayout(path string) (l layout) {
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &l) != nil {
		return layout{}
	}
	return l
}

func (w *Workspace) saveLayout() error {
	text, err := json.Marshal(w.arranged(), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = maybe.WriteFile(w.LayoutFile, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("the workspace's drafts and layout are not saved: %w", err)
	}
	return nil
}

// arranged returns the layout as it stands. No later change reaches it.
func (w *Workspace) arranged() layout {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.layout
}

// arrange changes the layout, whose panes are open tabs when edit gets it. edit must
// replace a map or a slice, and not change it.
func (w *Workspace) arrange(edit func(*layout)) {
	tabs := w.Chat.Tabs()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.layout.settle(tabs)
	edit(&w.layout)
	select {
	case w.unsaved <- struct{}{}:
	default:
	}
}

// settle leaves only open tabs in the panes, and one of them in focus if there is any.
func (l *layout) settle(tabs []chat.Tab) {
	l.Panes = slices.Compact(slices.DeleteFunc(slices.Clone(l.Panes), func(id string) bool { return indexOf(tabs, id) < 0 }))
	if len(l.Panes) == 0 && len(tabs) > 0 {
		l.Panes = []string{tabs[len(tabs)-1].ID}
	}
	if !slices.Contains(l.Panes, l.Focus) {
		if l.Focus = ""; len(l.Panes) > 0 {
			l.Focus = l.Panes[0]
		}
	}
}

func indexOf(tabs []chat.Tab, id string) int {
	return slices.IndexFunc(tabs, func(t chat.Tab) bool { return t.ID == id })
}

// show brings a tab forward, in the pane that has the focus unless it is in the other.
func (l *layout) show(tab string) {
	if !slices.Contains(l.Panes, tab) {
		at := max(0, slices.Index(l.Panes, l.Focus))
		l.Panes = slices.Concat(l.Panes[:at], []string{tab}, l.Panes[min(at+1, len(l.Panes)):])
	}
	l.Focus, l.Centre = tab, ""
}

// with returns a copy of a map in which a key is set.
func with[V any](m map[string]V, key string, v V) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, m)
	changed[key] = v
	return changed
}

func without[V any](m map[string]V, key string) map[string]V {
	changed := maps.Clone(m)
	delete(changed, key)
	return changed
}

func less[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(other T) bool { return other == item })
}

func (l *layout) side(name string) *side {
	if name == "sidebar" {
		return &l.Sidebar
	}
	return &l.Context
}

func (l *layout) closePopup(morph, id string) {
	l.popups = slices.DeleteFunc(slices.Clone(l.popups), func(p popup) bool { return p.morph == morph && p.id == id })
}
