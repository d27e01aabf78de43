package mission

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/morphogen-go/morphogen"
	"github.com/morphogen-go/morphogen/scheduler"
)

func TestNoFileIsWrittenFromARunThatIsStillCatchingUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, err := morphogen.Parse([]byte(`{"cells": [{"id": "ask", "kind": "gate", "prompt": "Well?", "output": "text"}]}`))
		if err != nil {
			t.Fatal(err)
		}
		var host scheduler.Host
		folder := t.TempDir()
		defer Follow(o, &host, "run").Keep(folder)()
		isWritten := func() bool {
			time.Sleep(time.Second)
			synctest.Wait()
			_, err := os.Stat(filepath.Join(folder, "state.json"))
			return err == nil
		}
		if isWritten() {
			t.Error("the state was written before the run had caught up")
		}
		if host.Waiting(question(t, 1)); !isWritten() {
			t.Error("the state was not written at a gate")
		}
	})
}
