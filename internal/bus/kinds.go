package bus

import "slices"

// A Kind says what happened. If a trigger can wait for it, it is that trigger's "on".
type Kind string

// The kinds that are triggers, each with the [Facts] that it has.
const (
	TurnStart      Kind = "turn.start"      // Model
	TurnDone       Kind = "turn.done"       // Cost, Duration, Files, Tools, Steps
	TurnStopped    Kind = "turn.stopped"    // the same, and Error
	TurnFailed     Kind = "turn.failed"     // likewise
	ToolCall       Kind = "tool.call"       // Tool, Summary
	ToolDone       Kind = "tool.done"       // Tool, OK, Summary
	FileEdited     Kind = "file.edited"     // Paths, Count
	AgentAsks      Kind = "agent.asks"      // Question
	AgentStep      Kind = "agent.step"      // Title, Tool, State, Detail
	AgentDone      Kind = "agent.done"      // Title, Task, State
	AgentFailed    Kind = "agent.failed"    // the same, and Error
	ReviewDone     Kind = "review.done"     // Verdict, Reason, State
	GoalDone       Kind = "goal.done"       // the same, and Iteration
	PlanReviewed   Kind = "plan.reviewed"   // Action: execute, revise or cancel
	CompactionDone Kind = "compaction.done" // Before, After
	ContextChanged Kind = "context.changed" // Percent, which has crossed another ten; Tokens, Window
	ModelChanged   Kind = "model.changed"   // Model
	RunDone        Kind = "run.done"        // Desk, Cell, Row, Cost, Duration, Files
	RunFailed      Kind = "run.failed"      // the same, and Error
	SessionStart   Kind = "session.start"
	FilesChanged   Kind = "files.changed" // Paths, Count
	Error          Kind = "error"         // Error
	TabOpen        Kind = "tab.open"
	TabClose       Kind = "tab.close"

	// The browser is the cause of these.

	WindowFocus Kind = "window.focus"
	WindowBlur  Kind = "window.blur"

	// These concern one morph, which the event names.

	PulseChanged Kind = "pulse.changed" // Pulse, Added, Removed, Count
	PulseError   Kind = "pulse.error"   // Pulse, Error
	Idle         Kind = "idle"
	Clock        Kind = "clock"
	TimerDone    Kind = "timer.done"
	CellHeld     Kind = "cell.held"
)

// The kinds that only views and the app hear.
const (
	TextDelta     Kind = "text-delta"     // Text
	Step          Kind = "step"           // Steps, Tokens, Cost: a model has answered
	AgentStart    Kind = "agent-start"    // Title, Task, State
	ReviewStart   Kind = "review-start"   // State
	GoalRound     Kind = "goal-round"     // Iteration, State
	TaskUpdate    Kind = "task-update"    // Tasks, Count
	ContextStatus Kind = "context-status" // Percent, Tokens, Window
	ShellOutput   Kind = "pty-data"       // Text
	PlanProposed  Kind = "plan-proposed"  // Text
	MCPState      Kind = "mcp-state"      // Title, State, Error
	Notice        Kind = "notice"         // Text
	Warning       Kind = "warning"        // Text

	// TabChanged says that a tab or its transcript is to be read again, also where
	// another process changed it. No view hears it.
	TabChanged Kind = "tab-changed"
)

// Triggers lists the kinds that a trigger can wait for.
func Triggers() []Kind {
	return []Kind{
		TurnStart, TurnDone, TurnStopped, TurnFailed, ToolCall, ToolDone, FileEdited, AgentAsks, AgentStep, AgentDone,
		AgentFailed, ReviewDone, GoalDone, PlanReviewed, CompactionDone, ContextChanged, ModelChanged, RunDone, RunFailed,
		SessionStart, FilesChanged, Error, TabOpen, TabClose, WindowFocus, WindowBlur, PulseChanged, PulseError, Idle,
		Clock, TimerDone, CellHeld,
	}
}

// IsTrigger reports whether a trigger can wait for k.
func (k Kind) IsTrigger() bool { return slices.Contains(Triggers(), k) }
