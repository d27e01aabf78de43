// Package a2ui converts between morphs and A2UI v0.9 (a2ui.org), a format in
// which agents describe user interfaces. Neither holds all of the other, so
// both directions name what they lose.
package a2ui

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/manifests/morph"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
)

const (
	version      = "v0.9"
	basicCatalog = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
)

func messageKinds() []string {
	return []string{"createSurface", "updateComponents", "updateDataModel", "deleteSurface"}
}

func isOldMessage(message value.Value) bool {
	return hasAny(message, "beginRendering", "surfaceUpdate", "dataModelUpdate")
}

// Is reports whether text is A2UI, of any version and even if it is broken, and so no morph.
func Is(data []byte) bool {
	_, messages, err := readStream("", data)
	if err != nil {
		return bytes.Contains(data, []byte(`"surfaceId"`))
	}
	return len(messages) > 0 && (hasAny(messages[0].Value, messageKinds()...) || isOldMessage(messages[0].Value))
}

// readStream reads a list of messages, an object that has one, or JSON Lines. The wrapper may be absent.
func readStream(name string, data []byte) (wrapper value.Value, messages []document.Node, err error) {
	if len(data) > morph.MaxSize {
		return wrapper, nil, document.Problems{{File: name, Message: "over the ceiling of 4 MiB a morph"}}
	}
	text, err := document.Decode(data)
	if err != nil {
		return wrapper, nil, document.Problems{{File: name, Message: err.Error()}}
	}
	if lines, isLines, err := readLines(name, text); isLines {
		return wrapper, lines, err
	}
	if _, err := document.ParseJSON(name, text, 0); err != nil {
		return wrapper, nil, err
	}
	doc, err := document.Parse(name, text)
	if err != nil {
		return wrapper, nil, err
	}
	list := doc.Root()
	if !list.Get("messages").Missing() {
		wrapper, list = list.Value, list.Get("messages")
	}
	if list.Value.Kind() != value.KindList {
		return wrapper, []document.Node{list}, nil
	}
	for _, message := range list.Items() {
		messages = append(messages, message)
	}
	return wrapper, messages, nil
}

// readLines reads JSON Lines, which it knows by a first line that is a whole message with more after it.
func readLines(name string, text []byte) (messages []document.Node, isLines bool, err error) {
	first, rest, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	if _, err := value.Parse(first); err != nil || len(rest) == 0 {
		return nil, false, nil
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		message, err := document.ParseJSON(name, bytes.TrimRight(line, "\r\n"), 0)
		if problems, ok := errors.AsType[document.Problems](err); ok {
			problems[0].Line = number
			return nil, true, problems
		}
		messages = append(messages, document.FromValue(fmt.Sprintf("%s:%d", name, number), message).Root())
	}
	return messages, true, nil
}

// surface is what a stream's messages have built up.
type surface struct {
	id         string
	created    value.Value
	components map[string]value.Value
	data       *model
}

// play applies messages in order, and returns the surfaces that are left.
func play(messages []document.Node) ([]*surface, error) {
	var (
		c     document.Checker
		live  = make(map[string]*surface)
		order []*surface
	)
	for _, message := range messages {
		if isOldMessage(message.Value) {
			return nil, document.Problems{message.Problem("this is A2UI v0.8").WithHint("only v0.9 can be imported")}
		}
		if !c.Object(message, append(messageKinds(), "version")...) || c.Problems != nil {
			break
		}
		c.OneOf(message.Get("version"), version, "v0.9.1")
		kinds := slices.DeleteFunc(messageKinds(), func(kind string) bool { return message.Get(kind).Missing() })
		if len(kinds) != 1 {
			c.Add(message.Problem("expected exactly one of %s", strings.Join(messageKinds(), ", ")))
			break
		}
		body := message.Get(kinds[0])
		c.Require(body, "surfaceId")
		id := c.Text(body.Get("surfaceId"))
		switch s := live[id]; {
		case c.Problems != nil:
		case kinds[0] == "createSurface" && s != nil:
			c.Add(body.Get("surfaceId").Problem("the surface %q exists already", id))
		case kinds[0] == "createSurface":
			live[id] = &surface{id, body.Value, make(map[string]value.Value), new(model)}
			order = append(order, live[id])
		case s == nil:
			c.Add(body.Get("surfaceId").Problem("the surface %q has not been created", id))
		case kinds[0] == "deleteSurface":
			delete(live, id)
		case kinds[0] == "updateDataModel":
			s.data.set(steps(c.Text(body.Get("path"))), body.Get("value").Value)
		case c.Require(body, "components") && c.List(body.Get("components")):
			for _, component := range body.Get("components").Items() {
				c.Require(component, "id", "component")
				s.components[c.Text(component.Get("id"))] = component.Value
			}
		}
	}
	return slices.DeleteFunc(order, func(s *surface) bool { return live[s.id] != s }), c.Problems.Err()
}
