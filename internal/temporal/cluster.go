// Package temporal runs organisms on Temporal.
//
// Every run is the one workflow [runWorkflow], which holds a
// [scheduler.Dispatcher] and has each effect performed by an activity. Its only
// state is the run's journal, from which a workflow that continues as new, a
// client and the activity that writes the receipt each rebuild the machine. Each
// slot is a workflow of its own. Whatever is large goes to a blob store.
//
// The names of workflows, activities and updates, the JSON of their arguments,
// and the order of a workflow's commands are part of stored histories. A change
// to them needs workflow.GetVersion, and the frozen histories guard that.
package temporal

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/internal/remote"
)

const (
	defaultTaskQueue = "morphogen"
	// patience is how long a server, or a worker asked about a run, has to answer.
	patience = 10 * time.Second
)

// A cluster implements [remote.Cluster].
type cluster struct {
	*blobStore
	client                   client.Client
	server, namespace, queue string
	logs                     *workerLog
}

// Dial implements [remote.Dial]. The namespace, TLS and the API key come from
// Temporal's own variables and profiles.
func Dial(ctx context.Context, address remote.Address) (remote.Cluster, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, fmt.Errorf("cannot read Temporal's settings: %w", err)
	}
	c := &cluster{
		server:    address.Server,
		namespace: cmp.Or(address.Namespace, options.Namespace, client.DefaultNamespace),
		queue:     cmp.Or(address.TaskQueue, os.Getenv("TEMPORAL_TASK_QUEUE"), defaultTaskQueue),
		logs:      new(workerLog),
	}
	if c.blobStore, err = openBlobStore(ctx, cmp.Or(address.Blobs, os.Getenv("MORPHOGEN_BLOBS"))); err != nil {
		return nil, err
	}
	options.HostPort, options.Namespace, options.DataConverter = c.server, c.namespace, c.converter()
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(c.logs, &slog.HandlerOptions{Level: slog.LevelWarn})))
	dialing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if c.client, err = client.DialContext(dialing, options); err != nil {
		_ = c.bucket.Close() // nothing was written
		return nil, silence{fmt.Sprintf("cannot reach Temporal at %s (%v); check the address, and TEMPORAL_TLS or TEMPORAL_API_KEY if it needs them", c.server, err)}
	}
	return c, nil
}

func (s *blobStore) converter() converter.DataConverter {
	return workflow.DataConverterWithoutDeadlockDetection(converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), codec{s}))
}

func (c *cluster) Close() {
	c.client.Close()
	_ = c.bucket.Close() // each write has been closed, and checked
}

func (c *cluster) Place() string { return c.placeOf(c.queue) }

func (c *cluster) placeOf(queue string) string {
	at := remote.Address{Server: c.server, Blobs: c.address}
	if c.namespace != client.DefaultNamespace {
		at.Namespace = c.namespace
	}
	if queue != defaultTaskQueue {
		at.TaskQueue = queue
	}
	return at.Flags()
}

// call bounds one request, which the SDK would otherwise retry for a minute.
func call[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return request(ctx)
}

// do is [call] for a request that has no result.
func do(ctx context.Context, request func(context.Context) error) error {
	_, err := call(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, request(ctx) })
	return err
}

// update sends one to a workflow, and waits for its end.
func update[A any](ctx context.Context, c *cluster, workflowID, name string, argument A) error {
	return do(ctx, func(ctx context.Context) error {
		handle, err := c.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
			WorkflowID: workflowID, UpdateName: name, Args: []any{argument}, WaitForStage: client.WorkflowUpdateStageCompleted,
		})
		if err != nil {
			return err
		}
		return handle.Get(ctx, nil)
	})
}

// query asks a workflow, which takes a worker.
func query[R, A any](ctx context.Context, c *cluster, workflowID, name string, argument A) (result R, err error) {
	encoded, err := call(ctx, func(ctx context.Context) (converter.EncodedValue, error) {
		return c.client.QueryWorkflow(ctx, workflowID, "", name, argument)
	})
	if err == nil {
		err = encoded.Get(&result)
	}
	return result, err
}
