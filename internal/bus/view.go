package bus

import "slices"

var viewEvents = []struct {
	name  string
	kinds []Kind
}{
	{"text-delta", []Kind{TextDelta}},
	{"tool-call", []Kind{ToolCall}},
	{"tool-result", []Kind{ToolDone}},
	{"step", []Kind{Step}},
	{"turn-start", []Kind{TurnStart}},
	{"turn-done", []Kind{TurnDone, TurnStopped, TurnFailed}},
	{"agent-step", []Kind{AgentStep}},
	{"background-status", []Kind{AgentStart, AgentDone, AgentFailed}},
	{"review-status", []Kind{ReviewStart, ReviewDone}},
	{"goal-status", []Kind{GoalRound, GoalDone}},
	{"task-update", []Kind{TaskUpdate}},
	{"context-status", []Kind{ContextStatus}},
	{"pty-data", []Kind{ShellOutput}},
	{"file-edited", []Kind{FileEdited}},
	{"fs-changed", []Kind{FilesChanged}},
	{"tab-model", []Kind{ModelChanged}},
	{"ask-user", []Kind{AgentAsks}},
	{"plan-review", []Kind{PlanProposed, PlanReviewed}},
	{"mcp-state", []Kind{MCPState}},
	{"notice", []Kind{Notice}},
	{"warning", []Kind{Warning}},
	{"error", []Kind{Error}},
}

// ViewEvent returns the name under which a view hears k, or "" if none does.
func (k Kind) ViewEvent() string {
	for _, event := range viewEvents {
		if slices.Contains(event.kinds, k) {
			return event.name
		}
	}
	return ""
}

// ViewEvents lists the names to which a view can subscribe.
func ViewEvents() (names []string) {
	for _, event := range viewEvents {
		names = append(names, event.name)
	}
	return names
}
