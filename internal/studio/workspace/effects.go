package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/draw"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
)

// deliver gives a morph an event from the screen, and carries out what its run asks for.
func (e *errand) deliver(id string, event viewtree.Event) error {
	event.Lane, event.Model = e.laneOf(e.tab), e.arranged().BoardModels[id]
	result, err := e.Morphs.Deliver(e.ctx, id, event)
	if err != nil || len(result.Effects) == 0 {
		return err
	}
	return e.carryOut(id, result.Effects)
}

// follow carries out the effects that nobody has just asked for, such as a trigger's.
func (w *Workspace) follow(ctx context.Context, update morphs.Update) {
	if len(update.Effects) == 0 {
		return
	}
	tab, err := w.tabOr(ctx, update.Tab)
	e := &errand{Workspace: w, ctx: ctx, tab: tab}
	if err == nil {
		err = e.carryOut(update.Morph.ID, update.Effects)
	}
	if err != nil {
		e.tell(notice{From: update.Morph.Name, Text: ui.Sentence(err.Error()), Tone: ui.Bad})
	}
	// Nobody is to find that their typing has gone elsewhere.
	w.cue(slices.DeleteFunc(e.cued, func(c cue) bool { return c.Focus != "" })...)
}

// carryOut goes on after an effect that fails, and tells of it in a notice.
func (e *errand) carryOut(id string, effects []viewtree.Effect) error {
	m, err := e.Morphs.Catalog.Get(id)
	if err != nil {
		return err
	}
	e.byMorph = true
	for _, effect := range effects {
		if err := e.apply(m, effect); err != nil {
			e.tell(notice{From: m.Name, Text: ui.Sentence(err.Error()), Tone: ui.Bad})
		}
	}
	return nil
}

func (e *errand) apply(m *morphs.Morph, effect viewtree.Effect) error {
	switch {
	case effect.Notice != nil:
		n := effect.Notice
		tone := draw.Tone(n.Tone, ui.Info)
		if !slices.Contains([]ui.Tone{ui.OK, ui.Warn, ui.Bad}, tone) {
			tone = ui.Info
		}
		e.tell(notice{From: m.Name, Text: n.Text, Detail: n.Detail, Tone: tone, System: n.System, Prompt: n.Prompt})
	case effect.Stage != nil:
		return e.prompt(*effect.Stage)
	case effect.Attach != "":
		return e.fetchAttachment(m, effect.Attach)
	case effect.Open != "":
		return e.openPart(m, effect.Open)
	case effect.Focus != "":
		return e.focusTab(effect.Focus)
	case effect.Layout != nil:
		return e.layOut(m.ID, *effect.Layout)
	case effect.Desk != nil:
		return e.start(m.ID, viewtree.Run{Desk: *effect.Desk, Stage: true})
	case effect.Run != nil:
		return e.start(m.ID, *effect.Run)
	case e.byHand:
		e.cued = append(e.cued, cue{Sound: effect.Sound, Link: effect.Link, Copy: effect.Copy})
	case effect.Sound != "":
		e.cued = append(e.cued, cue{Sound: effect.Sound})
	}
	return nil
}

// prompt places one, or sends it. One that cannot be sent is placed, so that it is not lost.
func (e *errand) prompt(stage viewtree.Stage) (err error) {
	switch {
	case stage.Offer || !e.byHand:
		if !e.tab.Status.IsBusy() {
			e.cued = append(e.cued, cue{Stage: &staging{Tab: e.tab.ID, Text: stage.Text, Offer: true}})
		}
		return nil
	case stage.Command:
		if err = e.submit(stage.Text); !errors.Is(err, chat.ErrNoCommand) {
			return err
		}
		err = nil
	case stage.Send:
		if err = e.send(stage.Text); err == nil {
			return nil
		}
	}
	e.stage(e.tab.ID, stage.Text)
	return err
}

func (e *errand) fetchAttachment(m *morphs.Morph, address string) error {
	if !m.MayUseNetwork() {
		return errors.New("it may fetch no image until you trust this project")
	}
	from, err := url.Parse(address)
	if err != nil {
		return err
	}
	data, err := e.Morphs.Feeds.Download(e.ctx, from, chat.MaxAttachmentSize)
	if err == nil {
		err = e.attach(path.Base("image/"+from.Path), data)
	}
	if err == nil {
		e.showChat(e.tab.ID)
	}
	return err
}

// openPart brings forward a morph's panel, one of its pages or a popup.
func (e *errand) openPart(m *morphs.Morph, name string) error {
	if name == "surface" {
		return e.openSurface(m.ID)
	}
	shown, err := e.Morphs.View(e.ctx, m.ID)
	if err != nil {
		return err
	}
	for _, p := range shown.Tree.Popups {
		if p.ID == name {
			e.arrange(func(l *layout) {
				l.closePopup(m.ID, p.ID)
				l.popups = append(l.popups, popup{m.ID, p.ID, e.tab.ID, p.Shape != "sheet"})
			})
			return nil
		}
	}
	for _, extension := range shown.Tree.Extensions {
		switch title := cmp.Or(extension.Title, extension.ID); {
		case "extension:"+extension.ID != name:
			continue
		case extension.Target != pageTarget:
			e.tell(notice{From: m.Name, Text: title + " is not a page", Detail: "It shows at " + extension.Target + " while it is on."})
		case !slices.Contains(m.Extensions, extension.ID):
			e.tell(notice{From: m.Name, Text: title + " is off", Detail: "Its switch is in My tools.", Page: toolsPath})
		default:
			e.visit(pagePath(m.ID, extension.ID))
		}
		return nil
	}
	return fmt.Errorf("it has no popup or page %q", name)
}

func (e *errand) layOut(morph string, wish viewtree.Layout) error {
	var faults []string
	set := func(pane string, show bool) {
		if err := e.setPane(pane, show, morph); err != nil {
			faults = append(faults, err.Error())
		}
	}
	for _, pane := range slices.Sorted(maps.Keys(wish.Panes)) {
		set(pane, wish.Panes[pane])
	}
	if wish.Centre == "chat" {
		e.showChat(e.tab.ID)
	} else if wish.Centre != "" {
		set(wish.Centre, true)
	}
	if len(faults) > 0 {
		return errors.New(strings.Join(slices.Compact(faults), "; "))
	}
	return nil
}

// start opens a desk, and sets it to work unless the run only stages its prompt.
func (e *errand) start(morph string, run viewtree.Run) error {
	order, _ := chat.OrderOf(morph, viewtree.Effect{Run: &run})
	order.Send = order.Send && e.byHand
	outcome, err := e.Chat.Start(e.ctx, order)
	if outcome.Stage != "" {
		e.cued = append(e.cued, cue{Stage: &staging{Tab: outcome.Tab, Text: outcome.Stage, Offer: true}})
	}
	if outcome.Tab != "" && !run.Background {
		e.showChat(outcome.Tab)
	}
	return cmp.Or(err, e.conclude(run.Desk.Prompt, outcome))
}
