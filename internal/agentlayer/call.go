package agentlayer

import (
	"net/url"
	"path"
	"slices"
	"strings"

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

// The names by which morphs know tools.
const (
	toolShell = "shell"
	toolRead  = "read"
	toolEdit  = "edit_file"
	toolGrep  = "grep"
	toolFind  = "find"
	toolList  = "list_dir"
	toolFetch = "fetch_page"
	// CellsTool is the tool through which an agent uses morphs.
	CellsTool = "cells"
)

// namesOf returns a tool's name in lower case, and then those that morphs know
// it by. The cases are ours, Claude Code's and pi's.
func namesOf(tool string) []string {
	switch tool = strings.ToLower(tool); tool {
	case "bash", "powershell", "monitor":
		return []string{tool, toolShell}
	case "workspace.read", "fs.read", "notebookread", "read_morph", toolRead:
		return []string{tool, toolRead, "read_file"}
	case "workspace.edit", "edit", "multiedit", "notebookedit", "edit_morph", "undo_edit":
		return []string{tool, toolEdit, "multi_edit"}
	case "workspace.write", "fs.write", "write", "write_morph", "write_helper":
		return []string{tool, toolEdit, "write_file"}
	case "workspace.delete":
		return []string{tool, toolEdit, "delete_file"}
	case "workspace.search":
		return []string{tool, toolGrep}
	case "workspace.list", "fs.list", "glob":
		return []string{tool, toolFind, toolList}
	case "ls":
		return []string{tool, toolList}
	case "webfetch":
		return []string{tool, toolFetch}
	case "websearch":
		return []string{tool, "web_search"}
	case "askuserquestion":
		return []string{tool, "ask_user"}
	case "todowrite":
		return []string{tool, "task_list"}
	case "changes":
		return []string{tool, "git"}
	}
	if served, isMCP := strings.CutPrefix(tool, "mcp__"); isMCP {
		server, name, _ := strings.Cut(served, "__")
		return []string{tool, server + "." + name, name}
	}
	if _, name, isServed := strings.Cut(tool, "."); isServed {
		return []string{tool, name}
	}
	return []string{tool}
}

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
	r := &reading{tools: namesOf(c.Tool)}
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
	if len(r.files) == 0 && r.is(toolGrep, toolFind, toolList) {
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
