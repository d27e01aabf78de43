// Package dbos does the durable workloads with DBOS, on a PostgreSQL of its own.
package dbos

import (
	"context"
	"log/slog"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"

	"github.com/morphogen-go/morphogen/bench/harness"
	"github.com/morphogen-go/morphogen/bench/workload"
)

// Writes does [workload.Chain] as a workflow of steps, at the given pace.
func Writes(length int, pace func(harness.Run) harness.Sampler) harness.Contender {
	return harness.Contender{Name: "DBOS", SetUp: func(ctx context.Context, rig *harness.Rig) (harness.Sampler, error) {
		database, err := startPostgres(ctx, rig)
		if err != nil {
			return nil, err
		}
		engine, err := dbos.NewContext(ctx, dbos.Config{
			AppName: "bench", DatabaseURL: database, Logger: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			return nil, err
		}
		rig.Defer(func() error { return dbos.Shutdown(engine, 10*time.Second) })

		workflow := chain(length)
		dbos.RegisterWorkflow(engine, workflow)
		return pace(func(_ context.Context, argument workload.State) (workload.State, error) {
			handle, err := dbos.RunWorkflow(engine, workflow, argument)
			if err != nil {
				return workload.State{}, err
			}
			return handle.GetResult()
		}), dbos.Launch(engine)
	}}
}

func chain(length int) dbos.Workflow[workload.State, workload.State] {
	return func(ctx dbos.Context, state workload.State) (_ workload.State, err error) {
		step := func(context.Context) (workload.State, error) { return state.Add(1), nil }
		for range length {
			if state, err = dbos.RunAsStep(ctx, step, dbos.WithStepName("write")); err != nil {
				break
			}
		}
		return state, err
	}
}
