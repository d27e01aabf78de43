// Package temporal records runs on Temporal's development server, and replays
// their histories with its SDK.
package temporal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// The queue and the identity are in most events, so short ones keep histories small.
const (
	queue    = "q"
	identity = "w"
)

var silent = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

// Replay replays the histories that [workload.Chain], as activities, leaves for
// the given arguments. They are recorded once, however often it is set up.
func Replay(length int, arguments []workload.State) harness.Contender {
	var histories map[workload.State][]byte
	return harness.Contender{Name: "Temporal", SetUp: func(ctx context.Context, _ *harness.Rig) (_ harness.Sampler, err error) {
		if histories == nil {
			if histories, err = record(ctx, length, arguments); err != nil {
				return nil, err
			}
		}
		replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
		if err != nil {
			return nil, err
		}
		replayer.RegisterWorkflow(chain)
		results, ok := replayer.(resultKeeper)
		if !ok {
			return nil, errors.New("this SDK's replayer does not give a workflow's result")
		}
		return harness.Replaying(histories, func(text []byte) (result workload.State, _ error) {
			events, err := client.HistoryFromJSON(bytes.NewReader(text), client.HistoryJSONOptions{})
			if err != nil {
				return result, err
			}
			if err := replayer.ReplayWorkflowHistory(silent, events); err != nil {
				return result, err
			}
			err = results.GetWorkflowResult("", &result)
			return result, err
		}), nil
	}}
}

// A resultKeeper gives the result of the last replay. The SDK's replayer is one,
// though its interface does not say so.
type resultKeeper interface {
	GetWorkflowResult(workflowID string, result any) error
}

// chain uses ordinary activities, because the result of a local one is not on
// disk before the next begins.
func chain(ctx workflow.Context, state workload.State, length int) (workload.State, error) {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	for range length {
		if err := workflow.ExecuteActivity(ctx, write, state).Get(ctx, &state); err != nil {
			return state, err
		}
	}
	return state, nil
}

func write(_ context.Context, state workload.State) (workload.State, error) {
	return state.Add(1), nil
}

// record runs a chain for each argument, and returns their histories. The
// server has stopped by then, so it takes nothing from the replays.
func record(ctx context.Context, length int, arguments []workload.State) (_ map[workload.State][]byte, err error) {
	var rig harness.Rig
	defer func() { err = errors.Join(err, rig.Close()) }()
	server, err := StartServer(ctx, &rig)
	if err != nil {
		return nil, err
	}
	w := worker.New(server.Client, queue, worker.Options{})
	w.RegisterWorkflow(chain)
	w.RegisterActivity(write)
	if err := w.Start(); err != nil {
		return nil, err
	}
	defer w.Stop()

	histories := map[workload.State][]byte{}
	for _, argument := range arguments {
		options := client.StartWorkflowOptions{TaskQueue: queue, WorkflowExecutionTimeout: 10 * time.Minute}
		run, err := server.Client.ExecuteWorkflow(ctx, options, chain, argument, length)
		if err != nil {
			return nil, err
		}
		if err := run.Get(ctx, nil); err != nil {
			return nil, err
		}
		if histories[argument], err = export(ctx, server.Client, run); err != nil {
			return nil, err
		}
	}
	return histories, nil
}

// export returns a run's history as JSON with no white space.
func export(ctx context.Context, server client.Client, run client.WorkflowRun) ([]byte, error) {
	var all history.History
	events := server.GetWorkflowHistory(ctx, run.GetID(), run.GetRunID(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		if err != nil {
			return nil, err
		}
		all.Events = append(all.Events, event)
	}
	text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&all)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text) // protobuf's encoder adds spaces at random
	return compact.Bytes(), err
}
