package model

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/morphogen-go/morphogen/scheduler"
)

// Limit holds an executor to a number of calls in flight, and spaces their
// starts evenly. Zero is no limit. A call stops waiting when its context ends.
func Limit(execute scheduler.Executor, maxInFlight int, perMinute float64) scheduler.Executor {
	if perMinute > 0 {
		execute = limitRate(execute, perMinute)
	}
	// The seat comes first, or calls that queued for one would start in a burst.
	if maxInFlight > 0 {
		execute = limitInFlight(execute, maxInFlight)
	}
	return execute
}

func limitInFlight(execute scheduler.Executor, most int) scheduler.Executor {
	seats := make(chan struct{}, most)
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		select {
		case seats <- struct{}{}:
			defer func() { <-seats }()
			return execute(ctx, r)
		case <-ctx.Done():
			return scheduler.Answer{}, ctx.Err()
		}
	}
}

func limitRate(execute scheduler.Executor, perMinute float64) scheduler.Executor {
	limiter := rate.NewLimiter(rate.Limit(perMinute/time.Minute.Seconds()), 1)
	return func(ctx context.Context, r *scheduler.Request) (scheduler.Answer, error) {
		// Wait would fail ahead of a deadline, which a run would not know for a time-out.
		turn := limiter.Reserve()
		select {
		case <-time.After(turn.Delay()):
			return execute(ctx, r)
		case <-ctx.Done():
			turn.Cancel()
			return scheduler.Answer{}, ctx.Err()
		}
	}
}
