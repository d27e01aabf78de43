// Package toolname relates the names that different hosts give to one tool.
package toolname

import (
	"slices"
	"strings"
)

// The names by which morphs know tools.
const (
	Shell = "shell"
	Read  = "read"
	Edit  = "edit_file"
	Grep  = "grep"
	Find  = "find"
	List  = "list_dir"

	WebSearch = "web_search"
)

// Of returns a tool's name in lower case, and then those that morphs know
// it by. The cases are ours, Claude Code's and pi's.
func Of(tool string) []string {
	tool = strings.ToLower(tool)
	names := aliases(tool)
	if strings.Contains(tool, WebSearch) && !slices.Contains(names, WebSearch) { // as servers have it, with a brand before or after
		return append(names, WebSearch)
	}
	return names
}

func aliases(tool string) []string {
	switch tool {
	case "bash", "powershell", "monitor":
		return []string{tool, Shell}
	case "workspace.read", "fs.read", "notebookread", "read_morph", Read:
		return []string{tool, Read, "read_file"}
	case "workspace.edit", "edit", "multiedit", "notebookedit", "edit_morph", "undo_edit":
		return []string{tool, Edit, "multi_edit"}
	case "workspace.write", "fs.write", "write", "write_morph", "write_helper":
		return []string{tool, Edit, "write_file"}
	case "workspace.delete":
		return []string{tool, Edit, "delete_file"}
	case "workspace.search":
		return []string{tool, Grep}
	case "workspace.list", "fs.list", "glob":
		return []string{tool, Find, List}
	case "ls":
		return []string{tool, List}
	case "webfetch":
		return []string{tool, "fetch_page"}
	case "websearch":
		return []string{tool, WebSearch}
	case "remember":
		return []string{tool, "memory"}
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

// ForMorphs returns the one name by which a morph's triggers know one of our tools.
func ForMorphs(tool string) string {
	if names := Of(tool); len(names) > 1 && (strings.HasPrefix(tool, "workspace.") || tool == "changes") {
		return names[1]
	}
	return tool
}
