package temporal

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/internal/view"
	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// quotes are who answers each route, as the workers have said.
type quotes map[organism.Route]scheduler.Quote

func (r *run) quote(request *scheduler.Request) scheduler.Quote {
	if r.responses != nil {
		return scheduler.Quote{Executor: view.Scripted}
	}
	return r.quotes[request.Cell.Model.Route]
}

// fetchQuote gets the one that a budget of tokens or money will ask for. It waits
// for a worker of the route's task queue, and reports false if the run is cancelled first.
func (r *run) fetchQuote(ctx workflow.Context, request *scheduler.Request) bool {
	if request.Kind != receipt.KindModel || r.responses != nil || !isMetered(request) {
		return true
	}
	route := request.Cell.Model.Route
	if _, known := r.quotes[route]; known {
		return true
	}
	e := r.errand(request)
	var quote scheduler.Quote
	queue := cmp.Or(e.Duty.Queue, workflow.GetInfo(ctx).TaskQueueName)
	err := workflow.ExecuteActivity(retried(workflow.WithTaskQueue(ctx, queue)), quoteActivity, e).Get(ctx, &quote)
	if ctx.Err() != nil {
		r.Cancelled = true
		return false
	} else if err != nil {
		panic(err) // as in must
	}
	r.quotes[route] = quote
	return true
}

func isMetered(request *scheduler.Request) bool {
	for _, limit := range request.Budgets() {
		if limit.Tokens != organism.NoLimit || limit.Cost != organism.NoLimit {
			return true
		}
	}
	return false
}
