package temporal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/morphogen-go/morphogen/internal/remote"
	"github.com/morphogen-go/morphogen/organism/value"
)

// This file tells a [census] what the namespace's workflows need.

// namespaces is the section that has a note of each namespace whose workers use the blob store.
const namespaces = "namespaces"

// enrolment returns the key of the namespace's note. Its name would not do, since each server has a "default".
func (c *cluster) enrolment(ctx context.Context) (key string, _ error) {
	described, err := call(ctx, func(ctx context.Context) (*workflowservice.DescribeNamespaceResponse, error) {
		return c.client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: c.namespace})
	})
	identity := value.Sum([]byte(c.namespace + " " + described.GetNamespaceInfo().GetId()))
	return keyOf(namespaces, identity.String()), c.explain(err)
}

func (c *cluster) enrol(ctx context.Context) error {
	key, err := c.enrolment(ctx)
	if err != nil {
		return err
	}
	return c.write(ctx, key, []byte(c.namespace+" at "+c.server))
}

// checkSoleUser fails unless the namespace's histories are all that name the blobs.
func (c *cluster) checkSoleUser(ctx context.Context) error {
	own, err := c.enrolment(ctx)
	if err != nil {
		return err
	}
	notes, err := c.listBlobs(ctx, namespaces)
	if _, enrolled := notes[own]; err == nil && !enrolled {
		return fmt.Errorf("no worker of the namespace %s at %s has used the blob store %s; give gc the workers' --namespace and --blobs", c.namespace, c.server, c.name)
	}
	delete(notes, own)
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		other, unread := c.readAt(ctx, key)
		err = errors.Join(err, unread, fmt.Errorf("the blob store %s also serves another namespace, %q, whose runs gc cannot see; if that one is gone, delete %s there", c.name, other, key))
	}
	return err
}

// checkInSight fails unless the server lists a task queue whose mark is in the blob store. With
// the server's index lost, or the folder of payloads, all that is in use would look like garbage.
func (c *cluster) checkInSight(ctx context.Context) error {
	for pin, err := range c.executions(ctx, fmt.Sprintf("WorkflowType = '%s'", pinWorkflow), -1) {
		if err != nil {
			return err
		}
		if marked, err := c.hasMarkOf(ctx, pin); marked || err != nil {
			return err
		}
	}
	return fmt.Errorf("nothing was removed, since the server lists no task queue that keeps to the blob store %s; "+
		"see that its %s/ is all there, and that the server lists the workflow %s", c.name, runParts, pinID(c.queue))
}

func (c *cluster) Collect(ctx context.Context, dryRun bool) (remote.Garbage, error) {
	if err := c.checkSoleUser(ctx); err != nil {
		return remote.Garbage{}, err
	}
	if err := c.checkInSight(ctx); err != nil {
		return remote.Garbage{}, err
	}
	census, err := c.takeCensus(ctx, time.Now())
	if err != nil {
		return remote.Garbage{}, err
	}
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(blobsAtOnce)
	// An inquiry ends within minutes, and nobody reads it again.
	for w, err := range c.executions(reading, fmt.Sprintf("WorkflowType IN ('%s', '%s', '%s')", runWorkflow, slotWorkflow, pinWorkflow), -1) {
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		group.Go(func() error {
			if err := c.readHistory(reading, w, census); err != nil {
				return fmt.Errorf("nothing was removed, since it is unknown what the workflow %q needs: %w", w.GetExecution().GetWorkflowId(), err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return remote.Garbage{}, err
	}
	return census.sweep(ctx, dryRun)
}

func (c *cluster) readHistory(ctx context.Context, w *workflowpb.WorkflowExecutionInfo, census *census) error {
	if w.GetType().GetName() == runWorkflow {
		var began time.Time // which is before this workflow, if the run has continued as new
		if err := converter.GetDefaultDataConverter().FromPayload(w.GetMemo().GetFields()[startedMemo], &began); err != nil {
			return err
		}
		census.noteRun(began)
	}
	id := w.GetExecution()
	for events := c.client.GetWorkflowHistory(ctx, id.GetWorkflowId(), id.GetRunId(), false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if is[*serviceerror.NotFound](err) { // its retention has just ended
			return nil
		} else if err != nil {
			return c.explain(err)
		}
		text, err := proto.Marshal(event)
		if err == nil {
			err = census.spare(ctx, string(text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
