package remote

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/morphogen-go/morphogen/organism"
	"github.com/morphogen-go/morphogen/organism/document"
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
	"github.com/morphogen-go/morphogen/scheduler"
	"github.com/morphogen-go/morphogen/store"
)

// waitingRoom is a cluster whose runs all wait at their first gate.
type waitingRoom struct {
	Cluster
	header *receipt.Receipt
	runs   []Listed

	mu    sync.Mutex
	asked map[string]bool
}

func (*waitingRoom) Place() string                                 { return "--temporal here" }
func (w *waitingRoom) List(context.Context, int) ([]Listed, error) { return w.runs, nil }

func (w *waitingRoom) Status(_ context.Context, run string, _ int) (Status, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked[run] = true
	return Status{Header: w.header, Idle: true}, nil
}

func TestRunsThatRestAreAskedAboutInTurn(t *testing.T) {
	o, err := organism.Loader{}.Load(document.FromValue("ask", value.MustParse(`{"cells": [{"id": "ask", "kind": "gate", "prompt": "Go?", "output": "text"}]}`)))
	if err != nil {
		t.Fatal(err)
	}
	local, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	room := &waitingRoom{header: scheduler.Header(o, value.Object(), scheduler.Options{})}
	for range 20 {
		room.runs = append(room.runs, Listed{ID: store.NewRunID(), Waits: true})
	}
	m := &Mirror{room, local, func(*receipt.Receipt) (*organism.Organism, error) { return o, nil }}
	var turns rota
	var counts []int
	for pass := range 5 {
		for i := range room.runs {
			room.runs[i].Waits = pass < 4 // then all go on
		}
		room.asked = map[string]bool{}
		if err := m.refresh(t.Context(), 1, turns.next); err != nil {
			t.Fatal(err)
		}
		counts = append(counts, len(room.asked))
	}
	if got, want := fmt.Sprint(counts), "[20 4 16 4 20]"; got != want {
		t.Errorf("each refresh asked about %s runs, want %s", got, want)
	}
}
