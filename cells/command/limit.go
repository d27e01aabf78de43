package command

import (
	"context"
	"fmt"
	"time"

	"github.com/morphogen-go/morphogen/scheduler"
)

// ToolTimeout is how long a tool has, unless its config or its cell says otherwise.
const ToolTimeout = 30 * time.Second

// Overdue is the [context.Cause] of a call that [Limit] has ended. It reads on
// from a subject, such as "the command".
type Overdue struct {
	limit  time.Duration
	writes bool
}

func (o Overdue) Error() string {
	var caution string
	if o.writes {
		caution = ", and its work may be partly done"
	}
	return fmt.Sprintf("gave no answer in %v s%s; allow it more with the cell's budget.maxEffectMs, or timeoutMs in morphogen.yaml", o.limit.Seconds(), caution)
}

// Limit gives a call a time limit, unless that is 0 or the cell has its own,
// which the scheduler enforces.
func Limit(ctx context.Context, r *scheduler.Request, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 || r.Cell.Timeout > 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, Overdue{limit, r.Writes()})
}
