package mcp

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCloseKillsTheWholeGroup(t *testing.T) {
	r := connect(t, mockCommand("stubborn"))
	pid, err := os.ReadFile(filepath.Join(r.server.dir, "pid"))
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	r.server.Close()
	for time.Since(start) < 10*time.Second {
		if stat, err := os.ReadFile("/proc/" + string(pid) + "/stat"); err != nil || bytes.Contains(stat, []byte(") Z ")) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the server or its child outlived Close")
}
