package agentlayer

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A Call is one of an agent's, under the name and with the inputs that its host has for the tool.
type Call struct {
	Tool   string
	Inputs value.Value
	// Root is the top of the work tree, and Dir what a relative path starts
	// from. By default Root is the project's folder, and Dir is Root.
	Root, Dir string
}

// cellsTool is the tool through which an agent uses morphs.
const cellsTool = "cells"

// A reading is what a call acts on.
type reading struct {
	tools []string
	texts []string // commands, URLs or other inputs, in each spelling
	files []file
	// commands are the words of each simple command in a shell's line.
	commands [][]string
}

func (r *reading) is(tools ...string) bool {
	return slices.ContainsFunc(r.tools, func(name string) bool { return slices.Contains(tools, name) })
}

// read finds the commands, paths and URLs by the names of their inputs. Of a
// tool that has none of them, guards see every text.
func (c Call) read(home string) *reading {
	r := &reading{tools: toolname.Of(c.Tool)}
	var others []string
	for name, input := range c.Inputs.Members() {
		for _, text := range textsOf(input) {
			switch strings.ToLower(name) {
			case "command", "cmd":
				r.addCommand(text)
			case "path", "paths", "file", "file_path", "filepath", "notebook_path", "source", "destination":
				r.files = append(r.files, c.locate(text, home)...)
			case "url", "urls", "uri":
				r.texts = append(r.texts, text, plainURL(text))
			default:
				others = append(others, text)
			}
		}
	}
	if len(r.files) == 0 && r.is(toolname.Grep, toolname.Find, toolname.List) {
		r.files = c.locate(".", home)
	}
	if len(r.texts)+len(r.files) == 0 {
		r.texts = others
	}
	return r
}

// textsOf returns a text, or those in a list.
func textsOf(input value.Value) (texts []string) {
	if text, ok := input.Text(); ok {
		return []string{text}
	}
	for item := range input.Items() {
		if text, ok := item.Text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// plainURL spells a URL as the author of a guard would.
func plainURL(text string) string {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Host == "" {
		return text
	}
	plain := u.Scheme + "://" + hostOf(u)
	if port := u.Port(); port != "" && port != map[string]string{"http": "80", "https": "443"}[u.Scheme] {
		plain += ":" + port
	}
	if plain += path.Clean("/" + u.Path); u.RawQuery != "" {
		plain += "?" + u.RawQuery
	}
	return plain
}

func hostOf(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }
