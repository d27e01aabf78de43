package scheduler

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/receipt"
)

// A runName is the id that a host gave a run, or else the run's number in this
// process. Few runs without an id are ever asked for one.
type runName struct {
	given  string
	serial int64
}

var (
	processName = sync.OnceValue(rand.Text)
	unnamedRuns atomic.Int64
)

func nameRun(id string) runName {
	if id != "" {
		return runName{given: id}
	}
	return runName{serial: unnamedRuns.Add(1)}
}

func (n runName) String() string {
	if n.serial == 0 {
		return n.given
	}
	return processName() + strconv.FormatInt(n.serial, 36)
}

func (n runName) idempotencyKey(id receipt.EffectID) string {
	return value.Sum(fmt.Appendf(nil, "%q %s %d %d", n.String(), id.Path, id.Turn, id.Call)).String()
}
