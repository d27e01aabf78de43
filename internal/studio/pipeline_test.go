package studio

import (
	"context"
	"testing"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/internal/board"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

type countingReader struct {
	receipt *receipt.Receipt
	replays int
}

func (r *countingReader) Receipt(context.Context, string) (*receipt.Receipt, error) {
	r.replays++
	return r.receipt, nil
}

func (r *countingReader) Waits(context.Context, string) ([]*scheduler.Request, error) {
	r.replays++
	return nil, nil
}

func TestThePipelineIsReplayedOnlyIfItHasChangedAndIsNotAtWorkHere(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, run, reader := t.Context(), store.NewRunID(), new(countingReader)
	db, err := store.Open(t.TempDir())
	must(err)
	defer db.Close()
	o, err := morphogen.Parse([]byte(`{"cells": [{"id": "ask", "kind": "gate", "prompt": "Well?", "output": "text"}]}`))
	must(err)
	journal, err := db.Start(ctx, run, "", nil)
	must(err)
	reader.receipt, err = scheduler.Run(ctx, o, value.Object(), scheduler.Host{Journal: journal})
	must(err)
	must(db.SetSlot(ctx, board.Slot, "", value.Text(run)))

	s := New(Config{Store: db, Reader: reader})
	s.FollowPipeline(func() *board.State { return &board.State{Run: run, Status: board.Running} })
	shows := func(status board.Status, replays int) {
		t.Helper()
		state, err := s.pipelineState(ctx)
		must(err)
		_, err = s.allWaits(ctx)
		if must(err); state.Status != status || reader.replays != replays {
			t.Errorf("%s after %d replays, want %s after %d", state.Status, reader.replays, status, replays)
		}
	}
	shows(board.Running, 0)
	journal.Close()
	shows(board.Waiting, 2)
	shows(board.Waiting, 2)
}
