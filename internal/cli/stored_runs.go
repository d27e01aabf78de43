package cli

import (
	"context"

	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// storedRuns does for the studio and the feeds what gates, approve and resolve do.
// Its app has an open store, so that is safe from any goroutine.
type storedRuns struct{ app *app }

func (s storedRuns) Receipt(ctx context.Context, run string) (*receipt.Receipt, error) {
	return s.app.receiptOf(ctx, run)
}

func (s storedRuns) Waits(ctx context.Context, run string) ([]*scheduler.Request, error) {
	now, err := s.app.snapshotOf(ctx, run)
	return now.Waits, err
}

func (s storedRuns) Decide(ctx context.Context, run string, gate *scheduler.Request, answer value.Value, note string) error {
	return s.app.decide(ctx, run, gate, answer, note, "")
}

func (s storedRuns) Resolve(ctx context.Context, run string, write *scheduler.Request, fate studio.Fate) error {
	_, err := s.app.resolve(ctx, run, write.String(), resolveFlags{result: fate.Result.String(), fail: fate.Failure, retry: fate.Retry})
	return err
}
