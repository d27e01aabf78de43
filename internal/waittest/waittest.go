// Package waittest lets tests wait for other processes without starving them.
package waittest

import (
	"flag"
	"runtime"
	"strconv"
	"time"
)

// Looks yields at once, and then ever less often, until patience runs out.
// A look can cost more than what it waits for.
func Looks(patience time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for start := time.Now(); yield() && time.Since(start) < patience; {
			time.Sleep(min(10*time.Millisecond+time.Since(start)/4, 200*time.Millisecond))
		}
	}
}

// Overlap is for the TestMain of tests that often wait: it runs this many of
// them for each core, unless -parallel is given.
func Overlap(perCore int) {
	_ = flag.Set("test.parallel", strconv.Itoa(perCore*runtime.GOMAXPROCS(0))) // package testing has defined it
}
