package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// interruptible returns a context that a signal ends.
func interruptible(ctx context.Context) (_ context.Context, leave func()) {
	return interruptibleAwaiting(ctx, "write")
}

func interruptibleAwaiting(ctx context.Context, what string) (_ context.Context, leave func()) {
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// Only a second Ctrl-C ends the process: a terminal that closes hangs up twice.
	stopNotice := context.AfterFunc(ctx, func() {
		signal.Reset(os.Interrupt)
		notice("interrupted; awaiting any %s in flight, which a second Ctrl-C would abandon", what)
	})
	return ctx, func() {
		if stopNotice() { // after a signal, go on catching them until the receipt is safe
			stopListening()
		}
	}
}
