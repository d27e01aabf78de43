package organism

// The ceilings on a manifest. docs/limits.md lists them for users.
const (
	maxCells  = 100_000
	maxEdges  = 400_000
	maxItems  = 100_000
	maxRounds = 1_000
	maxTurns  = 200
	maxDepth  = 32

	maxPromptBytes    = 256 << 10
	maxNameLength     = 64  // an id, port, label or route field
	maxToolNameLength = 200 // a fn or tool, which may be named after its server too
	maxTitleLength    = 120
	maxNoteLength     = 2_000

	maxPorts     = 32 // in a port map, a side of the interface or a carry
	maxToolPorts = 256
	maxLabels    = 32
	maxCallees   = 128
	maxViewed    = 16
	maxAttempts  = 8
	maxTokens    = 1 << 40
	maxCost      = 1_000_000

	// maxBudget is the largest integer that every JSON reader holds exactly.
	maxBudget = 1 << 53
	// maxEffectMs keeps a time limit within a time.Duration.
	maxEffectMs = 1 << 40
)

var defaultBudgets = Budgets{
	MaxSteps:        256,
	MaxWork:         1_000_000,
	MaxContextBytes: 64 << 10,
	MaxOutputBytes:  64 << 10,
	MaxDepth:        4,
	Allowance:       Allowance{16, NoLimit, NoLimit},
}
