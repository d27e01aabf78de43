package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/morphogen-go/morphogen/manifests/chat"
)

// ErrNoCommand is wrapped by the error for a /command that is none of [Commands].
var ErrNoCommand = errors.New("there is no such command")

// A Command is a built-in /command.
type Command struct {
	Name string // without its slash
	Args string // such as "[FOCUS]"
	Hint string

	// run is nil for a command that the screen carries out.
	run func(*Chat, context.Context, request) (Outcome, error)
}

// Commands lists them in the order of their names.
func Commands() []Command {
	return []Command{
		{"agent", "[NAME|none]", "Give this tab a named agent, or list them", (*Chat).agentCommand},
		{"canvas", "", "Switch between the chat and a morph's canvas", nil},
		{"cells", "", "Manage the morphs and their agent layers", nil},
		{"compact", "", "Sum the conversation up, to make room", (*Chat).compactCommand},
		{"dispatch", "[@AGENT] TASK; …", "Send out a worker for each task", (*Chat).dispatchCommand},
		{"goal", "GOAL", "Let a coder and a reviewer take turns until it is met", (*Chat).goalCommand},
		{"help", "", "List the commands", (*Chat).helpCommand},
		{"keys", "", "Keep the secrets that morphs use", nil},
		{"memory", "[forget ID|forget all]", "List what the Cellwright remembers in this project, or forget it", (*Chat).memoryCommand},
		{"mode", "[MODE]", "Set this tab's mode, or list them", (*Chat).modeCommand},
		{"model", "[NAME]", "Set this tab's model, or list them", (*Chat).modelCommand},
		{"morphs", "", "Open Cells & Morphs", nil},
		{"new", "[LABEL]", "Open a new tab", (*Chat).newCommand},
		{"review", "[FOCUS]", "Have the uncommitted changes reviewed", (*Chat).reviewCommand},
		{"session", "[load ID|delete ID|rename LABEL]", "List earlier conversations, go back to one, or delete one", (*Chat).sessionCommand},
		{"skill", "[NAME|none]", "Load a skill into this tab, or list them", (*Chat).skillCommand},
		{"split", "", "Show two chats side by side, or one", nil},
		{"stop", "", "Stop this tab's turn", (*Chat).stopCommand},
		{"theme", "[NAME]", "Switch to a theme, or list them", nil},
		{"usage", "", "Show the tokens and money that each model has used", (*Chat).usageCommand},
	}
}

