package agentlayer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/value"
)

// A HookEvent is what Claude Code gives a hook. Our pi package speaks the same
// protocol, and has two events of its own.
type HookEvent struct {
	Name           string      `json:"hook_event_name"`
	Session        string      `json:"session_id"`
	Subagent       string      `json:"agent_id"`
	Dir            string      `json:"cwd"`
	PermissionMode string      `json:"permission_mode"`
	Prompt         string      `json:"prompt"`
	Tool           string      `json:"tool_name"`
	CallID         string      `json:"tool_use_id"`
	Input          value.Value `json:"tool_input"`
	Response       value.Value `json:"tool_response"`
}

// The events that the hook heeds.
const (
	beforeTool     = "PreToolUse"
	afterTool      = "PostToolUse"
	afterFault     = "PostToolUseFailure"
	onPrompt       = "UserPromptSubmit"
	onStop         = "Stop"
	onSubagentStop = "SubagentStop"
	onExit         = "SessionEnd"
	piBrief        = "MorphBrief" // as onPrompt, in parts, with the cells tool if morphs reach the session
	piCells        = "MorphCells" // a call of that tool
)

// ReadHookEvent reads what a hook is given on its standard input.
func ReadHookEvent(text []byte) (e HookEvent, err error) {
	mended := jsontext.Value(text) // JavaScript writes half of a surrogate pair where it has cut a text
	if err = mended.Format(jsontext.AllowInvalidUTF8(true)); err == nil {
		err = json.Unmarshal(mended, &e)
	}
	switch {
	case err != nil:
		return e, fmt.Errorf("the hook's input is not an event in JSON: %w", err)
	case e.Name == "":
		return e, errors.New("the hook's input has no hook_event_name")
	case e.Name == beforeTool && (e.Tool == "" || e.Input.Kind() != value.KindObject):
		return e, errors.New("the hook's input needs a tool_name, and an object as tool_input")
	}
	return e, nil
}

func (e HookEvent) call() Call { return Call{Tool: e.Tool, Inputs: e.Input, Dir: e.Dir} }

// Blocks reports whether a hook that fails must stop what the event is about.
func (e HookEvent) Blocks() bool { return !e.followsTurn() }

// followsTurn is true of an event that comes only when none of the agent's commands is running.
func (e HookEvent) followsTurn() bool {
	return e.Name == onPrompt || e.Name == onStop || e.Name == onExit || e.Name == onSubagentStop
}

// A HookAnswer is what a hook prints. The zero answer is printed as nothing,
// which leaves a call to the host's own permissions.
type HookAnswer struct {
	Output struct {
		Event    string      `json:"hookEventName"`
		Decision string      `json:"permissionDecision,omitzero"`
		Reason   string      `json:"permissionDecisionReason,omitzero"`
		Context  string      `json:"additionalContext,omitzero"`
		Response value.Value `json:"updatedToolOutput,omitzero"`

		// For pi.
		Brief *Brief          `json:"brief,omitzero"`
		Tool  *ToolDefinition `json:"tool,omitzero"`
		Cells *CellsResult    `json:"cells,omitzero"`
	} `json:"hookSpecificOutput"`
}

// Hook answers an event, or returns nil if it has nothing to say.
func (l *Layer) Hook(ctx context.Context, e HookEvent) (_ *HookAnswer, err error) {
	var answer HookAnswer
	out := &answer.Output
	session := Session{Prompt: e.Prompt}
	if e.PermissionMode == "plan" || e.PermissionMode == "auto" {
		session.Mode = e.PermissionMode
	}
	if e.followsTurn() && (e.Name != onSubagentStop || e.Subagent != "") { // or it would pass for its session
		if err := l.config.Catalog.EndTurn(e.agent()); err != nil {
			return nil, err
		}
	}
	switch out.Event = e.Name; e.Name {
	case beforeTool:
		verdict := l.Check(e.call())
		if verdict.Decision != organism.CallDenied {
			if err := l.beforeCall(e); err != nil {
				return nil, err
			}
		}
		if verdict.Decision == organism.CallAllowed { // to say so would skip the host's own question
			return nil, nil
		}
		out.Decision, out.Reason = verdict.Decision, verdict.Reason
	case afterFault:
		return nil, l.afterCall(e)
	case afterTool:
		if err := l.afterCall(e); err != nil {
			return nil, err
		}
		if out.Response, err = l.Screen(e.call(), e.Response); err != nil || out.Response.Equal(e.Response) {
			return nil, err
		}
	case onPrompt:
		brief, err := l.Brief(ctx, session)
		if out.Context = strings.TrimSpace(brief.System + "\n\n" + brief.Note); err != nil || out.Context == "" {
			return nil, err
		}
	case piBrief:
		now, err := l.standing()
		if err != nil || !now.reaches(session) {
			return nil, err
		}
		brief, err := l.Brief(ctx, session)
		out.Brief, out.Tool = &brief, cellsDefinition()
		return &answer, err
	case piCells:
		result, err := l.Cells(ctx, session, e.Input)
		if err != nil {
			return nil, err
		}
		out.Cells = &result
	default:
		return nil, nil
	}
	return &answer, nil
}
