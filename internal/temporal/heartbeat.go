package temporal

import (
	"context"
	"errors"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
)

// heartbeatInterval is the longest between two heartbeats.
const heartbeatInterval = 5 * time.Second

// begun is what each heartbeat carries, so that a timeout tells whether there was one.
const begun = true

// announce returns once the server has a heartbeat. A write goes out only after that,
// so one that timed out without any was never made, and now never will be.
func (c *cluster) announce(ctx context.Context) error {
	return c.explain(do(ctx, func(ctx context.Context) error {
		return c.client.RecordActivityHeartbeat(ctx, activity.GetInfo(ctx).TaskToken, begun)
	}))
}

// wasNeverAnnounced reports whether an activity timed out before its first heartbeat.
func wasNeverAnnounced(err error) bool {
	timeout, timedOut := errors.AsType[*temporal.TimeoutError](err)
	return timedOut && timeout.TimeoutType() == enumspb.TIMEOUT_TYPE_HEARTBEAT && !timeout.HasLastHeartbeatDetails()
}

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
					activity.RecordHeartbeat(context.WithoutCancel(ctx), begun)
				case <-done:
					return
				}
			}
		}()
	}
	return b.Next.ExecuteActivity(ctx, in)
}
