package cli

import (
	"context"

	"github.com/morphogen-go/morphogen/internal/studio"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
)

// A desk is the studio's way to what gates, approve and resolve do. Its app has
// an open store, so that is safe from any goroutine.
type desk struct{ app *app }

func (d desk) Receipt(ctx context.Context, run string) (*receipt.Receipt, error) {
	return d.app.snapshots.Receipt(ctx, d.app.store, run)
}

func (d desk) Waits(ctx context.Context, run string) ([]*scheduler.Request, error) {
	s, err := d.app.snapshotOf(ctx, run)
	return s.Waits, err
}

func (d desk) Decide(ctx context.Context, run string, gate *scheduler.Request, answer value.Value, note string) error {
	return d.app.decide(ctx, run, gate, answer, note, "")
}

func (d desk) Resolve(ctx context.Context, run string, write *scheduler.Request, fate studio.Fate) error {
	_, err := d.app.resolve(ctx, run, write.String(), resolveFlags{result: fate.Result.String(), fail: fate.Failure, retry: fate.Retry})
	return err
}
