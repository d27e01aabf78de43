package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/internal/view"
	organisms "github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// An errand is one thing that the app does for a tab, with all that follows from it.
type errand struct {
	*Workspace
	ctx     context.Context
	tab     chat.Tab
	byHand  bool // a person has just asked for it
	typed   bool // in the composer, whose attachments go with what is sent
	byMorph bool // it has come to a morph's effects
	depth   int  // how many morphs' commands have led here
	cued    []cue
}

// tabOr returns an open tab: the one named, or else the one in focus, or else a new one.
func (w *Workspace) tabOr(ctx context.Context, id string) (chat.Tab, error) {
	w.opening.Lock()
	defer w.opening.Unlock()
	tabs, l := w.Chat.Tabs(), w.arranged()
	l.settle(tabs)
	for _, id := range []string{id, l.Focus} {
		if i := indexOf(tabs, id); i >= 0 {
			return tabs[i], nil
		}
	}
	return w.Chat.Open(ctx, chat.Settings{})
}

// serveAction answers act.js. To that a refusal is an ordinary answer.
func (w *Workspace) serveAction(out http.ResponseWriter, r *http.Request) {
	var reply struct {
		Refusal string `json:"refusal,omitzero"`
		Cues    []cue  `json:"cues,omitempty"`
	}
	e := &errand{Workspace: w, ctx: context.WithoutCancel(r.Context()), byHand: true} // what is begun goes on if the window closes
	err := studio.ParseForm(out, r)
	if err == nil {
		e.tab, err = w.tabOr(e.ctx, r.FormValue("tab"))
	}
	if err == nil {
		err = e.act(r.PathValue("action"), r)
	}
	if reply.Cues = e.cued; err != nil {
		reply.Refusal = view.Inert(ui.Sentence(err.Error()))
	}
	out.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(out, reply, jsontext.AllowInvalidUTF8(true)) // the browser may be gone
}

func (e *errand) act(action string, r *http.Request) error {
	arg, choice := field(r, "arg"), field(r, "choice")
	switch action { // those that change nothing on screen
	case "cues":
		e.cued = e.cues.take()
		return nil
	case "draft":
		e.keepDraft(r.FormValue("tab"), arg)
		return nil
	case "window":
		e.Chat.Bus.Publish(bus.Event{Kind: map[string]bus.Kind{"focus": bus.WindowFocus, "blur": bus.WindowBlur}[arg], TabID: e.tab.ID, Tab: e.tab.Title()})
		return nil
	}
	defer e.redraw()
	switch action {
	case "send":
		if e.tab.ID != r.FormValue("tab") {
			return errors.New("this tab has been closed")
		}
		e.typed = true
		return e.submit(arg)
	case "command":
		return e.submit(arg)
	case "stage":
		e.stage(e.tab.ID, arg)
	case "answer":
		if text, isOption := strings.CutPrefix(choice, answer); isOption {
			return e.Chat.Answer(e.ctx, r.FormValue("tab"), arg, true, text)
		}
		return e.Chat.Answer(e.ctx, r.FormValue("tab"), arg, choice == approve, field(r, "note"))
	case "resume":
		if e.tab.Status == chat.Paused {
			return e.Chat.Resume(e.ctx, e.tab.ID)
		}
		return e.send("Continue where we left off.")
	case "attach":
		return e.upload(r)
	case "detach":
		e.detach(arg)
	case "mode":
		return e.configure(func(s *chat.Settings) { s.Mode = organisms.Mode(arg) })
	case "model":
		if arg == anotherModel {
			e.open(dialog{kind: modelDialog})
			return nil
		}
		return e.configure(func(s *chat.Settings) { s.Model = strings.TrimSpace(arg) })
	case "rename":
		return e.configure(func(s *chat.Settings) { s.Label = arg })
	case "close-tab":
		return e.closeTab(r.FormValue("tab"))

	case "event":
		var event viewtree.Event
		if err := json.Unmarshal([]byte(r.FormValue("event")), &event); err != nil {
			return fmt.Errorf("the event cannot be read: %w", err)
		}
		return e.deliver(r.FormValue("morph"), event)
	case "confirm":
		_, err := e.Morphs.Confirm(e.ctx, arg, choice == approve)
		return err
	case "switch":
		return e.Morphs.Catalog.SetSwitch(arg, morphs.Here, choice == "true")
	case "extend":
		id, extension, _ := strings.Cut(arg, "/")
		return e.Morphs.Catalog.SetExtension(id, extension, choice == "true")
	case "replace":
		return e.Morphs.Catalog.SetReplacement(choice, arg)
	case "set-key":
		return e.Keys.Set(strings.TrimSpace(arg), r.PostFormValue("secret"))
	case "remove-key":
		return e.Keys.Remove(arg)
	default:
		return e.rearrange(action, arg, choice, r)
	}
	return nil
}

// field undoes what a browser does to the line breaks of a form.
func field(r *http.Request, name string) string {
	return strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n")
}

// rearrange does the actions that change only the window.
func (e *errand) rearrange(action, arg, choice string, r *http.Request) error {
	switch action {
	case "focus-tab":
		return e.focusTab(arg)
	case "open":
		return e.openSurface(arg)
	case "pane":
		return e.setPane(arg, !e.isShown(arg), "")
	case "dialog":
		e.open(dialog{kind: arg})
		return nil
	}
	var unknown error
	e.arrange(func(l *layout) {
		switch action {
		case "focus-pane":
			if slices.Contains(l.Panes, e.tab.ID) {
				l.Focus = e.tab.ID
			}
		case "close-pane":
			l.Panes = less(l.Panes, e.tab.ID)
		case "close-popup":
			l.closePopup(arg, choice)
		case "earlier":
			l.earlier = with(l.earlier, e.tab.ID, l.earlier[e.tab.ID]+turnsAtOnce)
		case "facet":
			l.Facet = arg
		case "file":
			l.File, l.Facet, l.Context.Shut = arg, facetFile, false
		case "folder":
			wasOpen := slices.Contains(l.Folders, arg)
			if l.Folders = less(l.Folders, arg); !wasOpen {
				l.Folders = append(l.Folders, arg)
			}
		case "resize":
			l.side(arg).Width, _ = strconv.Atoi(r.FormValue("width")) // or else the usual width
		case "board-model":
			l.BoardModels = with(l.BoardModels, cmp.Or(r.FormValue("morph"), l.Centre), arg)
		default:
			unknown = fmt.Errorf("the workspace has no action %q", action)
		}
	})
	return unknown
}

func (e *errand) keepDraft(tab, text string) {
	if tab != e.tab.ID {
		return
	}
	e.arrange(func(l *layout) {
		if l.Drafts = without(l.Drafts, tab); text != "" {
			l.Drafts = with(l.Drafts, tab, text)
		}
	})
}

func (e *errand) configure(edit func(*chat.Settings)) error {
	err := e.Chat.Configure(e.ctx, e.tab.ID, edit)
	if err == nil {
		e.models.forget()
		e.open(dialog{})
	}
	return err
}

// closeTab shows the tab beside it in its place. Its draft stays, as its transcript does, for /session.
func (e *errand) closeTab(id string) error {
	others := e.Chat.Tabs()
	at := indexOf(others, id)
	if at < 0 {
		return nil
	}
	others = slices.Delete(others, at, at+1)
	e.arrange(func(l *layout) {
		if len(others) > 0 && slices.Equal(l.Panes, []string{id}) {
			l.Panes = []string{others[min(at, len(others)-1)].ID}
		}
	})
	return e.Chat.CloseTab(e.ctx, id)
}
