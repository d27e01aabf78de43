package workspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/internal/studio/ui"
)

// This file brings things forward, whether a person or a morph asks.

func (e *errand) visit(path string) { e.cued = append(e.cued, cue{Visit: path}) }

func (e *errand) tell(n notice) { e.cued = append(e.cued, noticeOf(n)) }

func (e *errand) open(d dialog) {
	d.tab = e.tab.ID
	e.arrange(func(l *layout) { l.dialog = d })
}

// showChat brings a tab forward, from under whatever covers it.
func (e *errand) showChat(tab string) {
	e.arrange(func(l *layout) {
		l.show(tab)
		l.dialog = dialog{}
		l.popups = slices.DeleteFunc(slices.Clone(l.popups), func(p popup) bool { return p.blocks })
	})
	e.cued = append(e.cued, cue{Visit: workPath}, cue{Focus: tab})
}

func (e *errand) focusTab(id string) error {
	if indexOf(e.Chat.Tabs(), id) < 0 {
		return errors.New("that tab is no longer open")
	}
	e.showChat(id)
	return nil
}

// stage places a prompt where the user will see it.
func (e *errand) stage(tab, text string) {
	e.cued = append(e.cued, cue{Stage: &staging{Tab: tab, Text: text}})
	e.showChat(tab)
}

// openSurface brings a morph's panel forward, wherever its place is.
func (e *errand) openSurface(id string) error {
	shown, err := e.Morphs.View(e.ctx, id)
	if err != nil {
		return err
	}
	place := placeOf(shown.Tree)
	if place == "" {
		if shown.Tree.Surface == nil {
			return fmt.Errorf("%s has no panel", shown.Tree.Name)
		}
		e.tell(notice{From: shown.Tree.Name, Text: "It shows in place of the " + shown.Tree.Surface.Slot + ", if you choose that in My tools", Page: toolsPath})
		return nil
	}
	canvases := e.canvases()
	e.arrange(func(l *layout) {
		if place == placeFloat || place == placeDock || slices.Contains(canvases, l.Centre) {
			l.Centre = ""
		}
		switch place {
		case placeCanvas:
			l.Centre, l.Canvas = id, id
		case placeTab:
			l.Centre = id
		case placeSide:
			l.Context.Shut, l.Facet = false, facetMorph+id
		case placeSidebar:
			l.Sidebar.Shut = false
		}
	})
	e.visit(workPath)
	return nil
}

// canvases lists the live morphs that have one.
func (e *errand) canvases() (ids []string) {
	shown, _ := e.Morphs.Screens(e.ctx) // the status bar tells of those that fail
	shown = slices.DeleteFunc(shown, func(s *morphs.Screen) bool { return placeOf(s.Tree) != placeCanvas })
	for _, s := range shown {
		ids = append(ids, s.Morph.ID)
	}
	return ids
}

func (e *errand) isShown(pane string) bool {
	l := e.arranged()
	switch l.settle(e.Chat.Tabs()); pane {
	case "split":
		return len(l.Panes) > 1
	case "canvas":
		return slices.Contains(e.canvases(), l.Centre)
	}
	return !l.side(pane).Shut
}

// setPane shows or hides a pane, by its name in a morph's layout. morph, if any, is who asks.
func (e *errand) setPane(pane string, show bool, morph string) error {
	switch pane {
	case "sidebar", "context":
		e.arrange(func(l *layout) { l.side(pane).Shut = !show })
	case "split":
		return e.split(show)
	case "canvas":
		return e.setCanvas(show, morph)
	case "plan":
		if show {
			e.showChat(e.tab.ID)
			e.arrange(func(l *layout) { l.Context.Shut, l.Facet = false, facetChat })
		}
	case "cells":
		if show {
			e.visit(morphsPath)
		}
	case "graph":
		if show && e.tab.Run == "" {
			return errors.New("this chat has had no turn, so it has no graph")
		} else if show {
			e.visit(ui.RunURL(e.tab.Run))
		}
	default:
		if show {
			return fmt.Errorf("this app has no %s pane", pane)
		}
	}
	return nil
}

func (e *errand) setCanvas(show bool, morph string) error {
	canvases := e.canvases()
	if !show {
		if slices.Contains(canvases, e.arranged().Centre) {
			e.showChat(e.tab.ID)
		}
		return nil
	}
	if len(canvases) == 0 {
		return errors.New("no morph with a canvas is on; the Spec board in /morphs has one")
	}
	for _, id := range []string{morph, e.arranged().Canvas} {
		if slices.Contains(canvases, id) {
			return e.openSurface(id)
		}
	}
	return e.openSurface(canvases[0])
}

// split shows beside this chat the one that was used last, or a new one.
func (e *errand) split(on bool) (err error) {
	if on == e.isShown("split") {
		return nil
	}
	panes := []string{e.tab.ID}
	if on {
		others := slices.DeleteFunc(e.Chat.Tabs(), func(t chat.Tab) bool { return t.ID == e.tab.ID })
		var other chat.Tab
		if len(others) > 0 {
			other = slices.MaxFunc(others, func(a, b chat.Tab) int { return a.Used.Compare(b.Used) })
		} else if other, err = e.Chat.Open(e.ctx, chat.Settings{}); err != nil {
			return err
		}
		panes = append(panes, other.ID)
	}
	e.arrange(func(l *layout) { l.Panes, l.Focus = panes, e.tab.ID })
	if on {
		e.showChat(e.tab.ID)
	}
	return nil
}
