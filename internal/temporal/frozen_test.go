package temporal

import (
	"log/slog"
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/log"
	sdkworker "go.temporal.io/sdk/worker"
)

// A run may wait at a gate for weeks, so a new worker must replay what an old one began.
func TestFrozenHistoriesReplay(t *testing.T) {
	const folder = "../../testdata/frozen/temporal"
	histories, _ := filepath.Glob(folder + "/*.history.json")
	if len(histories) == 0 {
		t.Fatal("there are no histories")
	}
	s, err := openBlobStore(t.Context(), folder+"/blobs")
	if err != nil {
		t.Fatal(err)
	}
	replayer, err := sdkworker.NewWorkflowReplayerWithOptions(sdkworker.WorkflowReplayerOptions{DataConverter: s.converter(), DisableDeadlockDetection: true})
	if err != nil {
		t.Fatal(err)
	}
	newWorker(&cluster{blobStore: s}, nil).registerWorkflows(replayer)
	for _, path := range histories {
		if err := replayer.ReplayWorkflowHistoryFromJSONFile(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
