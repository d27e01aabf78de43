package temporal

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
)

// heartbeatInterval is the longest between two heartbeats.
const heartbeatInterval = 5 * time.Second

// heartbeats tell the server, during every activity, that its worker is alive.
type heartbeats struct {
	interceptor.WorkerInterceptorBase
}

func (*heartbeats) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &beating{interceptor.ActivityInboundInterceptorBase{Next: next}}
}

type beating struct {
	interceptor.ActivityInboundInterceptorBase
}

func (b *beating) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	if timeout := activity.GetInfo(ctx).HeartbeatTimeout; timeout > 0 {
		ticker, done := time.NewTicker(min(timeout/4, heartbeatInterval)), make(chan struct{})
		defer ticker.Stop()
		defer close(done)
		go func() {
			for {
				select { // not ctx, since a write outlasts that
				case <-ticker.C:
					activity.RecordHeartbeat(context.WithoutCancel(ctx))
				case <-done:
					return
				}
			}
		}()
	}
	return b.Next.ExecuteActivity(ctx, in)
}
