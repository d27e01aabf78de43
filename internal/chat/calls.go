package chat

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file puts calls into words.

var verbs = map[string]string{
	workspace.Read: "Read", workspace.List: "List", workspace.Search: "Search", workspace.Edit: "Edit", workspace.Write: "Write",
	workspace.Delete: "Delete", shell.Name: "Run", chat.Changes: "Look at the changes", chat.Skill: "Load the skill",
	chat.TaskList: "Update the checklist", chat.AskUser: "Ask", chat.ProposePlan: "Propose a plan",
	"memory": "Read its notes", "remember": "Remember this in later conversations",
}

// namesTool reports whether a name or glob in an agent's file means one of our tools.
func namesTool(written, tool string) bool {
	names := toolname.Of(tool)
	switch tool { // other hosts have neither
	case workspace.Delete:
		names = append(names, toolname.Of(workspace.Write)...)
	case chat.Changes:
		names = append(names, toolname.Of(workspace.Read)...)
	}
	meant := toolname.Of(written)
	pattern := meant[len(meant)-1] // the narrowest
	if strings.Contains(written, ".") {
		pattern = meant[0]
	} else if strings.HasPrefix(meant[0], "mcp__") {
		pattern = strings.TrimSuffix(meant[1], "."+meant[2]) + "." + cmp.Or(meant[2], "*")
	}
	return slices.ContainsFunc(names, func(name string) bool {
		fits, _ := path.Match(pattern, name)
		return fits
	})
}

// subjectOf sums a call up in a line.
func subjectOf(call Call) string {
	var subject string
	for _, port := range []string{"command", "question", "pattern", "query", "url", "glob", "path", "name", "morph", "action"} {
		subject = cmp.Or(subject, call.Inputs.Get(port).TextOrEmpty())
	}
	return brief(cmp.Or(verbs[call.Tool], "Call "+call.Tool)+" "+subject, 200)
}

func questionOf(entry Entry) string {
	switch entry.Call.Tool {
	case chat.AskUser:
		return brief(entry.Call.Inputs.Get("question").TextOrEmpty(), 300)
	case chat.ProposePlan:
		return "Approve the plan?"
	}
	return strings.TrimSpace(entry.Text + "? " + brief(entry.Call.Reason, 200))
}

// editedBy returns the file that a call changes, if it is the workspace's.
func editedBy(request *scheduler.Request) string {
	if !slices.Contains([]string{workspace.Edit, workspace.Write, workspace.Delete}, request.Tool.Name) {
		return ""
	}
	return path.Clean(filepath.ToSlash(request.Data.Get("path").TextOrEmpty()))
}

// outputOf returns the part of a result that a person would read.
func outputOf(result value.Value) string {
	for _, port := range []string{"output", "text", "answer", "matches", "paths", "path", "next"} {
		v := result.Get(port)
		if text, ok := v.Text(); ok {
			return text
		} else if v.Kind() == value.KindList {
			var lines []string
			for item := range v.Items() {
				lines = append(lines, cmp.Or(item.TextOrEmpty(), item.String()))
			}
			return strings.Join(lines, "\n")
		}
	}
	return result.String()
}
