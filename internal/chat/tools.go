package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/morphogen-go/morphogen/cells/command"
	"github.com/morphogen-go/morphogen/cells/shell"
	"github.com/morphogen-go/morphogen/cells/tools"
	"github.com/morphogen-go/morphogen/cells/workspace"
	"github.com/morphogen-go/morphogen/internal/bus"
	"github.com/morphogen-go/morphogen/internal/toolname"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// maxConfigTools leaves room for ours and the layer's, under the ceiling of 128 a model.
const maxConfigTools = 100

// equip returns the executors of a turn's tools, and tells its shape of those
// that are not everyone's.
func (r *runner) equip(shape *chat.Shape) (map[string]scheduler.Executor, error) {
	executors := map[string]scheduler.Executor{
		shell.Name: r.runCommand, chat.AskUser: r.askUser, chat.ProposePlan: proposePlan,
		chat.TaskList: r.listTasks, chat.Skill: r.loadSkill, chat.Changes: r.showChanges,
	}
	for _, entry := range workspace.Tools(func(string) (string, error) { return r.chat.Folder, nil }) {
		executors[entry.Tool.Name] = entry.Execute
	}
	var extra []tools.Entry
	switch {
	case shape.Kind == chat.Review || shape.Kind == chat.Compaction:
	case shape.Mode == chat.Morph:
		specialist, err := r.crew.Specialist(r.ctx)
		if err != nil {
			return nil, err
		}
		extra, shape.System, shape.Tools = specialist.Tools, specialist.System, append([]string{}, specialist.Shared...)
		if r.turn.Morph == "" && specialist.Borrowed != "" {
			extra = slices.Concat(extra, r.configTools(func(name string) bool { return slices.Contains(toolname.Of(name), specialist.Borrowed) }))
		}
		for _, entry := range extra {
			shape.Tools = append(shape.Tools, entry.Tool.Name)
		}
	case r.turn.Morph == "": // a morph's run has only the tools that its reach shows
		extra = r.configTools(func(name string) bool { return executors[name] == nil })
	}
	for _, entry := range extra {
		shape.Extra, executors[entry.Tool.Name] = append(shape.Extra, entry.Tool), entry.Execute
	}
	if shape.Kind == chat.Turn {
		shape.Tools = slices.DeleteFunc(shape.Offered(), func(tool string) bool { return !r.turn.Lead.mayCall(tool) })
	}
	return executors, nil
}

// configTools returns those of the config that are wanted. Any that may change something asks first.
func (r *runner) configTools(wanted func(name string) bool) []tools.Entry {
	entries, servers := r.crew.Tools(r.ctx)
	entries = slices.DeleteFunc(entries, func(e tools.Entry) bool { return !wanted(e.Tool.Name) })
	r.locked(func() {
		for _, server := range servers {
			facts := bus.Facts{Title: server.Name, State: "ready"}
			if server.Err != nil {
				facts.State, facts.Error = "error", textOf(server.Err)
				r.remark(fmt.Sprintf("the MCP server %s is left out: %v", server.Name, server.Err))
			}
			r.publish(bus.MCPState, facts)
		}
		if len(entries) > maxConfigTools {
			r.remark(fmt.Sprintf("the config has %d tools, and the agent is offered only the first %d", len(entries), maxConfigTools))
			entries = entries[:maxConfigTools]
		}
	})
	for i := range entries {
		entries[i].Tool.Confirm = entries[i].Tool.Confirm || entries[i].Tool.Effect != organism.Read
	}
	return entries
}

func result(port string, v value.Value) scheduler.Answer {
	return scheduler.Answer{Output: value.Object().With(port, v)}
}

// runCommand ends with the turn, although a run awaits any other write.
func (r *runner) runCommand(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	return shell.Shell{Dir: r.chat.Folder, Secrets: r.crew.Secrets()}.Execute(r.ctx, request)
}

func (r *runner) askUser(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	var note string
	r.locked(func() {
		if i := r.find(request); i >= 0 {
			note = r.turn.Entries[i].Call.Note
		}
	})
	if note == "" {
		return scheduler.Answer{}, errors.New("the user gave no answer")
	}
	return result("answer", value.Text(note)), nil
}

func proposePlan(context.Context, *scheduler.Request) (scheduler.Answer, error) {
	return result("next", value.Text("The plan is approved. End this turn now, in one sentence: the work begins with the next.")), nil
}

func (r *runner) listTasks(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	tasks, err := value.To[[]bus.Task](request.Data.Get("tasks"))
	if err != nil {
		return scheduler.Answer{}, err
	}
	r.locked(func() {
		r.save(func(tab *Tab) { tab.Tasks = tasks })
		r.publish(bus.TaskUpdate, bus.Facts{Tasks: tasks, Count: openTasks(tasks)})
	})
	return result("open", value.Int(openTasks(tasks))), nil
}

func (r *runner) loadSkill(_ context.Context, request *scheduler.Request) (scheduler.Answer, error) {
	skill, err := r.shelves.Skill(request.Data.Get("name").TextOrEmpty())
	if err != nil {
		return scheduler.Answer{}, err
	}
	tab, _ := r.chat.Tab(r.tab)
	if skill.OnlyByUser && !slices.ContainsFunc(tab.Skills, func(name string) bool { return strings.EqualFold(name, skill.Name) }) {
		return scheduler.Answer{}, fmt.Errorf("only the user can load it, with /skill %s", skill.Name)
	}
	text := skill.Text
	if file := request.Data.Get("file").TextOrEmpty(); file != "" {
		if text, err = skill.File(file); err != nil {
			return scheduler.Answer{}, fmt.Errorf("%s: %w", quoted(file), err)
		}
	}
	return result("text", value.Text(text)), nil
}

// showChanges never fails for git's sake, since a reviewer can read the files without it.
func (r *runner) showChanges(ctx context.Context, _ *scheduler.Request) (scheduler.Answer, error) {
	private, err := r.crew.Private(ctx)
	if err != nil {
		return scheduler.Answer{}, err
	}
	paths := []string{"--", ".", ":(exclude).morphogen"}
	for _, path := range private {
		paths = append(paths, ":(exclude,literal)"+path)
	}
	git := func(limit int, args ...string) (string, error) {
		var output, complaints command.Excerpt
		argv := slices.Concat([]string{"git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "color.ui=false"}, args, paths)
		err := command.Command{Argv: argv, Dir: r.chat.Folder, Secrets: r.crew.Secrets()}.Run(ctx, &output, &complaints)
		return output.Text(r.crew.Secrets(), limit), err
	}
	room := min(r.model.viewBytes()/5, 64<<10)
	text, err := git(room/4, "status", "--short", "--untracked-files=all")
	switch {
	case ctx.Err() != nil:
		return scheduler.Answer{}, ctx.Err()
	case err != nil:
		text = "git cannot say what has changed here. Read the files."
	case text == "":
		text = "Nothing differs from the last commit."
	default:
		patch, _ := git(room, "diff", "--no-ext-diff", "--no-textconv", "--relative", "HEAD") // before the first commit there is none
		text = strings.TrimSpace(text + "\n\n" + patch)
	}
	return result("text", value.Text(text)), nil
}
