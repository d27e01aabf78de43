package chat

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/morphogen-go/morphogen/cells/secret"
	"github.com/morphogen-go/morphogen/internal/chat/library"
	"github.com/morphogen-go/morphogen/manifests/chat"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A Role is who takes a seat in a turn. It is kept, so that the same holds after a restart.
type Role struct {
	Agent string `json:"agent,omitzero"`
	Task  string `json:"task,omitzero"` // of a worker
	Model string `json:"model,omitzero"`
	// Tools, if it is Restricted, are all that it may call, as its file names them.
	Restricted bool     `json:"restricted,omitzero"`
	Tools      []string `json:"tools,omitempty"`
	Disallowed []string `json:"disallowed,omitempty"`
}

// mayCall holds a named agent to its file. Tools that touch nothing need not be
// listed there, and any agent may ask the user.
func (r Role) mayCall(tool string) bool {
	names := func(name string) bool { return namesTool(name, tool) }
	harmless := slices.Contains([]string{chat.ProposePlan, chat.TaskList, chat.Skill}, tool)
	return tool == chat.AskUser || !slices.ContainsFunc(r.Disallowed, names) && (harmless || !r.Restricted || slices.ContainsFunc(r.Tools, names))
}

// work is what a new turn is to run.
type work struct {
	shape   chat.Shape
	args    chat.Args
	remarks []string
}

// plan makes the runner's turn, or says why there can be none.
func (r *runner) plan(tab Tab, req request) (*work, error) {
	w := &work{shape: chat.Shape{Kind: req.kind, Mode: tab.Mode}, remarks: req.remarks}
	if req.kind == chat.Goal {
		w.shape.Team, w.shape.Rounds = len(req.team) > 0, min(cmp.Or(max(req.rounds, 0), chat.DefaultRounds), chat.MaxRounds)
	}
	w.args.Message = r.crew.Secrets().BlankAnswer(valid(strings.TrimSpace(req.Text)))
	switch {
	case w.args.Message == "" && len(req.Attachments) == 0:
		return nil, errors.New("the message is empty")
	case len(req.Attachments) > MaxAttachments:
		return nil, fmt.Errorf("a message carries at most %d attachments", MaxAttachments)
	case len(req.team) > chat.MaxWorkers:
		return nil, fmt.Errorf("a team has at most %d workers", chat.MaxWorkers)
	case tab.Mode == chat.Morph && req.kind != chat.Turn && req.kind != chat.Compaction:
		return nil, errors.New("the Cellwright works alone; open another tab for this")
	}
	for _, attachment := range req.Attachments {
		file, err := attachment.file()
		if err != nil {
			return nil, err
		}
		w.args.Files = append(w.args.Files, file)
	}
	r.turn = &Turn{
		Kind: req.kind, Message: w.args.Message, Attachments: req.Attachments, Mode: tab.Mode, Morph: req.morph,
		Status: Working, Started: time.Now(),
	}
	if err := r.cast(w, tab, req.team); err != nil {
		return nil, err
	}
	if r.model = r.chat.Engine.Model(cmp.Or(tab.Model, r.turn.Lead.Model)); r.model.Unready != nil {
		return nil, r.model.Unready
	}
	r.turn.Model = r.model.Name
	if size, room := sizeOf(w.args.Briefing)+sizeOf(w.args.Message), r.model.viewBytes()*3/4; size > room {
		return nil, fmt.Errorf("the message and its instructions are %d bytes, and %s has room for %d; shorten it, or raise the executor's contextWindow",
			size, r.model.Name, room)
	}
	return w, nil
}

// cast fills the briefing, and the seats of the turn.
func (r *runner) cast(w *work, tab Tab, team []Assignment) error {
	shelves, blank := r.shelves, r.crew.Secrets().BlankAnswer
	instruct := func(from, text string) {
		if text != "" {
			w.args.Briefing.Instructions = append(w.args.Briefing.Instructions, chat.Instruction{From: valid(from), Text: blank(text)})
		}
	}
	instruct(shelves.Instructions.Path, shelves.Instructions.Text)
	if tab.Agent != "" {
		agent, err := shelves.Agent(tab.Agent)
		if err != nil { // going on without it would lift its restrictions
			return fmt.Errorf("%w; or leave it with /agent none", err)
		}
		instruct("your role, "+agent.Name, agent.Instructions)
		r.turn.Lead = r.roleOf(agent, w)
	}
	loaded := map[string]bool{}
	for _, name := range tab.Skills {
		skill, err := shelves.Skill(name)
		if loaded[skill.Name] = true; err != nil {
			w.remarks = append(w.remarks, err.Error())
		}
		instruct("the skill "+skill.Name, skill.Text)
	}
	for _, skill := range shelves.Skills {
		if !loaded[skill.Name] && !skill.OnlyByUser {
			w.args.Briefing.Skills = append(w.args.Briefing.Skills, chat.Offer{Name: valid(skill.Name), Description: blank(clip(skill.Description, 1024))})
		}
	}
	for _, member := range team {
		var agent library.Agent
		if member.Agent != "" {
			var err error
			if agent, err = shelves.Agent(member.Agent); err != nil {
				w.remarks = append(w.remarks, "the coding agent takes a task, since "+err.Error())
			}
		}
		role := r.roleOf(agent, w)
		role.Task = blank(valid(member.Task))
		r.turn.Team = append(r.turn.Team, role)
		w.args.Assignments = append(w.args.Assignments, chat.Assignment{Task: role.Task, Agent: role.Agent, Instructions: blank(agent.Instructions)})
	}
	if openTasks(tab.Tasks) > 0 {
		for _, task := range tab.Tasks {
			w.args.Briefing.Checklist = append(w.args.Briefing.Checklist, task.Status+": "+task.Title)
		}
	}
	if tab.Turns == 0 {
		for _, problem := range shelves.Problems {
			w.remarks = append(w.remarks, "left out: "+problem.Error())
		}
	}
	return nil
}

func (r *runner) roleOf(agent library.Agent, w *work) Role {
	role := Role{Agent: valid(agent.Name), Restricted: agent.Tools != nil, Tools: agent.Tools, Disallowed: agent.Disallowed}
	if agent.Model == "" || agent.Model == "inherit" {
		return role
	}
	if err := r.chat.Unready(agent.Model); err != nil {
		w.remarks = append(w.remarks, fmt.Sprintf("%s: the tab's own model answers in place of %s: %v", agent.Path, quoted(agent.Model), err))
	} else {
		role.Model = agent.Model
	}
	return role
}

func (r *runner) workers() (workers []Worker) {
	for _, role := range r.turn.Team {
		workers = append(workers, Worker{Title: cmp.Or(role.Agent, brief(role.Task, maxLabel)), Task: brief(role.Task, 300)})
	}
	return workers
}

func (r *runner) roleAt(path string) Role {
	switch seat := chat.SeatOf(path); {
	case seat.Worker > 0 && seat.Worker <= len(r.turn.Team):
		return r.turn.Team[seat.Worker-1]
	case seat.Reviewer:
		return Role{}
	}
	lead := r.turn.Lead
	lead.Model = "" // the turn's own is settled
	return lead
}

// environment knows the secrets of the environment alone.
func environment() *secret.Keeper { return secret.NewKeeper(os.Environ()) }

func sizeOf[T any](native T) int {
	v, _ := value.From(native) // what cannot be encoded is refused later
	return v.Size()
}
