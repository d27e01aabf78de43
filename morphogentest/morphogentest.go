// Package morphogentest replays saved receipts inside go test, as the command
// "morphogen test" does.
package morphogentest

import (
	"strings"
	"testing"

	"github.com/morphogen-go/morphogen/cells"
	"github.com/morphogen-go/morphogen/internal/reuse"
	"github.com/morphogen-go/morphogen/organism"
)

// Replay runs a subtest for each *.receipt.json in and below dir, which fails
// if today's manifest makes another request or gives another output. It calls
// no model or tool, and logs what no receipt covers. own are the caller's fns,
// and any tools whose signatures are to replace the recorded ones.
func Replay(t *testing.T, dir string, own ...organism.Callable) {
	t.Helper()
	registry, err := cells.Builtins().With(own...)
	if err != nil {
		t.Fatal(err)
	}
	files, err := reuse.Tests(dir)
	if err != nil {
		t.Fatal(err)
	}
	suite := reuse.Suite{Registry: registry}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			if problem := suite.Replay(file).Problem(); problem != "" {
				t.Error(problem)
			}
		})
	}
	for _, gaps := range suite.Gaps() {
		t.Logf("%s: no receipt covers %s", gaps.Manifest, strings.Join(append(gaps.Cells, gaps.Edges...), ", "))
	}
}
