package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/internal/mission"
	"github.com/morphogen-go/morphogen/internal/view"
)

const widgetUsage = "draw the dashboard for another program: sizes on standard input, frames of JSON on standard output"

// openWidget gives standard input and output to a widget, and returns a context
// that ends when its host goes.
func openWidget(ctx context.Context) (context.Context, *mission.Widget) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a run whose host has died must still get to save its receipt
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, mission.OpenWidget(os.Stdin, os.Stdout, func(err error) {
		if err != nil {
			notice("%v", err)
		}
		cancel(err)
	})
}

// followPipeline draws the project's pipeline from the store, whoever drives it,
// until there is none left to finish. It writes no file.
func (a *app) followPipeline(ctx context.Context) error {
	if _, found, err := a.currentPipeline(ctx); !found {
		return err
	}
	hosted, widget := openWidget(ctx)
	ctx, finish := context.WithCancelCause(hosted)
	defer finish(nil)
	var hasDrawn bool
	err := a.store.Watch(ctx, func() {
		began := time.Now()
		state, err := a.replayPipeline(ctx)
		if err != nil || state.Status == board.Idle || state.HasEnded() {
			if finish(err); err == nil && hasDrawn && state.HasEnded() {
				a.stderr.line("%s", view.Squeezed(state.Verdict().Title+" "+state.Verdict().Text))
			}
			return
		}
		widget.Show(state)
		hasDrawn = true
		select { // a replay takes as long as the run is, and must not crowd out its driver
		case <-time.After(250*time.Millisecond + 3*time.Since(began)):
		case <-ctx.Done():
		}
	})
	switch cause := context.Cause(ctx); {
	case cause == nil:
		return err
	case errors.Is(cause, context.Canceled):
		return nil
	case hosted.Err() != nil: // and it has said why
		return exitBadInput
	default:
		return cause
	}
}

func (a *app) replayPipeline(ctx context.Context) (*board.State, error) {
	run, r, err := a.storedPipeline(ctx)
	if r == nil {
		return board.NoRun(), err
	}
	return board.Replay(r, run)
}
