package temporal

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/morphogen-go/morphogen/internal/remote"
)

// silence is a [remote.ErrSilent] that says who is silent.
type silence struct{ message string }

func (s silence) Error() string      { return s.message }
func (silence) Is(target error) bool { return target == remote.ErrSilent }

func (c *cluster) noWorker(queue string) error {
	return silence{fmt.Sprintf("no worker answers on the task queue %q; start one with \"morphogen worker %s\"", queue, c.placeOf(queue))}
}

// explain words the errors that any call of the server may have.
func (c *cluster) explain(err error) error {
	switch {
	case is[*serviceerror.NamespaceNotFound](err):
		return fmt.Errorf("%s has no namespace %q; name one with --namespace", c.server, c.namespace)
	case is[*serviceerror.Unavailable](err), timedOut(err):
		return silence{fmt.Sprintf("cannot reach Temporal at %s", c.server)}
	}
	return err
}

// explainAsking is explain for a call that a worker must answer.
func (c *cluster) explainAsking(ctx context.Context, queue string, err error) error {
	if !timedOut(err) && !is[*serviceerror.FailedPrecondition](err) {
		return c.explain(err)
	}
	if _, err := call(ctx, func(ctx context.Context) (*client.CheckHealthResponse, error) { return c.client.CheckHealth(ctx, nil) }); err != nil {
		return c.explain(err)
	}
	return c.noWorker(queue)
}

func timedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || is[*serviceerror.DeadlineExceeded](err) ||
		is[*client.WorkflowUpdateServiceTimeoutOrCanceledError](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