// ParseCommand reads "/name args". A path such as /usr/bin is no command.
func ParseCommand(text string) (name, args string, ok bool) {
	word, args := cutWord(text)
	name, ok = strings.CutPrefix(strings.ToLower(word), "/")
	return name, args, ok && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (c *Chat) command(ctx context.Context, r request, name string) (Outcome, error) {
	for _, command := range Commands() {
		if command.Name == name && command.run == nil {
			return Outcome{Command: name, Args: r.Text}, nil
		} else if command.Name == name {
			return command.run(c, ctx, r)
		}
	}
	lacking := map[string]string{"genome": "code map", "council": "councils", "routine": "routines"}[strings.TrimSuffix(name, "s")]
	if lacking != "" {
		return Outcome{}, fmt.Errorf("%w as /%s, since Morphogen has no %s", ErrNoCommand, name, lacking)
	}
	return Outcome{}, fmt.Errorf("%w as /%s; /help lists them", ErrNoCommand, name)
}

func (c *Chat) reviewCommand(ctx context.Context, r request) (Outcome, error) {
	r.kind, r.team, r.Text = chat.Review, nil, cmp.Or(r.Text, "Review the changes that are not yet committed.")
	return Outcome{}, c.begin(ctx, r)
}

func (c *Chat) goalCommand(ctx context.Context, r request) (Outcome, error) {
	if r.kind = chat.Goal; r.Text == "" {
		return Outcome{}, errors.New("say what is to be reached, as in /goal The tests pass")
	}
	return Outcome{}, c.begin(ctx, r)
}

func (c *Chat) compactCommand(ctx context.Context, r request) (Outcome, error) {
	if tab, _ := c.Tab(r.tab); tab.Turns == 0 {
		return Outcome{}, errors.New("there is nothing to sum up yet")
	}
	r.kind, r.team, r.Message = chat.Compaction, nil, Message{Text: "/compact"}
	return Outcome{}, c.begin(ctx, r)
}

// dispatchCommand takes a task from each line or, if there is only one, from between its semicolons.
func (c *Chat) dispatchCommand(ctx context.Context, r request) (Outcome, error) {
	separator := ";"
	if strings.Contains(r.Text, "\n") {
		separator = "\n"
	}
	r.kind, r.team = chat.Team, nil
	for task := range strings.SplitSeq(r.Text, separator) {
		var agent string
		if word, rest := cutWord(task); word == "-" || word == "*" {
			task = rest
		}
		if word, rest := cutWord(task); strings.HasPrefix(word, "@") {
			agent, task = strings.TrimRight(word[1:], ":,"), rest
			if _, err := c.Library().Agent(agent); err != nil {
				return Outcome{}, err
			} else if task == "" {
				return Outcome{}, fmt.Errorf("give %s a task", word)
			}
		}
		if task = strings.TrimSpace(task); task != "" {
			r.team = append(r.team, Assignment{task, agent})
		}
	}
	if len(r.team) == 0 {
		return Outcome{}, errors.New("give each worker a task, as in /dispatch Write the tests; @reviewer Check the design")
	}
	return Outcome{}, c.begin(ctx, r)
}

func (c *Chat) stopCommand(ctx context.Context, r request) (Outcome, error) {
	return Outcome{}, c.Stop(ctx, r.tab)
}

func (c *Chat) newCommand(ctx context.Context, r request) (Outcome, error) {
	tab, err := c.Open(ctx, Settings{Label: r.Text})
	return Outcome{Tab: tab.ID}, err
}

func (c *Chat) sessionCommand(ctx context.Context, r request) (Outcome, error) {
	switch verb, rest := cutWord(r.Text); {
	case verb == "" || verb == "list":
		t := table("Session", "Label", "Turns", "Last used", "Cost")
		for _, tab := range c.Sessions() {
			t.add(tab.ID, tab.Title(), fmt.Sprint(tab.Turns), humanize.Time(tab.Used), tab.Cost())
		}
		return t.report("There has been no conversation yet."), nil
	case verb == "load" && rest != "":
		if err := c.Reopen(ctx, rest); err != nil {
			return Outcome{}, err
		}
		return Outcome{Tab: rest}, nil
	case verb == "delete" && r.FromMorph:
		return Outcome{}, errors.New("only you may delete a conversation, and not a morph")
	case verb == "delete" && rest != "":
		return Outcome{}, c.Delete(ctx, rest)
	case verb == "rename" && rest != "":
		return Outcome{}, c.Configure(ctx, r.tab, func(s *Settings) { s.Label = rest })
	}
	return Outcome{}, errors.New("write /session, /session load ID, /session delete ID or /session rename LABEL")
}

func (c *Chat) memoryCommand(ctx context.Context, r request) (Outcome, error) {
	var err error
	switch verb, id := cutWord(r.Text); {
	case verb == "" || verb == "list":
	case verb != "forget" || id == "":
		err = errors.New("write /memory, /memory forget ID or /memory forget all")
	case r.FromMorph:
		err = errors.New("only you may have a note forgotten, and not a morph")
	case id == "all":
		err = c.Notes.ForgetAll(ctx)
	default:
		err = c.Notes.Forget(ctx, id)
	}
	if err != nil {
		return Outcome{}, err
	}
	kept, err := c.Notes.List(ctx)
	t := table("ID", "Note", "Kept")
	for _, note := range kept {
		t.add(note.ID, note.Text, humanize.Time(note.At))
	}
	return t.report("The Cellwright remembers nothing in this project."), err
}

func (c *Chat) modeCommand(ctx context.Context, r request) (Outcome, error) {
	if r.Text == "" {
		t := table("Mode", "What it does")
		for _, mode := range chat.Modes() {
			t.add(string(mode), mode.Hint())
		}
		return t.report(""), nil
	}
	mode := chat.Mode(strings.ToLower(r.Text))
	if err := c.allowMorph(mode); err != nil && r.FromMorph {
		return Outcome{}, err
	}
	return Outcome{}, c.Configure(ctx, r.tab, func(s *Settings) { s.Mode = mode })
}

func (c *Chat) modelCommand(ctx context.Context, r request) (Outcome, error) {
	if r.Text != "" {
		return Outcome{}, c.Configure(ctx, r.tab, func(s *Settings) { s.Model = r.Text })
	}
	t := table("Model", "State")
	for _, model := range c.Models() {
		t.add(model.Name, cmp.Or(textOf(model.Unready), "ready"))
	}
	return t.report(textOf(c.Unready(""))), nil
}

func (c *Chat) agentCommand(ctx context.Context, r request) (Outcome, error) {
	if name := strings.TrimPrefix(r.Text, "@"); name != "" {
		if name == "none" {
			name = ""
		}
		return Outcome{}, c.Configure(ctx, r.tab, func(s *Settings) { s.Agent = name })
	}
	shelves, t := c.Library(), table("Agent", "Description", "File")
	for _, agent := range shelves.Agents {
		t.add(agent.Name, agent.Description, agent.Path)
	}
	return t.report("There is no named agent. Write one as .agents/agents/NAME.md.", shelves.Problems...), nil
}

func (c *Chat) skillCommand(ctx context.Context, r request) (Outcome, error) {
	if r.Text != "" {
		return Outcome{}, c.Configure(ctx, r.tab, func(s *Settings) {
			if r.Text == "none" {
				s.Skills = nil
			} else if !slices.Contains(s.Skills, r.Text) {
				s.Skills = append(s.Skills, r.Text)
			}
		})
	}
	shelves, t := c.Library(), table("Skill", "Description", "File")
	for _, skill := range shelves.Skills {
		t.add(skill.Name, skill.Description, skill.Path)
	}
	return t.report("There is no skill. Write one as .agents/skills/NAME/SKILL.md.", shelves.Problems...), nil
}

func (c *Chat) usageCommand(context.Context, request) (Outcome, error) {
	t := table("Model", "Calls", "Tokens in", "Tokens out", "Cost")
	for _, use := range c.Usage() {
		t.add(use.Model, fmt.Sprint(use.Calls), humanize.Comma(use.TokensIn), humanize.Comma(use.TokensOut), use.Dollars())
	}
	return t.report("No model has been called yet."), nil
}

func (c *Chat) helpCommand(context.Context, request) (Outcome, error) {
	t := table("Command", "What it does")
	for _, command := range Commands() {
		t.add(strings.TrimSpace("/"+command.Name+" "+command.Args), command.Hint)
	}
	return t.report(""), nil
}
