package chat

import (
	"slices"

	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// The tools that a tab provides, beside those of the workspace and the shell.
const (
	AskUser     = "ask_user"     // its gate's note is the answer
	ProposePlan = "propose_plan" // its gate is the plan's review
	TaskList    = "task_list"
	Skill       = "skill"
	Changes     = "changes"
)

func ownTools() []organism.Tool {
	type ports = []organism.Port
	text := func(name, description string) organism.Port {
		return organism.Port{Name: name, Type: organism.Text, Description: description}
	}
	options := value.MustParse(`{"type":"array","items":{"type":"string"},"maxItems":8}`)
	tasks := value.MustParse(`{"type":"array","maxItems":50,"items":{"type":"object","additionalProperties":false,"required":["title","status"],
		"properties":{"title":{"type":"string","maxLength":200},"status":{"enum":["pending","active","done"]}}}}`)
	return []organism.Tool{
		{
			Name: AskUser, Effect: organism.Read, Confirm: true, Description: "Asks the user what only they can decide, and waits for the answer.",
			Inputs: ports{
				text("question", "One question."),
				{Name: "options", Type: organism.JSON, Schema: options, Optional: true, Description: "Likely answers, for the user to pick from."},
			},
			Outputs: ports{text("answer", "What the user said.")},
		},
		{
			Name: ProposePlan, Effect: organism.Read, Confirm: true, Description: "Shows the user your finished plan, to approve or send back.",
			Inputs: ports{text("plan", "The whole plan, in Markdown.")}, Outputs: ports{text("next", "What to do now.")},
		},
		{
			Name: TaskList, Effect: organism.Idempotent, Description: "Sets the checklist that the user sees. Give all of it each time.",
			Inputs: ports{{Name: "tasks", Type: organism.JSON, Schema: tasks}}, Outputs: ports{{Name: "open", Type: organism.JSON}},
		},
		{
			Name: Skill, Effect: organism.Read, Description: "Loads one of the skills that the briefing lists, or a file that comes with it.",
			Inputs: ports{
				text("name", "The skill."),
				{Name: "file", Type: organism.Text, Optional: true, Description: "A file that the skill names, relative to the skill's folder."},
			},
			Outputs: ports{text("text", "Its text.")},
		},
		{
			Name: Changes, Effect: organism.Read, Description: "Shows what differs from the last commit.",
			Outputs: ports{text("text", "The changed files, and their patch.")},
		},
	}
}

// signatures returns every tool that a manifest may name. Of ours, one that can
// change the project asks first, but for an edit in Auto mode.
func (s Shape) signatures() []organism.Tool {
	var edits []organism.Tool
	for _, entry := range workspace.Tools(nil) {
		entry.Tool.Confirm = entry.Tool.Effect != organism.Read && s.Mode != Auto
		edits = append(edits, entry.Tool)
	}
	all := slices.Concat(edits, ownTools(), []organism.Tool{shell.Signature()})
	all = slices.DeleteFunc(all, func(tool organism.Tool) bool {
		return slices.ContainsFunc(s.Extra, func(extra organism.Tool) bool { return extra.Name == tool.Name })
	})
	return append(all, s.Extra...)
}

// Offered returns the names of the tools that the agent may call.
func (s Shape) Offered() (names []string) {
	for _, tool := range s.signatures() {
		switch {
		case s.Tools != nil && !slices.Contains(s.Tools, tool.Name):
		case s.Mode == Plan && tool.Effect != organism.Read && tool.Name != TaskList:
		case tool.Name == ProposePlan && (s.Mode != Plan || s.Kind == Goal):
		default:
			names = append(names, tool.Name)
		}
	}
	return names
}
