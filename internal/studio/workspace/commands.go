package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/morphogen-go/morphogen/internal/chat"
	"github.com/morphogen-go/morphogen/internal/morphs"
	"github.com/morphogen-go/morphogen/manifests/morph/viewtree"
	"github.com/morphogen-go/morphogen/organism/value"
)

// maxDepth ends a morph's command whose prompt is that command.
const maxDepth = 4

// submit takes a text as the composer does: a /command, or else a message.
func (e *errand) submit(text string) error {
	name, args, isCommand := chat.ParseCommand(text)
	if !isCommand {
		return e.send(text)
	}
	if name == "session" && args == "" {
		e.open(dialog{kind: sessionsDialog})
		return nil
	}
	outcome, err := e.message(chat.Message{Text: text, FromMorph: e.byMorph})
	if errors.Is(err, chat.ErrNoCommand) {
		if morph, control := e.commandNamed(name); morph != "" {
			if e.depth++; e.depth > maxDepth {
				return fmt.Errorf("the command /%s leads back to itself", name)
			}
			return e.deliver(morph, viewtree.Event{Type: viewtree.Press, Control: control, Value: value.Text(args)})
		}
	}
	if err != nil {
		return err
	}
	if outcome.Tab != "" {
		e.showChat(outcome.Tab)
	}
	return e.conclude("/"+name, outcome)
}

// send sends a text as a message, whatever it begins with.
func (e *errand) send(text string) error {
	_, err := e.message(chat.Message{Text: text, Literal: true})
	return err
}

// message shows the turn that it begins, if it begins one.
func (e *errand) message(m chat.Message) (chat.Outcome, error) {
	if e.typed {
		m.Attachments = e.arranged().Attachments[e.tab.ID]
	}
	outcome, err := e.Chat.Send(e.ctx, e.tab.ID, m)
	if now, _ := e.Chat.Tab(e.tab.ID); err == nil && now.Turns > e.tab.Turns {
		for _, sent := range m.Attachments {
			e.detach(sent.Digest)
		}
		if !e.typed {
			e.showChat(e.tab.ID)
		}
	}
	return outcome, err
}

func (e *errand) commandNamed(name string) (morph, control string) {
	shown, _ := e.Morphs.Screens(e.ctx) // the status bar tells of those that fail
	for _, s := range shown {
		for _, command := range s.Tree.Commands {
			if strings.EqualFold(command.Name, name) {
				return s.Morph.ID, command.Control
			}
		}
	}
	return "", ""
}

// conclude does what the chat has left of a command to the screen.
func (e *errand) conclude(title string, outcome chat.Outcome) error {
	if outcome.Report != "" {
		e.open(dialog{kind: reportDialog, title: title, text: outcome.Report})
	}
	switch args := outcome.Args; outcome.Command {
	case "canvas":
		return e.setCanvas(args != "" || !e.isShown("canvas"), args)
	case "split":
		return e.split(!e.isShown("split"))
	case "keys":
		e.visit(keysPath)
	case "morphs", "cells":
		return e.manage(strings.Fields(args))
	case "theme":
		if args != "" {
			return e.themes.Choose(args)
		}
		e.open(dialog{kind: themeDialog})
	}
	return nil
}

// manage does "/cells [VERB ID [everywhere]]". To approve leads to the card that shows what is approved.
func (e *errand) manage(words []string) error {
	verb, id, scope := wordAt(words, 0), wordAt(words, 1), morphs.Scope(cmp.Or(wordAt(words, 2), string(morphs.Here)))
	if verb == "" || verb == "list" {
		e.visit(morphsPath)
		return nil
	}
	usage := errors.New("write /cells, or /cells on|off ID [everywhere], or /cells approve|revoke ID")
	if id == "" || len(words) > 3 || scope != morphs.Here && scope != morphs.Everywhere {
		return usage
	}
	m, err := e.Morphs.Catalog.Get(id)
	switch {
	case err != nil:
		return err
	case verb == "approve":
		e.visit(morphPath(id))
		return nil
	case !e.typed || e.byMorph: // a morph's button must not switch on another, nor lift its guards
		e.stage(e.tab.ID, "/cells "+strings.Join(words, " "))
		return nil
	case verb == "on" || verb == "off":
		err = e.Morphs.Catalog.SetSwitch(id, scope, verb == "on")
		verb += " " + string(scope)
	case verb == "revoke":
		err, verb = e.Morphs.Catalog.Revoke(id), "held"
	default:
		return usage
	}
	if err == nil {
		e.tell(notice{From: m.Name, Text: "Now " + verb})
	}
	return err
}

func wordAt(words []string, i int) string {
	if i < len(words) {
		return words[i]
	}
	return ""
}
