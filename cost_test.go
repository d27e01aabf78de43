//go:build !race

package morphogen_test

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/morphogen-go/morphogen"
)

// Speed is guarded by counting, since a timed test would be at the mercy of its
// machine. The race detector changes the counts.

type cost struct{ allocations, bytes float64 }

// costOf counts for one call of work, once its pools are filled.
func costOf(work func()) cost {
	const calls = 5
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties pools
	work()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range calls {
		work()
	}
	runtime.ReadMemStats(&after)
	return cost{float64(after.Mallocs-before.Mallocs) / calls, float64(after.TotalAlloc-before.TotalAlloc) / calls}
}

func TestWhatEachUnitOfWorkAllocates(t *testing.T) {
	running := func(manifest func(int) []byte) func(int) func() {
		return func(size int) func() {
			o := mustParse(t, manifest(size))
			return func() { runFrom(t, o, 1000, morphogen.Host{}) }
		}
	}
	for _, c := range []struct {
		unit    string
		prepare func(size int) (work func())
		most    cost
	}{
		// The fn itself makes one value, its result.
		{"a fn cell of a chain", running(fnChain), cost{1.3, 540}},
		{"a fn cell of a fan", running(fan), cost{1.3, 950}},
		{"an expr cell", running(exprChain), cost{17, 1200}},
		{"compiling a fn cell", func(size int) func() {
			manifest := fnChain(size)
			return func() { mustParse(t, manifest) }
		}, cost{6.5, 1700}},
		{"verifying a tool call", func(size int) func() {
			r := toolReceipt(t, size)
			return func() { mustVerify(t, r) }
		}, cost{22, 5900}},
		{"a whole run of triage", func(runs int) func() {
			o, host := triage(t)
			return func() {
				for range runs {
					runFrom(t, o, 1000, host)
				}
			}
		}, cost{15.5, 5850}},
	} {
		for _, size := range []int{200, 2000} {
			whole := costOf(c.prepare(size))
			if each := (cost{whole.allocations / float64(size), whole.bytes / float64(size)}); each.allocations > c.most.allocations || each.bytes > c.most.bytes {
				t.Errorf("%s, of %d: got %.1f allocations and bytes, want at most %.1f", c.unit, size, each, c.most)
			}
		}
	}
}
