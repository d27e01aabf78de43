package chat

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// This file puts calls into words.

// A wording is what one of our tools is called: by morphs, and then in the
// files of other programs' agents.
type wording struct {
	tool, verb string
	names      []string
}

var wordings = []wording{
	{workspace.Read, "Read", []string{"read", "read_file"}},
	{workspace.List, "List", []string{"list_dir", "find", "glob", "ls"}},
	{workspace.Search, "Search", []string{"grep"}},
	{workspace.Edit, "Edit", []string{"edit_file", "edit", "multi_edit", "multiedit"}},
	{workspace.Write, "Write", []string{"edit_file", "write", "write_file"}},
	{workspace.Delete, "Delete", []string{"edit_file", "write", "delete"}},
	{shell.Name, "Run", []string{"shell", "bash"}},
	{chat.Changes, "Look at the changes", []string{"git", "read"}},
	{chat.Skill, "Load the skill", []string{chat.Skill}},
	{chat.TaskList, "Update the checklist", []string{chat.TaskList, "todowrite"}},
	{chat.AskUser, "Ask", []string{chat.AskUser, "askuserquestion"}},
	{chat.ProposePlan, "Propose a plan", []string{chat.ProposePlan}},
}

func wordingOf(tool string) wording {
	if i := slices.IndexFunc(wordings, func(w wording) bool { return w.tool == tool }); i >= 0 {
		return wordings[i]
	}
	return wording{tool, "Call " + tool, []string{tool, "mcp__" + strings.Replace(tool, ".", "__", 1)}}
}

// MorphToolName returns the name by which a morph's triggers know a tool.
func MorphToolName(tool string) string { return wordingOf(tool).names[0] }

// namesTool reports whether a name or glob in an agent's file means a tool.
func namesTool(written, tool string) bool {
	return slices.ContainsFunc(append([]string{tool}, wordingOf(tool).names...), func(name string) bool {
		fits, _ := path.Match(strings.ToLower(written), strings.ToLower(name))
		return fits
	})
}

// subjectOf sums a call up in a line.
func subjectOf(call Call) string {
	var subject string
	for _, port := range []string{"command", "question", "pattern", "url", "glob", "path", "name", "action"} {
		subject = cmp.Or(subject, call.Inputs.Get(port).TextOrEmpty())
	}
	return brief(wordingOf(call.Tool).verb+" "+subject, 200)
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
